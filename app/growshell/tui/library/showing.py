"""Whether the tree is in sight beside the conversation."""

from contextlib import suppress

from growshell.data_manager.state.database import Records
from growshell.errors import StorageFailed
from growshell.home import Home

ROOM_FOR_THE_TREE = 100
"""In fewer columns it shows only while it is being browsed."""


def is_tree_hidden(home: Home) -> bool:
    with suppress(StorageFailed, OSError):
        return Records(home, "app").get("tree") == {"hidden": True}
    return False


def save_tree_hidden(home: Home, hidden: bool) -> None:
    with suppress(StorageFailed, OSError):  # the choice still holds until the app closes
        Records(home, "app").put("tree", {"hidden": hidden})

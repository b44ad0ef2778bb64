"""The capabilities that the user has closed to every change."""

from growshell.data_manager.state.database import Records
from growshell.errors import Rejected
from growshell.home import Home


class Frozen(Rejected):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is frozen, so it stays as it is. To allow changes: growshell freeze --off {name}")


def frozen_names(home: Home) -> list[str]:
    return sorted(Records(home, "frozen").all())


def set_frozen(home: Home, name: str, frozen: bool) -> None:
    if frozen:
        Records(home, "frozen").put(name, {})
    else:
        Records(home, "frozen").delete(name)


def refuse_if_frozen(home: Home, *names: str) -> None:
    for name in frozen_names(home):
        if name in names:
            raise Frozen(name)

"""The capabilities that the user has closed to every change."""

from growshell.errors import Rejected
from growshell.home import Home
from growshell.storage import locked, read_record, write_record


class Frozen(Rejected):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is frozen, so it stays as it is. To allow changes: growshell freeze --off {name}")


def frozen_names(home: Home) -> list[str]:
    names: list[str] = (read_record(home.state / "frozen.json") or {"names": []})["names"]
    return names


def set_frozen(home: Home, name: str, frozen: bool) -> None:
    with locked(home.state / "frozen.lock"):
        others = set(frozen_names(home)) - {name}
        write_record(home.state / "frozen.json", {"names": sorted(others | {name} if frozen else others)})


def refuse_if_frozen(home: Home, *names: str) -> None:
    for name in frozen_names(home):
        if name in names:
            raise Frozen(name)

"""The latest crash of each capability that was the code's fault, kept until it is repaired."""

from typing import Any, NamedTuple

from growshell.home import Home
from growshell.storage import read_record, write_record


class Crash(NamedTuple):
    time: float
    capability: str
    function: str
    arguments: dict[str, Any]
    """As given, with standard input as `-`."""
    piped: str | None
    """Standard input, in base64."""
    passed_on: list[str]
    """The arguments that may be earlier results, and so count as the user's content."""
    exception: str
    place: str
    """The line of code that raised it."""

    @property
    def idea(self) -> str:
        return f"repair {self.capability} {self.exception} {self.place}"


def note_crash(home: Home, crash: Crash) -> None:
    write_record(home.state / "crashes" / f"{crash.capability}.json", crash._asdict())


def noted_crashes(home: Home) -> list[Crash]:
    """Newest first."""
    records = map(read_record, (home.state / "crashes").glob("*.json"))
    return sorted((Crash(**record) for record in records if record), key=lambda crash: -crash.time)


def forget_crash(home: Home, name: str) -> None:
    (home.state / "crashes" / f"{name}.json").unlink(missing_ok=True)

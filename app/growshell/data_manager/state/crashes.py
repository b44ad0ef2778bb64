"""The latest crash of each capability that was the code's fault, kept until it is repaired."""

from typing import Any, NamedTuple

from growshell.data_manager.state.database import Records
from growshell.home import Home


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
    Records(home, "crash").put(crash.capability, crash._asdict())


def noted_crashes(home: Home) -> list[Crash]:
    """Newest first."""
    crashes = [Crash(**record) for record in Records(home, "crash").all().values()]
    return sorted(crashes, key=lambda crash: crash.time, reverse=True)


def forget_crash(home: Home, name: str) -> None:
    Records(home, "crash").delete(name)

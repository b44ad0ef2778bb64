"""Tests and recordings that were made from the user's own values, and so stay out of git."""

from typing import NamedTuple

from growshell.home import Home
from growshell.storage import read_record, write_record


class PrivateTests(NamedTuple):
    tests: str = ""
    """A pytest file."""
    recordings: str = ""


class Suite(NamedTuple):
    """All that is stored to test one capability."""

    tests: str = ""
    recordings: str = ""
    private: PrivateTests = PrivateTests()


def read_private_tests(home: Home, name: str) -> PrivateTests:
    return PrivateTests(**read_record(home.state / "tests" / f"{name}.json") or {})


def write_private_tests(home: Home, name: str, private: PrivateTests) -> None:
    path = home.state / "tests" / f"{name}.json"
    if any(private):
        write_record(path, private._asdict())
    else:
        path.unlink(missing_ok=True)

"""Tests and recordings that were made from the user's own values, and so stay out of git."""

from typing import NamedTuple

from growshell.data_manager.state.database import Records, Write, apply
from growshell.home import Home

_KIND = "private-tests"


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
    return PrivateTests(**(Records(home, _KIND).get(name) or {}))


def write_private_tests(home: Home, name: str, private: PrivateTests) -> None:
    apply(home, private_tests_write(name, private))


def private_tests_write(name: str, private: PrivateTests) -> Write:
    is_empty = private == PrivateTests()
    return Write(_KIND, name, None if is_empty else private._asdict())

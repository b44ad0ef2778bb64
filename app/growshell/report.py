"""What a command has to show, in a form that either front can draw."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from growshell.errors import ExitCode


class Section(NamedTuple):
    body: str | Sequence[Mapping[str, object]]
    """Text, or the rows of a table."""
    title: str = ""
    syntax: Literal["text", "diff", "python"] = "text"


class Report(NamedTuple):
    value: object
    """What --json prints."""
    sections: Sequence[Section]
    exit_code: ExitCode = ExitCode.DONE
    export: str = ""
    """What a pipe or file gets instead of the sections, character for character."""


def said(text: str, **value: object) -> Report:
    """A report of one sentence."""
    return Report({"message": text, **value}, [Section(text)])

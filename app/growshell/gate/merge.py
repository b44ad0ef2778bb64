"""Joining two sets of changes to one file."""

import difflib
import re
from itertools import pairwise
from typing import NamedTuple

from growshell_validators.splicing import splice
from growshell_validators.syntax import parsed
from growshell_validators.testfile import test_sources, without_tests


class _Edit(NamedTuple):
    start: int
    end: int
    lines: tuple[str, ...]


def merged(base: str, ours: str, theirs: str) -> str | None:
    """Both sets of changes to `base`, or None if any two touch the same or neighbouring lines."""
    lines = base.split("\n")
    edits = sorted({*_edits(lines, ours.split("\n")), *_edits(lines, theirs.split("\n"))})
    if any(first.end >= second.start for first, second in pairwise(edits)):
        return None
    for edit in reversed(edits):
        lines[edit.start : edit.end] = edit.lines
    return "\n".join(lines)


def _edits(old: list[str], new: list[str]) -> list[_Edit]:
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [_Edit(start, end, tuple(new[a:b])) for tag, start, end, a, b in opcodes if tag != "equal"]


def merged_tests(base: str, ours: str, theirs: str) -> str:
    """Two sets of changes to a file of tests. Both usually add at its end, and may use the same names."""
    text = merged(base, ours, theirs)
    if text is not None:
        return text
    if not (parsed(ours) and parsed(theirs)):
        return theirs
    base_tests, our_tests, their_tests = test_sources(base), test_sources(ours), test_sources(theirs)
    changed_by_them = [
        name for name, test in base_tests.items() if test == our_tests.get(name) != their_tests.get(name)
    ]
    known = [name for name, test in their_tests.items() if test in (base_tests.get(name), our_tests.get(name))]
    addition = without_tests(theirs, known)
    taken = our_tests.keys() | their_tests.keys()
    for name in their_tests:
        if name in our_tests and name not in changed_by_them:
            addition = re.sub(rf"\bdef {re.escape(name)}\(", f"def {_free_name(name, taken)}(", addition)
    return splice(without_tests(ours, changed_by_them), addition)


def _free_name(name: str, taken: set[str]) -> str:
    number = 2
    while f"{name}_{number}" in taken:
        number += 1
    return f"{name}_{number}"

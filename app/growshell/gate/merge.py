"""Joining two sets of changes to one file."""

import difflib
import re
from itertools import count, pairwise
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
    if (text := merged(base, ours, theirs)) is not None:
        return text
    if not (parsed(ours) and parsed(theirs)):
        return theirs
    before, mine, other = test_sources(base), test_sources(ours), test_sources(theirs)
    dropped = [name for name in before if before[name] == mine.get(name) != other.get(name)]
    addition = without_tests(theirs, [name for name in other if other[name] in (before.get(name), mine.get(name))])
    for name in (other.keys() & mine.keys()) - set(dropped):
        free = next(each for number in count(2) if (each := f"{name}_{number}") not in mine.keys() | other.keys())
        addition = re.sub(rf"\bdef {re.escape(name)}\(", f"def {free}(", addition)
    return splice(without_tests(ours, dropped), addition)

"""A folder: how many files of each kind are beneath it, and the names of those nearest to the top."""

import os
from collections import Counter
from pathlib import Path

from growshell.runner.looking.description import Description, counted, within
from growshell.runner.tables import file_kind

_MOST_ENTRIES = 5_000
_MOST_KINDS = 8


def describe_folder(folder: Path, characters: int, private: Path) -> Description:
    """Links are not followed, and the `private` folder is not entered, nor is git's own."""
    entries = _entries(folder, private)
    kinds = Counter(map(file_kind, entries))
    listed = ", ".join(counted(count, kind) for kind, count in kinds.most_common(_MOST_KINDS))
    among = f"among its first {_MOST_ENTRIES:,} entries " if len(entries) == _MOST_ENTRIES else ""
    names = [f"{path.relative_to(folder)}{'/' if path.is_dir() else ''}" for path in entries[: characters // 2]]
    shown = sorted(within(names, characters))
    if len(shown) < len(entries):
        shown.append("and more")
    return Description(f"a folder with {among}{listed or 'nothing in it'}", "\n".join(shown))


def _entries(top: Path, private: Path) -> list[Path]:
    """Level by level."""
    entries: list[Path] = []
    folders = [top]
    for folder in folders:
        if not os.access(folder, os.R_OK | os.X_OK) or folder.resolve() == private:
            continue
        with os.scandir(folder) as listing:
            children = sorted(Path(entry.path) for entry, _ in zip(listing, range(_MOST_ENTRIES), strict=False))
        entries += children
        if len(entries) >= _MOST_ENTRIES:
            break
        folders += [child for child in children if child.is_dir() and not child.is_symlink() and child.name != ".git"]
    return entries[:_MOST_ENTRIES]

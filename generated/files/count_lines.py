"""Count the number of lines in a text file."""

from pathlib import Path


def count_lines(file: Path) -> int:
    """Count the number of lines in a text file."""
    return file.with_suffix('.txt').open(mode='r').readlines().__len__()

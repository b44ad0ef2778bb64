"""Going back through a list of versions."""

from collections.abc import Sequence


def before_the_last_of(versions: Sequence[object]) -> int | None:
    """The place of the version that the last one took over from. One that was brought back counts from where it first
    stood, so that going back twice goes two steps."""
    first = versions.index(versions[-1])
    return first - 1 if first else None

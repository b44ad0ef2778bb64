"""Whether a rewrite did what its original did on one input."""

from collections.abc import Mapping

from growshell_validators.agreement import same_value
from growshell_validators.matrix import Cell

_SHOWN = 400


def same_outcome(original: Cell, rewrite: Cell, any_error: bool = False) -> bool:
    """A call that fails changes nothing, so only its error counts. With `any_error`, not even the error's type does."""
    if original.crashed or rewrite.crashed:
        both_raise = original.crashed and rewrite.crashed and not rewrite.is_cut_short
        return both_raise and (any_error or _error_type(original) == _error_type(rewrite))
    is_equal = same_value(original.returned, rewrite.returned) and same_value(original.effects, rewrite.effects)
    return is_equal and _floats_in(original.returned) >= _floats_in(rewrite.returned)


def lesser_difference(original: Cell, rewrite: Cell) -> str:
    """Between two outcomes that count as the same."""
    if original.crashed:
        return "" if _message(original) == _message(rewrite) else "the error is worded differently"
    if repr(original.returned) == repr(rewrite.returned):
        return ""
    return "the result is equal but for the last digits, the order of keys, a tuple for a list or 1 for 1.0"


def outcome_in_words(cell: Cell) -> str:
    if cell.crashed:
        return f"fails with {_message(cell)[:_SHOWN]}"
    left = f", and leaves {dict(cell.effects)!r:.{_SHOWN}}" if cell.effects else ""
    return f"gives {cell.returned[-1] if cell.returned else None!r:.{_SHOWN}}{left}"


def _message(cell: Cell) -> str:
    return cell.error.partition("\n")[0]


def _error_type(cell: Cell) -> str:
    return _message(cell).partition(":")[0]


def _floats_in(value: object) -> int:
    """A whole number that becomes a float can no longer count or index, and loses digits as it grows."""
    if isinstance(value, Mapping):
        return _floats_in(list(value.values()))
    return sum(map(_floats_in, value)) if isinstance(value, list | tuple) else isinstance(value, float)

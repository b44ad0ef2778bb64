"""Whether a rewrite did what its original did on one input."""

from growshell_validators.agreement import same_value
from growshell_validators.matrix import Cell

_SHOWN = 400


def same_outcome(original: Cell, rewrite: Cell, any_error: bool = False) -> bool:
    """A call that fails changes nothing, so only its error counts. With `any_error`, not even the error's type does."""
    if original.crashed or rewrite.crashed:
        both_raise = original.crashed and rewrite.crashed and not rewrite.is_cut_short
        return both_raise and (any_error or _error_type(original) == _error_type(rewrite))
    return same_value(original.returned, rewrite.returned) and same_value(original.effects, rewrite.effects)


def lesser_difference(original: Cell, rewrite: Cell) -> str:
    """Between two outcomes that count as the same."""
    if original.crashed:
        return "" if _message(original) == _message(rewrite) else "the error is worded differently"
    if repr(original.returned) == repr(rewrite.returned):
        return ""
    return "the result is equal but for the last digits, the order of keys or a type such as tuple for list"


def outcome_in_words(cell: Cell) -> str:
    if cell.crashed:
        return f"fails with {_message(cell)[:_SHOWN]}"
    left = f", and leaves {dict(cell.effects)!r:.{_SHOWN}}" if cell.effects else ""
    return f"gives {cell.returned[-1] if cell.returned else None!r:.{_SHOWN}}{left}"


def _message(cell: Cell) -> str:
    return cell.error.partition("\n")[0]


def _error_type(cell: Cell) -> str:
    return _message(cell).partition(":")[0]

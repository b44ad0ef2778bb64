"""Rows, as a program gets them: the columns, their values, and the rows that the request's words point at."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from growshell.runner.looking.description import Description, shortened, within
from growshell.runner.looking.excerpt import best_matches, most_telling_first
from growshell.runner.tables import Column, shape_of
from growshell.runner.tables.doubts import Doubtful

Row = Mapping[str, object]

MOST_COLUMNS = 40
_MOST_DISTINCT = 12
_LONGEST_CELL = 60
_ROWS_SEARCHED = 50_000
_ODD_SHARE = 0.2


def columns_in_words(rows: Sequence[Row]) -> str:
    return _named(shape_of(rows))


def describe_rows(rows: Sequence[Row], words: str, characters: int) -> Description:
    """`words` are those of the request. The content has at most `characters`."""
    columns = shape_of(rows)
    shape = f"a table of {len(rows):,} rows with the columns {_named(columns)}"
    names = [column.name for column in columns[:MOST_COLUMNS]]
    texts = [" ".join(map(str, row.values())) for row in rows[:_ROWS_SEARCHED]] if words else []
    # A small model loses count of the columns, so the rows that matter most to it have the names again.
    with_names = (best_matches(texts, words)[:2] or [0]) if words else []

    def lines(places: Sequence[int], room: int) -> list[str]:
        return within([_row_line(rows, place, names, place in with_names) for place in places[: room // 10]], room)

    whole = lines(range(len(rows)), characters)
    if len(whole) == len(rows):
        return Description(shape, "\n".join(whole))
    summaries = within(list(filter(None, (_summary(rows, name) for name in names))), characters // 2)
    places = most_telling_first(texts or [""] * min(len(rows), _ROWS_SEARCHED), words)
    shown = lines(places, characters - sum(len(line) + 1 for line in summaries))
    in_order = [line for _, line in sorted(zip(places, shown, strict=False))]
    return Description(shape, "\n".join([*summaries, *in_order]))


def _named(columns: Sequence[Column]) -> str:
    named = ", ".join(f"{column.name[:_LONGEST_CELL]!r} ({column.type})" for column in columns[:MOST_COLUMNS])
    return named + (f" and {len(columns) - MOST_COLUMNS:,} more" if len(columns) > MOST_COLUMNS else "")


def _row_line(rows: Sequence[Row], place: int, names: Sequence[str], with_names: bool) -> str:
    cells = {name: _shown(rows[place].get(name)) for name in names}
    if with_names:
        pairs = ", ".join(f"{name[:_LONGEST_CELL]!r}: {cell}" for name, cell in cells.items())
        return f"row {place}: {{{pairs}}}"
    return f"row {place}: {', '.join(cells.values())}"


def _shown(value: object) -> str:
    if isinstance(value, Doubtful):
        return "?"
    return repr(shortened(value, _LONGEST_CELL)) if isinstance(value, str) else shortened(str(value), _LONGEST_CELL)


def _summary(rows: Sequence[Row], name: str) -> str:
    """A column's range or its few values, and the cells that are unlike the rest."""
    values = [value for row in rows if (value := row.get(name)) is not None and value != ""]
    if not values or isinstance(values[0], Doubtful | list | dict):
        return ""
    empty = f"; {len(rows) - len(values):,} empty" if len(values) < len(rows) else ""
    numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    if len(numbers) == len(values):
        return f"{name!r}: {min(numbers)} to {max(numbers)}{empty}"
    counts = Counter(map(str, values))
    if all(re.match(r"\d{4}-\d\d", text) for text in counts):
        return f"{name!r}: {min(counts)!r} to {max(counts)!r}{empty}"
    if len(counts) <= _MOST_DISTINCT and len(counts) < len(values):
        return f"{name!r}: one of {', '.join(_shown(text) for text, _ in counts.most_common())}{empty}"
    odd = ", ".join(map(_shown, _odd_cells(list(counts)[:_ROWS_SEARCHED])[:4]))
    return f"{name!r}: {len(counts):,} different{empty}" + (f"; unlike the rest: {odd}" if odd else "")


def _odd_cells(texts: Sequence[str]) -> list[str]:
    """Where nearly all cells have one pattern with digits in it, one example of each other pattern."""
    patterns = [re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", re.sub(r"\d+", "0", text))) for text in texts]
    usual, count = Counter(patterns).most_common(1)[0]
    if "0" not in usual or count < (1 - _ODD_SHARE) * len(texts):
        return []
    return list({pattern: text for pattern, text in zip(patterns, texts, strict=True) if pattern != usual}.values())

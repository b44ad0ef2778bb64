"""From the rows of a grid to columns, each with a name and a type."""

from growshell.runner.tables.conversion.amounts import SAME_UNITS
from growshell.runner.tables.conversion.cells import Cells
from growshell.runner.tables.conversion.columns import in_doubt, type_columns
from growshell.runner.tables.doubts import Unsettled
from growshell.runner.tables.grid import Grid, Row, clean, shown
from growshell.runner.tables.header import LOOKAHEAD, is_value
from growshell.runner.tables.receipt import Receipt
from growshell.runner.tables.rows import Columns
from growshell.runner.tables.writing import without_formula_guard


def named_columns(header: Row, body: Grid, receipt: Receipt) -> Columns:
    """They are in the order of `receipt.columns`. This uses up the grid."""
    given = _given_names(header, body)
    receipt.layout = tuple(_distinct(given, {}).values())
    sharing: dict[str, list[int]] = {}
    for index, name in given.items():
        sharing.setdefault(name, []).append(index)
    owners, stops = {}, []
    for name, indexes in sharing.items():
        try:
            owners[name] = _owner(name, indexes, body, receipt)
        except Unsettled as stop:
            stops.append(stop)
    columns = {name: _cells(name, index, body) for index, name in _distinct(given, owners).items()}
    receipt.columns = tuple(columns)
    body.rows.clear()
    typed = {stop.doubt.column: in_doubt(columns.pop(stop.doubt.column), stop, receipt) for stop in stops}
    typed.update(zip(columns, type_columns(list(columns.values()), receipt), strict=True))
    return [typed[name] for name in receipt.columns]


def _given_names(header: Row, body: Grid) -> dict[int, str]:
    """A name for each column that has a name or a value."""
    names = {}
    for index, cell in enumerate(header):
        name = " ".join(clean(cell).split())
        if body.separator:
            name = without_formula_guard(name)
        if name or any(clean(row[index]) for row in body.rows):
            names[index] = name or f"column {index + 1}"
    return names


def _distinct(given: dict[int, str], owners: dict[str, int]) -> dict[int, str]:
    """A name that several columns have stays with its owner, or else with the first."""
    names: dict[str, int] = {}
    for index, name in given.items():
        while name in names or owners.get(name, index) != index:
            name += f" (column {index + 1})"
        names[name] = index
    return {index: name for name, index in names.items()}


def _owner(name: str, indexes: list[int], body: Grid, receipt: Receipt) -> int:
    """The column that a name stands for."""
    if len(indexes) == 1:
        return indexes[0]
    example = next((row for row in body.rows if len({row[index] for index in indexes}) > 1), None)
    if example is None:
        return indexes[0]
    readings = {f"column {index + 1}": f"column {index + 1}, with {shown(clean(example[index]))}" for index in indexes}
    problem = f"{len(indexes)} columns are named {shown(name)}"
    answer = receipt.choose("which column is meant", problem, readings, "Give each a name of its own", name)
    return indexes[list(readings).index(answer)]


def _cells(name: str, column: int, body: Grid) -> Cells:
    """Amounts that a workbook shows in several currencies are written out with them, as a CSV file has them."""
    cells = body.column(column)
    currencies = {}
    if by_line := body.currencies.get(column):
        for index, line in enumerate(body.lines):
            if line in by_line:
                currencies[index] = SAME_UNITS.get(by_line[line], by_line[line])
    units = set(currencies.values())
    if len(units) > 1:
        cells = list(cells)
        for index, currency in currencies.items():
            cells[index] = f"{clean(cells[index])} {currency}"
    return Cells(name, cells, body, _is_marked_as_text(column, body), units.pop() if len(units) == 1 else "")


def _is_marked_as_text(column: int, body: Grid) -> bool:
    if not body.separator:
        return True
    sampled = zip(body.rows[:LOOKAHEAD], body.lines, strict=False)
    lines = [line for row, line in sampled if is_value(clean(row[column]))]
    return bool(lines) and all(column in body.quoted.get(line, ()) for line in lines)

"""JSON and JSON Lines."""

import json
import math
from itertools import chain
from typing import Any

from growshell.errors import BadInput
from growshell.runner.tables.conversion.cells import Cells
from growshell.runner.tables.conversion.columns import type_columns
from growshell.runner.tables.grid import Cell, Grid, check_size, shown
from growshell.runner.tables.lines.summaries import judge_summaries, leave_out
from growshell.runner.tables.receipt import Receipt, listed
from growshell.runner.tables.rows import Columns


def read_records(text: str, receipt: Receipt) -> Columns:
    """Columns of plain values are typed as a workbook's are. Lists and objects inside a row stay as they are."""
    records = _records(_documents(text), receipt)
    names = receipt.layout = receipt.columns = tuple(dict.fromkeys(chain.from_iterable(records)))
    check_size(len(records), len(names))
    columns: dict[str, list[Any]] = {name: [record.get(name) for record in records] for name in names}
    body = Grid([], list(range(1, len(records) + 1)), "item")
    del records
    plain = [name for name, values in columns.items() if not {list, dict} & set(map(type, values))]
    body.rows.extend(zip(*(map(_cell, columns[name]) for name in plain), strict=True))
    receipt.unit = body.unit
    leave_out(body, judge_summaries(body, Grid([], []), receipt), receipt)
    for name in set(names).difference(plain):
        columns[name] = [columns[name][number - 1] for number in body.lines]
    cells = [Cells(name, body.column(index), body, True) for index, name in enumerate(plain)]
    body.rows.clear()
    columns.update(zip(plain, type_columns(cells, receipt), strict=True))
    return list(columns.values())


def _documents(text: str) -> list[Any]:
    decoder, documents, end = json.JSONDecoder(), [], 0
    try:
        while end < len(text):
            if text[end].isspace():
                end += 1
            else:
                document, end = decoder.raw_decode(text, end)
                documents.append(document)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"it is not valid JSON: {error}. Mend it there") from error
    return documents


def _records(documents: list[Any], receipt: Receipt) -> list[dict[str, Any]]:
    records = documents[0] if len(documents) == 1 and isinstance(documents[0], list) else documents
    if len(documents) == 1 and isinstance(documents[0], dict):
        lists = {key: value for key, value in documents[0].items() if isinstance(value, list)}
        tables = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
        if len(tables) > 1:
            raise BadInput(f"it holds several lists of rows: {', '.join(map(shown, tables))}. Save the one you need")
        if tables or (lists and not any(lists.values())):
            records = lists[tables[0]] if tables else []
            if others := [shown(key) for key in documents[0] if key not in (tables or lists)]:
                receipt.remarks.append(f"Left out what stands beside the list of rows: {listed(others)}")
        elif documents[0] and all(isinstance(value, list | dict) for value in documents[0].values()):
            raise BadInput('it holds no list of rows. Give a list of objects, such as [{"name": "Ann"}]')
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise BadInput(f'item {number}, {shown(record)}, is no row. Give objects, such as [{{"name": "Ann"}}]')
    return records


def _cell(value: str | float | None) -> Cell:
    if isinstance(value, bool) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value).lower()
    return "" if value is None else value

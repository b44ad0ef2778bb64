"""The objects of pandas as built-in values. pandas is a capability's package, so it is never imported here."""

from typing import Any


def from_pandas(value: Any) -> object:
    """A frame becomes rows, and a series a dict by label. What is missing becomes None."""
    kind = type(value).__name__
    if kind in ("NaTType", "NAType"):
        return None
    if kind == "DataFrame":
        return _rows(value)
    if kind == "Series" and value.index.is_unique:
        return dict(zip(_cells(value.index.to_flat_index()), _cells(value), strict=True))
    if kind == "Series":
        return _rows(value.to_frame("value" if value.name is None else value.name), keep_labels=True)
    if hasattr(value, "tolist"):
        return value.tolist()
    if kind in ("Period", "Interval"):
        return str(value)
    return list(value)


def _rows(frame: Any, keep_labels: bool = False) -> list[dict[object, object]]:
    index = frame.index
    columns = [(_heading(label), _cells(column)) for label, column in frame.items()]
    # Whole numbers without a name are only the places that the rows once had.
    if keep_labels or index.names != [None] or index.dtype.kind not in "iu":
        labels = [
            ("index" if name is None else _heading(name), _cells(index.get_level_values(level)))
            for level, name in enumerate(index.names)
        ]
        columns = [label for label in labels if label not in columns] + columns
    named: dict[object, list[object]] = {}
    for heading, cells in columns:
        name, number = heading, 1
        while name in named:
            number += 1
            name = f"{heading} {number}"
        named[name] = cells
    return [dict(zip(named, row, strict=True)) for row in zip(*named.values(), strict=True)]


def _heading(label: object) -> object:
    """A label of several levels, such as ("amount", "sum"), becomes one text."""
    if isinstance(label, tuple):
        return " ".join(str(part) for part in label if part != "")
    return label


def _cells(column: Any) -> list[object]:
    return [None if missing else cell for cell, missing in zip(column.tolist(), column.isna(), strict=True)]

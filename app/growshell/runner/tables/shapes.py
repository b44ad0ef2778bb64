"""What a model may know of the user's data without approval: names, types and kinds, and no content."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from growshell.runner.tables.doubts import Doubtful

_ISO_FORMS = {
    "month": r"\d{4}-(0[1-9]|1[0-2])",
    "date": r"\d{4}-\d\d-\d\d",
    "datetime": r"\d{4}-\d\d-\d\dT\d\d:\d\d.*",
}


class Column(NamedTuple):
    name: str
    type: str
    """Such as `float`, `int | None` or `str (ISO date)`."""


def shape_of(rows: Sequence[Mapping[str, object]]) -> tuple[Column, ...]:
    names = dict.fromkeys(name for row in rows for name in row)
    return tuple(Column(name, _type_of([row.get(name) for row in rows])) for name in names)


def _type_of(values: list[object]) -> str:
    types = set(map(type, values))
    if Doubtful in types:
        return next(value.likely_type for value in values if isinstance(value, Doubtful))
    names = sorted(kind.__name__ for kind in types - {type(None)} - ({int} if float in types else set()))
    if names == ["str"]:
        for name, pattern in _ISO_FORMS.items():
            if all(re.fullmatch(pattern, value) for value in values if isinstance(value, str)):
                names = [f"str (ISO {name})"]
    return " | ".join(names + ["None"] * (type(None) in types))


def file_kind(path: Path) -> str:
    """Such as `folder` or `.md file`. The file is not opened, and its name is not given away."""
    if path.is_dir():
        return "folder"
    kind = f"{path.suffix.lower()} file" if re.fullmatch(r"\.[A-Za-z0-9]{1,8}", path.suffix) else "file"
    return kind if path.exists() else f"new {kind}"

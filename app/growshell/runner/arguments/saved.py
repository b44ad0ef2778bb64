"""Arguments for a call that is made later, and from another folder."""

import glob
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress

from growshell.errors import BadInput
from growshell.runner.arguments.annotations import Type, parse_type
from growshell.runner.arguments.binding import Piped, option_of
from growshell.runner.arguments.conversion import convert
from growshell.runner.values import plain
from growshell_validators.signature import Signature


def lasting(signature: Signature, given: Mapping[str, object]) -> dict[str, object]:
    """`given` as JSON. Paths are absolute; globs, tables and words such as "today" are left to be read each time."""
    types = {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}
    kept = {}
    for name, value in given.items():
        if any(isinstance(each, Piped) for each in (value if isinstance(value, list) else [value])):
            raise BadInput(f"Standard input will not be there later. Give {option_of(name)} a value or a file.")
        kept[name] = _lasting(types[name], value) if name in types and value is not None else value
    return kept


def _lasting(wanted: Type, value: object) -> object:
    many = wanted.kind in ("list", "set", "tuple") and not wanted.fixed
    if wanted.optional and value == "null" and convert(wanted, value, None) is None:
        return None
    if wanted.kind == "path":
        return _anchored(value)
    if wanted.is_rows or (many and wanted.items[0].kind == "path"):
        return _anchored(_unpacked(value))
    # Anything else is typed now, since text from a command line would not be told from a JSON string later.
    typed = convert(wanted, value, None)
    return plain(value if _holds_dates(wanted) and not wanted.is_path else typed)


def _holds_dates(wanted: Type) -> bool:
    return wanted.kind in ("date", "datetime") or any(map(_holds_dates, wanted.items))


def _unpacked(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")) and not os.path.lexists(value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return [_unpacked(item) for item in value] if isinstance(value, list) else value


def _anchored(value: object) -> object:
    if isinstance(value, list):
        return [_anchored(item) for item in value]
    if not isinstance(value, str) or not value:
        return plain(value)
    path, here = os.path.expanduser(value), os.getcwd()
    if os.path.lexists(path):
        return os.path.join(here, path)
    is_pattern = re.search(r"[*?]", path) or glob.glob(path)
    return here if path.lower() == "here" else os.path.join(glob.escape(here) if is_pattern else here, path)

"""The latest throwaway programs, so that one can be shown, kept, or run again with no model."""

import hashlib
import os
from typing import Any, NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.errors import BadInput
from growshell.home import Home

MOST_KEPT = 100


class Computation(NamedTuple):
    request: str
    source: str
    arguments: dict[str, Any]
    """As the user gave them."""
    columns: dict[str, list[str]]
    """Of each argument that is a table."""
    folder: str
    """The working folder."""
    confidence: float
    agreed: int
    model: str
    shows_result: bool = True
    """False if the programs agreed only on their changes to files."""
    inputs: str = ""
    """A digest of what the programs' writer was shown. Empty if the request does not stand alone."""
    job: str = ""
    """What the program does, where the request does not say just that."""
    objection: str = ""
    """What the user said against its answer. It is then not run again."""


def remember_computation(home: Home, computation: Computation) -> None:
    records, key = _records(home), _key(computation.folder, computation.request)
    with transaction(home):
        records.delete(key)
        records.put(key, computation._asdict())
        for old in list(records.all())[:-MOST_KEPT]:
            records.delete(old)


def object_to(home: Home, request: str, objection: str) -> None:
    for key, record in _records(home).all().items():
        if record["request"] == request:
            _records(home).put(key, record | {"objection": objection})


def forget_computation(home: Home, computation: Computation) -> None:
    _records(home).delete(_key(computation.folder, computation.request))


def computation_for(home: Home, request: str) -> Computation | None:
    """That of the same words in the same folder."""
    record = _records(home).get(_key(os.getcwd(), request))
    return Computation(**record) if record else None


def last_computation(home: Home) -> Computation:
    records = list(_records(home).all().values())
    if not records:
        raise BadInput("Nothing has been computed yet. Ask a question about a file first.")
    return Computation(**records[-1])


def _key(folder: str, request: str) -> str:
    return hashlib.sha256(ascii((folder, request)).encode()).hexdigest()


def _records(home: Home) -> Records:
    return Records(home, "computation")

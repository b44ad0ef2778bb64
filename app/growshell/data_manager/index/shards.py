"""The index on disk: small TinyDB files, so that one capability is read or written without the rest."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from growshell.data_manager.index.entries import Class, Entry, Function, Needs
from growshell.storage import write_atomic
from growshell_validators.signature import Parameter, Signature

SHARDS = 256
TABLE = "entries_v1"


def shard_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) % SHARDS


def read_shard(file: Path) -> list[Entry]:
    """Nothing if the file is lost or damaged. It is read as plain JSON, which spares `run` the import of TinyDB."""
    try:
        return [_entry(document) for document in json.loads(file.read_bytes())[TABLE].values()]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []


def write_shard(file: Path, entries: Sequence[Entry]) -> None:
    from tinydb import TinyDB
    from tinydb.storages import MemoryStorage

    # TinyDB's file storage writes in place, and a kill would tear it.
    with TinyDB(storage=MemoryStorage) as database:
        database.table(TABLE).insert_multiple(entry._asdict() for entry in entries)
        write_atomic(file, json.dumps(database.storage.read()).encode())


def _entry(document: dict[str, Any]) -> Entry:
    classes = (
        Class(name, tuple(members), _functions(methods), line) for name, members, methods, line in document["classes"]
    )
    nested: dict[str, Any] = {
        "functions": _functions(document["functions"]),
        "classes": tuple(classes),
        "dependencies": tuple(document["dependencies"]),
        "needs": _needs(*document["needs"]),
    }
    return Entry(**document | nested)


def _functions(rows: list[Any]) -> tuple[Function, ...]:
    return tuple(
        Function(Signature(name, tuple(map(Parameter._make, parameters)), returns), *rest)
        for (name, parameters, returns), *rest in rows
    )


def _needs(packages: list[str], hosts: list[str], secrets: list[str], programs: list[str], model: bool) -> Needs:
    return Needs(tuple(packages), tuple(hosts), tuple(secrets), tuple(programs), model)

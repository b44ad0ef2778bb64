"""Taking into the database the records that growshell used to keep in files of their own.

The steps, each safe to interrupt and repeat, are `shut_out_earlier_versions`, `gather`, `take_in` and `discard`. The
old shapes are spelled out here, so that this keeps working when today's classes change.
"""

import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from growshell.data_manager.library.marks import is_committed
from growshell.data_manager.library.repository import Library
from growshell.errors import StorageFailed
from growshell.home import Home
from growshell.storage import read_record, write_record

Shape = Mapping[str, Any]
"""The fields of a record, each with its type."""

_NUMBER = int | float
_TURN: Shape = {
    **dict.fromkeys(["time", "seconds", "tokens"], _NUMBER),
    **dict.fromkeys(["route", "capability", "function"], str | None),
    "request": str,
    "arguments": dict,
    "result": object,
    "confidence": _NUMBER | None,
    "error": str,
}
_USE: Shape = {
    **dict.fromkeys(["time", "seconds", "calls", "prompt_tokens", "completion_tokens"], _NUMBER),
    **dict.fromkeys(["route", "capability", "function", "error"], str | None),
    "request": str,
    "arguments": dict | None,
}
_NOTE: Shape = {
    **dict.fromkeys(["idea", "summary", "source", "request", "expectation", "outcome", "detail"], str),
    "time": _NUMBER,
}
_CRASH: Shape = {
    **dict.fromkeys(["capability", "function", "exception", "place"], str),
    "time": _NUMBER,
    "arguments": dict,
    "piped": str | None,
    "passed_on": list,
}
_GRANT: Shape = {
    **dict.fromkeys(["hosts", "secrets", "packages", "pins", "sends_to", "changes_in"], list),
    "code": dict,
}
_SCHEDULE: Shape = {
    **dict.fromkeys(["id", "cron", "capability", "function", "due"], str),
    "arguments": dict,
    "inbox": list,
}
_HELD: Shape = {"id": str, "kind": str, "time": _NUMBER, "question": dict, "work": dict, "folder": str}
_QUESTION: Shape = {"text": str, "choices": list, "evidence": str, "syntax": str, "approvable": bool, "secret": bool}
_PRIVATE_TESTS: Shape = {"tests": str, "recordings": str}
_BILL = ("requests", "calls", "prompt_tokens", "completion_tokens", "seconds", "free_reuses")
_COUNT = ("uses", "failures", "last")

_OLD_LOCKS = ("facts.lock", "frozen.lock", "ledger.lock", "model-keys.lock", "proposals.lock", "secrets.lock")
_DAMAGE = (StorageFailed, ValueError, KeyError, TypeError, AttributeError, RecursionError)


class _Intake:
    """The new database, and the old files that could not be read in full."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.damaged: set[Path] = set()

    def put(self, kind: str, key: str, record: Mapping[str, Any]) -> None:
        self.database.execute("REPLACE INTO records VALUES (NULL, ?, ?, 1, ?)", [kind, key, json.dumps(record)])

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """Damage ends the block, and no more than the block."""
        try:
            yield
        except _DAMAGE:
            self.damaged.add(file)


def shut_out_earlier_versions(home: Home) -> None:
    """An earlier growshell would find no private records here, and could then roll code back without its data.

    Each of its commands starts by reading `landing/intent.json`, and stops if that is of a later format.
    """
    folder = home.state / "landing"
    library = Library(home)
    with library.writing():
        try:
            intent = json.loads((folder / "intent.json").read_bytes())
            if intent["format"] != 1:
                return
            if intent["mark"] is None or is_committed(library, intent["mark"]):
                _finish_old_landing(home, folder / "state", intent["deleted"])
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError):
            shutil.copytree(folder, home.state / "damaged" / "landing", dirs_exist_ok=True)
        write_record(folder / "intent.json", {}, version=2)


def _finish_old_landing(home: Home, drafted: Path, deleted: list[str]) -> None:
    for file in list(drafted.rglob("*.json")):
        place = home.state / file.relative_to(drafted)
        place.parent.mkdir(parents=True, exist_ok=True)
        file.replace(place)
    for path in deleted:
        (home.state / path).unlink(missing_ok=True)


def gather(home: Home, folder: Path) -> None:
    """Move the old files into `folder`."""
    for name in (*_READERS, "phrasings.sqlite-journal", *_OLD_LOCKS, "landing/state"):
        if (home.state / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (home.state / name).replace(folder / name)
    _gather_changes(home)


def _gather_changes(home: Home) -> None:
    """Only the runner can convert the records of changes to files and data, and it does so before any command."""
    folder = home.state / "earlier-changes"
    places = {file: f"changes/{file.parent.name}.json" for file in home.state.glob("changes/*/changeset.json")}
    places[home.state / "journal.json"] = "journal.json"
    places[home.state / "undo.json"] = "undo.json"
    for file, name in places.items():
        if file.exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.replace(folder / name)


def take_in(home: Home, folder: Path, database: sqlite3.Connection) -> None:
    """Store all that can be read. Files with anything else in them are kept in `damaged`, and the user is told."""
    intake = _Intake(database)
    for name, read in _READERS.items():
        if (folder / name).exists():
            with intake.reading(folder / name):
                read(intake, folder / name)
    kept = home.state / "damaged"
    for file in intake.damaged:
        copy = kept / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    names = sorted(str(file.relative_to(kept)) for file in kept.rglob("*") if file.is_file())
    if names:
        _tell_of_damage(intake, home, names)


def discard(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _tell_of_damage(intake: _Intake, home: Home, names: list[str]) -> None:
    text = (
        "Some records of an earlier growshell were damaged, and were left out in the upgrade. "
        f"Their files are kept in {home.state / 'damaged'}."
    )
    question = {"text": text, "choices": [], "evidence": "\n".join(names), "approvable": False}
    held = {"id": "damaged", "kind": "result", "time": time.time(), "question": question, "work": {}}
    intake.put("inbox", "damaged", held | {"folder": str(home.root)})


def _checked(record: Any, shape: Shape) -> dict[str, Any]:
    if record.keys() != shape.keys() or not all(isinstance(record[field], shape[field]) for field in shape):
        raise ValueError("The record has other fields than its kind.")
    return dict(record)


def _read(file: Path, shape: Shape) -> dict[str, Any]:
    return _checked(read_record(file), shape)


def _lines(intake: _Intake, file: Path) -> list[dict[str, Any]]:
    records = []
    for line in filter(None, file.read_bytes().splitlines()):
        with intake.reading(file):
            record = json.loads(line)
            if record.pop("format") != 1:
                raise ValueError("The line is of another format.")
            records.append(record)
    return records


def _one_file_each(kind: str, shape: Shape) -> Callable[[_Intake, Path], None]:
    """A reader of a folder in which the path of each file, without `.json`, is the key of its record."""

    def read(intake: _Intake, folder: Path) -> None:
        for file in sorted(folder.rglob("*.json")):
            with intake.reading(file):
                intake.put(kind, str(file.relative_to(folder).with_suffix("")), _read(file, shape))

    return read


def _conversations(intake: _Intake, folder: Path) -> None:
    turns = []
    for file in folder.glob("*.json"):
        with intake.reading(file):
            latest = 0.0  # the clock may have been put back within a conversation
            for place, turn in enumerate(_read(file, {"turns": list})["turns"]):
                with intake.reading(file):
                    latest = max(latest, _checked(turn, _TURN)["time"])
                    turns.append((latest, file.stem, place, json.dumps(turn)))
    for _, conversation, _, record in sorted(turns):
        intake.database.execute("INSERT INTO turns VALUES (NULL, ?, ?)", [conversation, record])


def _inbox(intake: _Intake, folder: Path) -> None:
    for file in sorted(folder.glob("*.json")):
        with intake.reading(file):
            held = _read(file, _HELD)
            for choice in _checked(held["question"], _QUESTION)["choices"]:
                _checked(choice, {"key": str, "label": str})
            intake.put("inbox", held["id"], held)


def _facts(intake: _Intake, file: Path) -> None:
    intake.put("facts", "all", _read(file, {"facts": list}))


def _frozen(intake: _Intake, file: Path) -> None:
    for name in _read(file, {"names": list})["names"]:
        intake.put("frozen", str(name), {})


def _secrets(intake: _Intake, file: Path) -> None:
    for name, value in _read(file, {"secrets": dict})["secrets"].items():
        intake.put("secret", name, _checked({"value": value}, {"value": str}))


def _model_keys(intake: _Intake, file: Path) -> None:
    for url, key in _read(file, {"keys": dict})["keys"].items():
        intake.put("model-key", url, _checked({"key": key}, {"key": str}))


def _schedules(intake: _Intake, file: Path) -> None:
    for schedule in _read(file, {"schedules": list})["schedules"]:
        with intake.reading(file):
            intake.put("schedule", schedule["id"], _checked(schedule, _SCHEDULE))


def _theme(intake: _Intake, file: Path) -> None:
    intake.put("app", "theme", {"name": _read(file, {"theme": str})["theme"]})


def _inherit(intake: _Intake, file: Path) -> None:
    intake.put("inherit", "seen", _read(file, {"seen": dict})["seen"])


def _journal(intake: _Intake, file: Path) -> None:
    for note in _lines(intake, file):
        with intake.reading(file):
            intake.database.execute("INSERT INTO journal VALUES (NULL, ?)", [json.dumps(_checked(note, _NOTE))])


def _ledger(intake: _Intake, file: Path) -> None:
    """Its first line may hold the totals of older uses. The uses that follow were not yet added to them."""
    bill: dict[str, Any] = dict.fromkeys(_BILL, 0)
    counts: dict[str, dict[str, Any]] = {}
    for record in _lines(intake, file):
        with intake.reading(file):
            if "bill" in record:
                bill = _numbers(_BILL, record["bill"])
                counts = {name: _numbers(_COUNT, row) for name, row in record["counts"].items()}
            else:
                use = _checked(record, _USE)
                intake.database.execute("INSERT INTO uses VALUES (NULL, ?)", [json.dumps(use)])
                _add_to_totals(use, bill, counts)
    intake.put("bill", "all", bill)
    for name, count in counts.items():
        intake.put("use-count", name, count)


def _numbers(fields: tuple[str, ...], row: list[Any]) -> dict[str, Any]:
    return _checked(dict(zip(fields, row, strict=True)), dict.fromkeys(fields, _NUMBER))


def _add_to_totals(use: Mapping[str, Any], bill: dict[str, Any], counts: dict[str, dict[str, Any]]) -> None:
    bill["requests"] += 1
    for field in ("calls", "prompt_tokens", "completion_tokens", "seconds"):
        bill[field] += use[field]
    if use["route"] == "reused" and not use["calls"] and not use["error"]:
        bill["free_reuses"] += 1
    if use["capability"]:
        count = counts.setdefault(use["capability"], dict.fromkeys(_COUNT, 0))
        count["uses"] += 1
        count["last"] = max(count["last"], use["time"])
        if use["error"]:
            count["failures"] += 1


def _phrasings(intake: _Intake, file: Path) -> None:
    try:
        with closing(sqlite3.connect(file)) as old:
            rows = old.execute("SELECT id, request, shape, capability, function, arguments, shard FROM phrasings")
            phrasings = rows.fetchall()
    except sqlite3.DatabaseError as error:
        raise ValueError("The file is no database of phrasings.") from error
    intake.database.executemany("INSERT INTO phrasings VALUES (?, ?, ?, ?, ?, ?, ?)", phrasings)


_READERS: Mapping[str, Callable[[_Intake, Path], None]] = {
    "app.json": _theme,
    "conversations": _conversations,
    "crashes": _one_file_each("crash", _CRASH),
    "facts.json": _facts,
    "frozen.json": _frozen,
    "grants": _one_file_each("grant", _GRANT),
    "inherit.json": _inherit,
    "ledger.jsonl": _ledger,
    "model-keys.json": _model_keys,
    "pasts": _one_file_each("snapshot", {"private": dict, "move": dict | None}),
    "phrasings.sqlite": _phrasings,
    "proposals.jsonl": _journal,
    "schedules.json": _schedules,
    "secrets.json": _secrets,
    "tests": _one_file_each("private-tests", _PRIVATE_TESTS),
    "waiting": _inbox,
}
"""By the name of the old file or folder in the home's state."""

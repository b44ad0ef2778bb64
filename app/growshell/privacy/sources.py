"""The private text of a home, from every record that still has any."""

import ast
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.state.cases import stored_cases
from growshell.data_manager.state.conversations import Conversations
from growshell.data_manager.state.crashes import noted_crashes
from growshell.data_manager.state.database import Records
from growshell.data_manager.state.facts import facts_history
from growshell.data_manager.state.journal import read_notes
from growshell.data_manager.state.ledger import Ledger
from growshell.data_manager.state.model_replies import replies_of, reply_counts
from growshell.data_manager.state.private_tests import read_private_tests
from growshell.data_manager.state.schedules import read_schedules
from growshell.disclosure import shown
from growshell.home import Home
from growshell.resources.catalog import FOLDER
from growshell.runner.data import Tables, names_with_data, read_data, rows_of
from growshell.runner.services.secrets import load_secret, secret_names
from growshell.runner.staging import changesets
from growshell.runner.staging.history import runs
from growshell.settings import changed
from growshell_validators.trees import module_tree


class Kind(Enum):
    REQUEST = auto()
    """Prose that describes a job, and may hold private text."""
    FACT = auto()
    """Prose that is private as a whole."""
    VALUE = auto()
    """An argument, a cell, or text in quotes."""
    FOUND = auto()
    """What an earlier check found to be private."""


class Source(NamedTuple):
    description: str
    """It completes "This text is from ..."."""
    kind: Kind
    texts: Collection[str]
    place: str = ""
    """The capability that it belongs to, or the path at which it was found."""


def private_sources(home: Home) -> Iterator[Source]:
    for fact in dict.fromkeys(fact for version in facts_history(home) for fact in version.facts):
        yield fact_source(fact)
    yield from case_sources(home)
    yield from _calls(home)
    yield from _data(home)
    for content in shown(home):
        yield Source(f"{content.what}, which a model was shown", Kind.REQUEST, [content.text])
    for capability in reply_counts(home):
        yield Source(f"what {capability} asked the model", Kind.REQUEST, list(replies_of(home, capability)))
    for record in _found(home).all().values():
        yield Source(record["origin"], Kind.FOUND, [record["text"]], record["path"])


def fact_source(fact: str) -> Source:
    return Source("a fact that you gave", Kind.FACT, [fact])


def case_sources(home: Home) -> Iterator[Source]:
    for case in stored_cases(home).values():
        description = f"your case: {case.request}"
        yield Source(description, Kind.REQUEST, [case.request])
        yield Source(
            description, Kind.FOUND, [case.request], FOLDER
        )  # an override has no cause to repeat any, however plain
        yield Source(description, Kind.VALUE, set(_values([*(case.arguments or {}).values(), case.expected])))


def secret_values(home: Home) -> dict[str, str]:
    """By a description of each."""
    values = {}
    for name in secret_names(home):
        secret = load_secret(home, name, ())
        if secret:
            values[f"the value of the secret {name}"] = secret.value
    key = changed(home).get("api_key")
    if isinstance(key, str) and len(key) >= 8:  # a local server is often given a word such as "none"
        values["the key of your model's endpoint"] = key
    return values


def remember_found(home: Home, text: str, path: str, origin: str) -> None:
    """Text that was found at a path is found there again, also after the record that it came from is gone."""
    key = ascii((path, text))
    if _found(home).get(key) is None:
        _found(home).put(key, {"text": text, "path": path, "origin": origin})


def _found(home: Home) -> Records:
    return Records(home, "privacy-found")


class _Call(NamedTuple):
    request: str
    capability: str | None = None
    arguments: object = None


def _calls(home: Home) -> Iterator[Source]:
    requests: dict[str, None] = {}
    arguments: dict[str, set[str]] = {}
    for call in _recorded_calls(home):
        requests[call.request] = None
        values = call.arguments.values() if isinstance(call.arguments, Mapping) else [call.arguments]
        arguments.setdefault(call.capability or "", set()).update(_values(list(values)))
    for request in requests:
        yield Source(f"your request: {request}", Kind.REQUEST, [request])
    for capability, texts in arguments.items():
        yield Source(f"a call of {capability or 'a capability'}", Kind.VALUE, texts, capability)
        constants = _constants(read_private_tests(home, capability).tests) if capability else set()
        yield Source(f"a private test of {capability}", Kind.VALUE, constants, capability)


def _recorded_calls(home: Home) -> Iterator[_Call]:
    """Each of these records is bounded in its own way, so each may have what the others have dropped."""
    for note in read_notes(home):
        yield _Call(note.request)
    ledger = Ledger(home)
    for use in ledger.recent(sys.maxsize):
        yield _Call(use.request, use.capability, use.arguments)
    for capability in ledger.counts():
        yield _Call("", capability)
    conversations = Conversations(home)
    for summary in conversations.recent(sys.maxsize):
        for turn in conversations.turns(summary.id):
            yield _Call(turn.request, turn.capability, turn.arguments)
            if _has_rows(turn.result):
                yield _Call("", turn.capability, [turn.result])
    phrasings = Phrasings(home)
    for shard in phrasings.versions():
        for capability in phrasings.shard(shard):
            for phrasing in phrasings.of(capability):
                yield _Call(phrasing.request, capability, phrasing.arguments)
    for schedule in read_schedules(home).values():
        yield _Call("", schedule.capability, schedule.arguments)
    for crash in noted_crashes(home):
        yield _Call("", crash.capability, crash.arguments)


def _has_rows(result: object) -> bool:
    """Rows come from the user's files or data. Any other result is as likely to be what a test expects."""
    return isinstance(result, list) and any(isinstance(item, dict) for item in result)


def _data(home: Home) -> Iterator[Source]:
    stored: dict[str, set[str]] = {}
    for name in names_with_data(home):
        stored[name] = _cells(read_data(home, name))
    for run in runs(home):  # what undo would bring back
        change = changesets.load(home, run.id).data if changesets.is_kept(home, run.id) else None
        if change:
            stored.setdefault(change.name, set()).update(_cells(change.before))
    for capability, cells in stored.items():
        yield Source(f"the data of {capability}", Kind.VALUE, cells, capability)


def _cells(tables: Tables) -> set[str]:
    """The names of fields are the code's own, so they are left out."""
    cells: set[str] = set()
    for row in rows_of(tables):
        cells.update(_values([value for field, value in row.items() if field not in ("_id", "_table")]))
    return cells


def _values(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            if not str(key).islower():  # {"Maria": 3} is keyed by a value, and {"amount": 3} by a field
                yield str(key)
            yield from _values(item)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _values(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _constants(tests: str) -> set[str]:
    """The values in the assertions of a test file. The rest of it is growshell's own wording."""
    constants: set[str] = set()
    with suppress(SyntaxError, ValueError):
        for statement in ast.walk(module_tree(tests)):
            if isinstance(statement, ast.Assert):
                nodes = ast.walk(statement.test)
                constants.update(_values([node.value for node in nodes if isinstance(node, ast.Constant)]))
    return constants

"""One call of a capability, in the sandbox."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.cancel import Cancel
from growshell.home import Home
from growshell.runner.sandbox.exchange import GARBLED, MB, Limits, Transcript, code_of, confinement, run_job
from growshell.runner.sandbox.jobs import Audience, Fault, Program, Web
from growshell.runner.sandbox.preload import GUEST, imported_by
from growshell.runner.sandbox.protocol import CallTask, Job, Order
from growshell.runner.sandbox.warm import sandbox_for
from growshell.runner.values import TAG, to_stored
from growshell.settings import Settings

if TYPE_CHECKING:
    from growshell.runner.staging.stage import Stage
    from growshell.runner.tables.watch import Lookups

_ASIDES = (["service failure"], ["lookups"], ["doubt"])


class Returned(NamedTuple):
    value: Any
    printed: str
    denials: tuple[str, ...]
    """What the sandbox refused, such as "reading /etc/hosts", whether or not the code let on."""
    fault: Fault | None
    data: dict[str, Any] | None
    """TinyDB's tables afterwards, if the call succeeded and changed them."""
    lookups: Mapping[str, Lookups] = {}
    """The columns that it looked for, by the argument that held the rows."""
    doubt: str = ""
    """The key of the doubt that stopped it, if it used a column in doubt."""


def call(
    home: Home,
    settings: Settings,
    program: Program,
    function: str,
    arguments: Mapping[str, object],
    *,
    data: Mapping[str, dict[str, Any]] | None = None,
    stage: Stage | None = None,
    web: Web | None = None,
    audience: Audience | None = None,
    with_model: bool = False,
    seed: str = "",
    read_only: bool = False,
    seconds: float | None,
    cancel: Cancel,
) -> Returned:
    """`data` holds TinyDB's tables by parameter name. A capability has one set of them, shared by such parameters."""
    code = code_of(program)
    preload = [f"{GUEST}.call", *imported_by(code.sources.values())]
    if data:
        preload.append(f"{GUEST}.database")
    if seed and "requests" in preload:
        preload.append(f"{GUEST}.chance")
    else:
        seed = ""  # only a call that waits on a request is made twice
    tables = tuple(name for name, value in arguments.items() if _is_rows(value))
    if tables:
        preload.append("growshell.runner.tables.watch")
    inside = stage.arguments_for(program, arguments) if stage else dict(arguments)
    task = CallTask(function, inside, dict(data or {}), seed, tables, read_only, with_model)
    order = Order(tuple(preload))
    with sandbox_for(home, order, cancel) as sandbox, sandbox.folder() as folder:
        watches = bool(stage and not stage.is_native and code.may_sleep)
        job = Job(confinement(home, settings, folder, stage), code, task, str(stage.root) if stage else None, watches)
        transcript = run_job(
            sandbox, order, job, Limits(seconds, settings.output_mb * MB), web, cancel, audience=audience
        )
        left = sorted(os.listdir(folder / "work"))[:5] if (folder / "work").is_dir() else []
    lost = tuple(f"keeping {name}, which is not among the paths that it was given" for name in left)
    returned = _returned(transcript._replace(denials=transcript.denials + lost), next(iter(task.data.values()), {}))
    if transcript.values is not None and not returned.fault:
        returned = returned._replace(value=transcript.values)
    if tables:
        returned = _with_lookups(returned, transcript)
    if not stage:
        return returned
    fault = returned.fault and returned.fault._replace(message=stage.outside(returned.fault.message))
    value, printed, denials, stored = map(stage.outside, (*returned[:3], returned.data))
    return returned._replace(value=value, printed=printed, denials=denials, fault=fault, data=stored)


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and set(map(type, value)) == {dict}


def _with_lookups(returned: Returned, transcript: Transcript) -> Returned:
    from growshell.runner.tables.watch import IN_DOUBT, from_names

    for message in transcript.messages:
        match message:
            case ["lookups", dict(by_name)]:
                returned = returned._replace(lookups={name: from_names(lists) for name, lists in by_name.items()})
            case ["doubt", str(key)]:
                returned = returned._replace(value=None, data=None, fault=Fault("exception", IN_DOUBT), doubt=key)
    return returned


def _returned(transcript: Transcript, before: dict[str, Any]) -> Returned:
    returned = Returned(None, transcript.printed, transcript.denials, transcript.fault, None)
    if transcript.fault:
        return returned
    match [message for message in transcript.messages if message[:1] not in _ASIDES]:
        case [["returned", value]]:
            return returned._replace(value=value)
        case [["returned", value], ["data", dict(tables)]]:
            after = {name: _table(name, rows, before.get(name, {})) for name, rows in tables.items()}
            if None not in after.values():
                return returned._replace(value=value, data=after)
    return returned._replace(fault=GARBLED)


def _table(name: object, rows: object, before: dict[str, Any]) -> dict[str, Any] | None:
    """The guest sends None for a row that is as it was. None here means that what it sent is no table."""
    if not isinstance(name, str) or name == TAG or not isinstance(rows, dict):
        return None
    table = {}
    for number, row in rows.items():
        if row is None and number in before:
            table[number] = before[number]
        elif isinstance(number, str) and number.isdecimal() and type(row) is dict:
            table[number] = row
        else:
            return None
    table.update(to_stored({number: row for number, row in rows.items() if row is not None}))
    return table

"""One call of a capability, in the sandbox."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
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
    from growshell.data_manager.state.rows import Packed
    from growshell.runner.staging.stage import Stage
    from growshell.runner.tables.watch import Lookups

_ASIDES = (["service failure"], ["lookups"], ["doubt"])
Touched = dict[str, dict[str, dict[str, Any] | None]]
"""Each table that there is after a call, with the rows that the call touched. One that it removed is None."""


class Returned(NamedTuple):
    value: Any
    printed: str
    denials: tuple[str, ...]
    """What the sandbox refused, such as "reading /etc/hosts", whether or not the code let on."""
    fault: Fault | None
    data: Touched | None
    """If the call succeeded and changed its data."""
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
    takers: Sequence[str] = (),
    data: Packed | None = None,
    stage: Stage | None = None,
    web: Web | None = None,
    audience: Audience | None = None,
    with_model: bool = False,
    seed: str = "",
    read_only: bool = False,
    seconds: float | None,
    cancel: Cancel,
) -> Returned:
    """The parameters in `takers` share one TinyDB, which holds `data`."""
    code = code_of(program)
    preload = [f"{GUEST}.call", *imported_by(code.sources.values())]
    if takers:
        preload.append(f"{GUEST}.packed_database")
    if seed and "requests" in preload:
        preload.append(f"{GUEST}.chance")
    else:
        seed = ""  # only a call that waits on a request is made twice
    tables = tuple(name for name, value in arguments.items() if _is_rows(value))
    if tables:
        preload.append("growshell.runner.tables.watch")
    inside = stage.arguments_for(program, arguments) if stage else dict(arguments)
    task = CallTask(function, inside, tuple(takers), data.tables if data else {}, seed, tables, read_only, with_model)
    order = Order(tuple(preload))
    with sandbox_for(home, order, cancel) as sandbox, sandbox.folder() as folder:
        watches = bool(stage and not stage.is_native and code.may_sleep)
        job = Job(confinement(home, settings, folder, stage), code, task, str(stage.root) if stage else None, watches)
        transcript = run_job(
            sandbox, order, job, Limits(seconds, settings.output_mb * MB), web, cancel, audience=audience
        )
        left = sorted(os.listdir(folder / "work"))[:5] if (folder / "work").is_dir() else []
    lost = tuple(f"keeping {name}, which is not among the paths that it was given" for name in left)
    returned = _returned(transcript._replace(denials=transcript.denials + lost))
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
    """A Table, which arrives as rows, is told by its receipts: importing it would slow down every other call."""
    if not isinstance(value, list):
        return hasattr(value, "receipts")
    return bool(value) and set(map(type, value)) == {dict}


def _with_lookups(returned: Returned, transcript: Transcript) -> Returned:
    from growshell.runner.tables.watch import IN_DOUBT, from_names

    for message in transcript.messages:
        match message:
            case ["lookups", dict(by_name)]:
                returned = returned._replace(lookups={name: from_names(lists) for name, lists in by_name.items()})
            case ["doubt", str(key)]:
                returned = returned._replace(value=None, data=None, fault=Fault("exception", IN_DOUBT), doubt=key)
    return returned


def _returned(transcript: Transcript) -> Returned:
    returned = Returned(None, transcript.printed, transcript.denials, transcript.fault, None)
    if transcript.fault:
        return returned
    match [message for message in transcript.messages if message[:1] not in _ASIDES]:
        case [["returned", value]]:
            return returned._replace(value=value)
        case [["returned", value], ["data", dict(tables)]] if all(map(_is_table, tables, tables.values())):
            return returned._replace(value=value, data=to_stored(tables))
    return returned._replace(fault=GARBLED)


def _is_table(name: object, rows: object) -> bool:
    if not isinstance(name, str) or name == TAG or not isinstance(rows, dict):
        return False
    has_numbers = all(isinstance(number, str) and number.isascii() and number.isdecimal() for number in rows)
    return has_numbers and all(row is None or type(row) is dict for row in rows.values())

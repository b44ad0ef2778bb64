"""One call of a capability, in the sandbox."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.cancel import Cancel
from growshell.home import Home
from growshell.runner.sandbox.exchange import GARBLED, MB, Limits, Transcript, code_of, confinement, run_job
from growshell.runner.sandbox.jobs import Fault, Program, Web
from growshell.runner.sandbox.preload import GUEST, imported_by
from growshell.runner.sandbox.protocol import CallTask, Job, Order
from growshell.runner.sandbox.selftest import proven_sandbox
from growshell.runner.values import TAG, to_stored
from growshell.settings import Settings

if TYPE_CHECKING:
    from growshell.runner.staging.stage import Stage


class Returned(NamedTuple):
    value: Any
    printed: str
    denials: tuple[str, ...]
    """What the sandbox refused, such as "reading /etc/hosts", whether or not the code let on."""
    fault: Fault | None
    data: dict[str, Any] | None
    """TinyDB's tables afterwards, if the call succeeded and changed them."""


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
    seed: str = "",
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
    task = CallTask(
        function, stage.arguments_for(program, arguments) if stage else dict(arguments), dict(data or {}), seed
    )
    order = Order(tuple(preload))
    with proven_sandbox(home, cancel) as sandbox, sandbox.folder() as folder:
        job = Job(confinement(home, settings, folder, stage), code, task, str(stage.root) if stage else None)
        transcript = run_job(sandbox, order, job, Limits(seconds, settings.output_mb * MB), web, cancel)
        left = sorted(os.listdir(folder / "work"))[:5] if (folder / "work").is_dir() else []
    lost = tuple(f"keeping {name}, which is not among the paths that it was given" for name in left)
    returned = _returned(transcript._replace(denials=transcript.denials + lost))
    if not stage:
        return returned
    fault = returned.fault and returned.fault._replace(message=stage.outside(returned.fault.message))
    value, printed, denials, tables = map(stage.outside, (*returned[:3], returned.data))
    return Returned(value, printed, denials, fault, tables)


def _returned(transcript: Transcript) -> Returned:
    returned = Returned(None, transcript.printed, transcript.denials, transcript.fault, None)
    if transcript.fault:
        return returned
    match [message for message in transcript.messages if message[:1] != ["web failure"]]:
        case [["returned", value]]:
            return returned._replace(value=value)
        case [["returned", value], ["data", dict(tables)]] if all(map(_is_table, tables, tables.values())):
            return returned._replace(value=value, data=to_stored(tables))
    return returned._replace(fault=GARBLED)


def _is_table(name: object, table: object) -> bool:
    if not isinstance(name, str) or name == TAG or not isinstance(table, dict):
        return False
    return all(isinstance(key, str) and key.isdecimal() and type(row) is dict for key, row in table.items())

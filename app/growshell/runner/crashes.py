"""Noting a crash that was the code's fault, so that it can be repaired later."""

import base64
import os
import time
from collections.abc import Mapping
from contextlib import suppress

from growshell.data_manager.state.crashes import Crash, note_crash
from growshell.outcome import Outcome
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import Piped
from growshell.runner.arguments.written import unwritten
from growshell.runner.blame import blame
from growshell.runner.call import Call, Crashed, as_given, find_function
from growshell.runner.values import plain
from growshell.shell import Shell

NEXT_STEP = "This looks like a fault in the code. To have it mended: growshell repair {}"
_MOST_PIPED_BYTES = 5_000_000


def noted(shell: Shell, call: Call, words: str | None, outcome: Outcome, crashed: Crashed) -> Outcome:
    """The outcome with the next step. A fault of the input or the surroundings leaves nothing behind."""
    fault = crashed.fault
    if blame(fault, call.arguments, crashed.hindered) != "code":
        return outcome
    last_frame = fault.trace.rpartition("\n")[2]
    with suppress(OSError):  # the crash itself is what the user must hear of
        crash = Crash(
            time=time.time(),
            capability=call.capability,
            function=call.function,
            arguments=_with_whole_paths(shell, call),
            piped=_piped(call.arguments),
            passed_on=[] if words is None else unwritten(call.arguments, words),
            exception=fault.exception,
            place=last_frame.partition(": ")[2],
        )
        note_crash(shell.home, crash)
    return outcome._replace(notes=(*outcome.notes, NEXT_STEP.format(call.capability)))


def _piped(arguments: Mapping[str, object]) -> str | None:
    for value in arguments.values():
        if isinstance(value, Piped) and len(value.content) <= _MOST_PIPED_BYTES:
            return base64.b64encode(value.content).decode()
    return None


def _with_whole_paths(shell: Shell, call: Call) -> dict[str, object]:
    """The repair may be asked for from another folder."""
    signature = find_function(shell, f"{call.capability}.{call.function}")[1].signature
    types = {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}

    def whole(value: object) -> object:
        if isinstance(value, list):
            return [whole(item) for item in value]
        return os.path.abspath(value) if isinstance(value, str) and os.path.exists(value) else value

    return {
        name: whole(value) if types[name].is_path or types[name].is_rows else value
        for name, value in plain(as_given(call.arguments)).items()
    }

"""What follows a crash: whose fault it is, a note for later, and a fix."""

import base64
import os
import time
from collections.abc import Mapping
from contextlib import suppress

from growshell.data_manager.crashes import Crash, forget_crash, note_crash, noted_crashes
from growshell.data_manager.journal import endings
from growshell.errors import BadInput, Cancelled, GrowshellError, Waiting
from growshell.evolution.blame import blame
from growshell.leader.calling import Call, Crashed, as_given, find_function
from growshell.leader.grounding import is_written
from growshell.leader.outcome import Outcome
from growshell.runner.annotations import parse_type
from growshell.runner.arguments import Piped
from growshell.runner.values import plain
from growshell.shell import Shell

_MOST_PIPED_BYTES = 5_000_000
_NEXT_STEP = "This looks like a fault in the code. To have it mended: growshell repair {}"


def noted(shell: Shell, call: Call, words: str | None, outcome: Outcome, crashed: Crashed) -> Outcome:
    """The outcome with the next step. A fault of the input or the surroundings leaves nothing behind."""
    fault = crashed.fault
    if blame(fault, call.arguments, crashed.hindered) != "code":
        return outcome
    content = next((value.content for value in call.arguments.values() if isinstance(value, Piped)), None)
    piped = base64.b64encode(content).decode() if content is not None and len(content) <= _MOST_PIPED_BYTES else None
    place = fault.trace.rpartition("\n")[2].partition(": ")[2]
    with suppress(OSError):  # the crash itself is what the user must hear of
        given = _lasting(shell, call), piped, [] if words is None else unwritten(call.arguments, words)
        note_crash(shell.home, Crash(time.time(), call.capability, call.function, *given, fault.exception, place))
    return outcome._replace(notes=(*outcome.notes, _NEXT_STEP.format(call.capability)))


def unwritten(arguments: Mapping[str, object], words: str) -> list[str]:
    """The texts and collections that the user did not write, and that may therefore be earlier results."""
    return [
        name
        for name, value in arguments.items()
        if isinstance(value, str | list | dict) and not is_written(value, words)
    ]


def with_fix(shell: Shell, outcome: Outcome) -> Outcome:
    """Propose a fix for the crash that a request has just met. The request has failed, however that goes."""
    step = _NEXT_STEP.format(outcome.capability)
    crash = next((each for each in noted_crashes(shell.home) if each.capability == outcome.capability), None)
    if step not in outcome.notes or crash is None or endings(shell.home).get(crash.idea, "accepted") != "accepted":
        return outcome
    try:
        repair(shell, crash, asked_for=False)
    except Cancelled:
        raise
    except Waiting as stop:
        told = f"A fix is ready. See it: growshell proposals show {stop.pending.id}" if stop.pending.id else step
    except GrowshellError as error:
        told = f"No fix was made: {error}"
    else:
        told = f"{crash.capability} is repaired. Ask again."
    return outcome._replace(notes=tuple(told if note == step else note for note in outcome.notes))


def crash_of(shell: Shell, name: str | None) -> Crash:
    """The latest noted crash of that capability, or of any."""
    name = name and shell.entry(name).name
    for crash in noted_crashes(shell.home):
        if name in (None, crash.capability) and shell.index.named(crash.capability):
            return crash
    raise BadInput(
        f"No crash{f' of {name}' if name else ''} is noted that was the code's fault. "
        "For a wrong result: growshell correct VALUE. For other behaviour: growshell revise NAME WISH"
    )


def repair(shell: Shell, crash: Crash, *, asked_for: bool, only_propose: bool = False) -> Outcome:
    # Imported here, since a run that crashes only makes the note.
    from dataclasses import replace

    from growshell.data_manager.journal import Note, write_note
    from growshell.evolution.gate import submit
    from growshell.evolution.holding import read_held, waiting_proposals
    from growshell.evolution.repairing import repair_for
    from growshell.evolution.reworking import Unsure

    for held in waiting_proposals(shell):
        if read_held(held).proposal.idea == crash.idea:
            raise held.stop()
    try:
        proposal = repair_for(shell, crash)
    except Unsure as error:
        summary, hope = f"Repair {crash.capability}", f"No more {crash.exception} at: {crash.place}"
        write_note(shell.home, Note(time.time(), crash.idea, summary, "repair", "", hope, "failed", str(error)))
        raise
    submit(shell, replace(proposal, asked_for=asked_for), only_propose=only_propose)
    forget_crash(shell.home, crash.capability)
    confidence = proposal.versions[0].evidence.confidence
    return Outcome("revised", crash.capability, result=f"Repaired {crash.capability}.", confidence=confidence)


def _lasting(shell: Shell, call: Call) -> dict[str, object]:
    """The arguments with whole paths, since the repair may be asked for from another folder."""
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

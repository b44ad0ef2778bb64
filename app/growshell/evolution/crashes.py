"""Finding a noted crash, and proposing its repair."""

import time
from dataclasses import replace

from growshell.data_manager.state.crashes import Crash, forget_crash, noted_crashes
from growshell.data_manager.state.journal import Note, endings, write_note
from growshell.errors import BadInput, Cancelled, GrowshellError, Waiting
from growshell.evolution.next_version import Unchanged
from growshell.evolution.repair import repair_for
from growshell.gate.pending import read_held, waiting_proposals
from growshell.gate.submit import submit
from growshell.outcome import Outcome
from growshell.runner.crashes import NEXT_STEP
from growshell.shell import Shell


def with_fix(shell: Shell, outcome: Outcome) -> Outcome:
    """Propose a fix for the crash that a request has just met. The request has failed, however that goes."""
    step = NEXT_STEP.format(outcome.capability)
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
    for held in waiting_proposals(shell):
        if read_held(held).proposal.idea == crash.idea:
            raise held.stop()
    try:
        proposal = repair_for(shell, crash)
    except Unchanged as error:
        summary, hope = f"Repair {crash.capability}", f"No more {crash.exception} at: {crash.place}"
        write_note(shell.home, Note(time.time(), crash.idea, summary, "repair", "", hope, "failed", str(error)))
        raise
    submit(shell, replace(proposal, asked_for=asked_for), only_propose=only_propose)
    forget_crash(shell.home, crash.capability)
    confidence = proposal.versions[0].evidence.confidence
    return Outcome("revised", crash.capability, result=f"Repaired {crash.capability}.", confidence=confidence)

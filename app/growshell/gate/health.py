"""The check that follows an acceptance: the library as it now stands does what it did for the user before."""

from collections.abc import Iterator
from typing import NamedTuple

from growshell.runner.blame import blame, fault_in
from growshell.runner.data import Tables, read_data
from growshell.runner.replay import Subject, hidden_call, recent_calls, replay, stored_subject
from growshell.shell import Shell

_CALLS = 3


class Baseline(NamedTuple):
    """A capability as it was before the acceptance."""

    subject: Subject
    data: Tables


def ailments(shell: Shell, name: str, baseline: Baseline | None) -> Iterator[str]:
    """Why it is unwell: the index cannot use it, or a recent call that worked now meets a fault of the code."""
    entries = shell.index.named(name)
    if not entries or entries[0].problem:
        yield f"{name} cannot be used: {entries[0].problem if entries else 'the index does not find it'}"
        return
    if baseline is None:
        return
    subject, data = stored_subject(shell, entries[0]), read_data(shell.home, name)
    old = baseline.subject.signatures
    calls = [
        (signature, arguments)
        for signature in subject.signatures.values()
        if signature.name in old
        for arguments in recent_calls(shell, name, signature, _CALLS)
    ]
    cells = replay(shell, subject, [hidden_call(signature, arguments, data) for signature, arguments in calls])
    for (signature, arguments), cell in zip(calls, cells, strict=True):
        if cell.crashed and blame(fault_in(cell), arguments) == "code":
            (then,) = replay(shell, baseline.subject, [hidden_call(old[signature.name], arguments, baseline.data)])
            if not then.crashed:
                yield f"a recent call of {signature.name} that worked now fails: {fault_in(cell).message}"

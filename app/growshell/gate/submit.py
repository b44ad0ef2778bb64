"""The one way into the library: examine, approve, commit, and check its health."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from growshell.data_manager.state.frozen import Frozen, refuse_if_frozen
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.inbox import Held, release
from growshell.data_manager.state.journal import write_note
from growshell.errors import Rejected, Waiting
from growshell.front import Unanswered
from growshell.gate.approval import Case, case_for, concerns_of, question_for
from growshell.gate.checks import examine, examine_importers
from growshell.gate.commit import Overtaken, Unwell, commit
from growshell.gate.pending import brought_up_to_date, hold_proposal, read_held
from growshell.gate.proposal import Proposal, Version
from growshell.runner.access import Code, code_of, granted
from growshell.runner.replay import Subject
from growshell.shell import Shell

_FOREIGN = ("learned", "inherited", "adapted")
"""Code from another library takes over no grant."""


class _TurnedDown(Rejected):
    def __init__(self) -> None:
        super().__init__("Not accepted, so the library is unchanged.")


def submit(shell: Shell, proposal: Proposal, *, only_propose: bool = False) -> None:
    """Commit the proposal, or raise Rejected or Waiting and leave the library byte for byte as it was.

    With `only_propose` nobody is asked: one that passes waits in the inbox.
    """
    with _journaled(shell, proposal):
        _admit(shell, replace(proposal, asked_for=False) if only_propose else proposal, (), "", only_propose)


def accept_held(shell: Shell, held: Held) -> Proposal:
    """Commit what was shown. It is examined again, and whatever the user has not yet seen is asked afresh."""
    proposal, bases, approved = read_held(held)
    try:
        with _journaled(shell, proposal):
            _admit(shell, brought_up_to_date(shell, proposal, bases), approved, held.id)
    except (Frozen, Overtaken):
        raise
    except (Rejected, Waiting):
        release(shell.home, held)
        raise
    return proposal


def reject_held(shell: Shell, held: Held) -> None:
    write_note(shell.home, read_held(held).proposal.note("rejected"))
    release(shell.home, held)


@contextmanager
def _journaled(shell: Shell, proposal: Proposal) -> Iterator[None]:
    try:
        yield
    except (Frozen, Overtaken):
        raise  # neither says anything about the idea
    except Waiting as stop:
        write_note(shell.home, proposal.note("waiting", stop.pending.question))
        raise
    except _TurnedDown:
        write_note(shell.home, proposal.note("rejected"))
        raise
    except Rejected as error:
        write_note(shell.home, proposal.note("reverted" if isinstance(error, Unwell) else "failed", str(error)))
        raise
    write_note(shell.home, proposal.note("accepted"))


def _admit(
    shell: Shell, proposal: Proposal, approved: Collection[str], held_id: str, only_propose: bool = False
) -> None:
    refuse_if_frozen(shell.home, *proposal.bases)
    proposed = {version.name: version.module for version in proposal.versions}
    codes = {name: code_of(shell, module.entry, proposed) for name, module in proposed.items()}
    held = {version.name: _held_grant(shell, version, codes[version.name]) for version in proposal.versions}
    case = case_for(proposal, {name: held[name].lacks(code.needs) for name, code in codes.items()})
    # Tests come before the question where they can, so that nobody is asked about code that fails.
    if any(needs.packages or (needs and proposal.live_tests) for needs in case.lacking.values()):
        approved = _approved(shell, case, approved, only_propose)
    subjects = {
        name: Subject(code, granted(shell, code.needs, held[name])._replace(code=code.digests))
        for name, code in codes.items()
    }
    examined = [examine(shell, each, subjects[each.name], proposal.live_tests) for each in proposal.versions]
    importers = examine_importers(shell, proposal)
    _approved(shell, case._replace(examined=examined), approved, only_propose)
    commit(shell, replace(proposal, versions=tuple(each.version for each in examined)), subjects, importers, held_id)


def _held_grant(shell: Shell, version: Version, code: Code) -> Grant:
    """What needs no new approval: what was just given, or what the version that this replaces has."""
    grant = version.grant
    if version.evidence.source in _FOREIGN and not version.back_to and not _is_there(shell, version):
        return grant
    if grant == Grant() and (current := shell.index.get(version.name)):
        grant = shell.grants.valid(version.name, code_of(shell, current).digests)
    if grant == Grant():  # this very code may have had one, before a hand edit or its retirement
        grant = shell.grants.valid(version.name, code.digests)
    return grant._replace(sends_to=(), changes_in=())


def _is_there(shell: Shell, version: Version) -> bool:
    return shell.text(version.module.entry.path) == version.source


def _approved(shell: Shell, case: Case, approved: Collection[str], only_propose: bool) -> set[str]:
    """All that the user has approved, having been asked about whatever is new."""
    concerns = concerns_of(case, shell.settings.review_all)
    if any(concern not in approved for concern in concerns):
        question = question_for(shell, case, concerns)
        try:
            if only_propose:
                raise Unanswered(question)
            if not shell.approves(question):
                raise _TurnedDown
        except Unanswered:
            raise hold_proposal(shell, case.proposal, question, concerns).stop() from None
    return {*approved, *concerns}

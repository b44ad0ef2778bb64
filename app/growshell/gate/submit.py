"""The one way into the library: check, approve, commit, and check its health."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from growshell.data_manager.state.frozen import Frozen, refuse_if_frozen
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.inbox import Held, release
from growshell.data_manager.state.journal import write_note
from growshell.errors import Rejected, Waiting
from growshell.front import Unanswered
from growshell.gate.approval import Review, concerns_of, question_for
from growshell.gate.checks import examine, examine_importers
from growshell.gate.commit import Conflict, Reverted, commit
from growshell.gate.files import check_file
from growshell.gate.pending import hold_proposal, read_held, rebase
from growshell.gate.proposal import Proposal, Version
from growshell.runner.access import Code, code_of, granted, lacking, require_programs
from growshell.runner.replay import Subject
from growshell.shell import Shell

_FOREIGN = ("learned", "inherited", "adapted")
"""Code from another library takes over no grant."""


class _NotApproved(Rejected):
    def __init__(self) -> None:
        super().__init__("Not accepted, so the library is unchanged.")


def submit(shell: Shell, proposal: Proposal, *, only_propose: bool = False) -> None:
    """Commit the proposal, or raise Rejected or Waiting and leave the library byte for byte as it was.

    With `only_propose` nobody is asked: one that passes waits in the inbox.
    """
    if only_propose:
        proposal = replace(proposal, asked_for=False)
    with _journaled(shell, proposal):
        _check_and_commit(shell, proposal, only_propose=only_propose)


def accept_held(shell: Shell, held: Held) -> Proposal:
    """Commit what was shown. It is checked again, and whatever the user has not yet seen is asked afresh."""
    proposal, bases, approved = read_held(held)
    try:
        with _journaled(shell, proposal):
            _check_and_commit(shell, rebase(shell, proposal, bases), approved, held.id)
    except (Frozen, Conflict):
        raise  # it can be accepted later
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
    except (Frozen, Conflict):
        raise  # neither says anything about the idea
    except Waiting as stop:
        write_note(shell.home, proposal.note("waiting", stop.pending.question))
        raise
    except _NotApproved:
        write_note(shell.home, proposal.note("rejected"))
        raise
    except Rejected as error:
        write_note(shell.home, proposal.note("reverted" if isinstance(error, Reverted) else "failed", str(error)))
        raise
    write_note(shell.home, proposal.note("accepted"))


def _check_and_commit(
    shell: Shell, proposal: Proposal, approved: Collection[str] = (), held_id: str = "", only_propose: bool = False
) -> None:
    refuse_if_frozen(shell.home, *proposal.bases)
    for file in proposal.files:
        check_file(shell, file)

    proposed = {version.name: version.module for version in proposal.versions}
    codes = {name: code_of(shell, module.entry, proposed) for name, module in proposed.items()}
    for code in codes.values():
        require_programs(code.needs)
    grants = {version.name: _existing_grant(shell, version, codes[version.name]) for version in proposal.versions}
    review = Review(proposal, {name: lacking(shell, grants[name], code.needs) for name, code in codes.items()})
    # Tests come before the question where they can, so that nobody is asked about code that fails.
    if _tests_need_a_grant(review):
        approved = _get_approval(shell, review, approved, only_propose)

    subjects = {}
    for name, code in codes.items():
        grant = granted(shell, code.needs, grants[name])
        subjects[name] = Subject(code, grant._replace(code=code.digests))
    examined = [examine(shell, version, subjects[version.name], proposal) for version in proposal.versions]
    importers = examine_importers(shell, proposal)
    _get_approval(shell, review._replace(examined=examined), approved, only_propose)

    checked = replace(proposal, versions=tuple(each.version for each in examined))
    commit(shell, checked, subjects, importers, held_id)


def _tests_need_a_grant(review: Review) -> bool:
    if review.proposal.live_tests:
        return any(review.ungranted.values())
    return any(needs.packages or needs.programs for needs in review.ungranted.values())


def _existing_grant(shell: Shell, version: Version, code: Code) -> Grant:
    """What needs no new approval: what was just given, or what the version that this replaces has."""
    grant = version.grant
    is_in_library = shell.text(version.module.entry.path) == version.source
    if version.evidence.source in _FOREIGN and not version.back_to and not is_in_library:
        return grant
    current = shell.index.get(version.name)
    if grant == Grant() and current:
        grant = shell.grants.valid(version.name, code_of(shell, current).digests)
    if grant == Grant():  # this very code may have had one, before a hand edit or its retirement
        grant = shell.grants.valid(version.name, code.digests)
    return grant._replace(sends_to=(), changes_in=())


def _get_approval(shell: Shell, review: Review, approved: Collection[str], only_propose: bool) -> set[str]:
    """All that the user has approved, having been asked about whatever is new."""
    concerns = concerns_of(review, shell.settings.review_all)
    if any(concern not in approved for concern in concerns):
        question = question_for(shell, review, concerns)
        try:
            if only_propose:
                raise Unanswered(question)
            if not shell.approves(question):
                raise _NotApproved
        except Unanswered:
            raise hold_proposal(shell, review.proposal, question, concerns).stop() from None
    return {*approved, *concerns}

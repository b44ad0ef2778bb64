"""Only evidence promotes: from how a variant did on the untouched cases to a proposal, or to none."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, NoReturn

from growshell.data_manager.state.cases import Case
from growshell.data_manager.state.journal import endings
from growshell.data_manager.state.variants import Trial, Variant, all_variants, save_variant
from growshell.errors import Declined
from growshell.evolution.harness.overrides import files_for
from growshell.gate.pending import read_held, waiting_proposals
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.privacy.approval import note_quoted_cases
from growshell.privacy.check import Outgoing
from growshell.resources.catalog import shipped
from growshell.shell import Shell
from growshell_validators.paired import Paired, paired


class Comparison(NamedTuple):
    before: Sequence[Trial]
    after: Sequence[Trial]
    earlier_looks: int
    tokens: int
    """What the whole task has cost."""

    @property
    def change(self) -> Paired:
        return paired([each.mark == "right" for each in self.before], [each.mark == "right" for each in self.after])

    @property
    def objection(self) -> str:
        if _count(self.after, "wrong") > _count(self.before, "wrong"):
            return "the best variant is wrong more often"
        if self.change.is_clear(self.earlier_looks):
            return ""
        if self.change.is_clear():
            return "these cases have judged other variants before, so they need to show a larger gain. Add new ones"
        return "the best variant shows no gain that chance could not give"

    def __str__(self) -> str:
        before, after, change = self.before, self.after, self.change
        marks = [f"{mark} {_count(before, mark)} -> {_count(after, mark)}" for mark in ("right", "wrong", "missed")]
        low, high = change.interval
        tokens = [f"{fmean(trial.tokens for trial in trials):,.0f}" for trials in (before, after)]
        return (
            f"On {change.cases} untouched cases: {', '.join(marks)}. "
            f"The share that is right changes by {100 * (change.gained - change.lost) / change.cases:+.0f} points "
            f"(95% interval {100 * low:+.0f} to {100 * high:+.0f}). "
            f"Tokens for a request: about {tokens[0]} -> {tokens[1]}. This run took {self.tokens:,} tokens."
        )


def note_look(shell: Shell, finalist: str, judge: Sequence[Case]) -> int:
    """Gives the number of other variants that have been put to most of these cases."""
    keys, archive = {case.key for case in judge}, all_variants(shell.home)
    save_variant(shell.home, archive[finalist]._replace(judged=sorted(keys)))
    return sum(2 * len(keys.intersection(each.judged)) >= len(keys) for id, each in archive.items() if id != finalist)


def promote(shell: Shell, root: Variant, variant: Variant, evidence: Comparison, bases: Mapping[str, str]) -> NoReturn:
    """Raises Waiting or Declined. `bases` are those of the library's files when the search began, by path."""
    save_variant(shell.home, variant._replace(verdict="not confirmed" if evidence.objection else "confirmed"))
    if evidence.objection:
        raise Declined(f"Nothing is proposed: {evidence.objection}. {evidence}")
    names = [name for name in {**root.overrides, **variant.overrides} if _text(root, name) != _text(variant, name)]
    files = files_for(shell, {name: _text(variant, name) for name in names})
    files = tuple(file._replace(base=bases.get(file.path, "")) for file in files)
    for held in waiting_proposals(shell):
        if read_held(held).proposal.files == files:
            raise held.stop()
    cautions = [str(evidence)]
    if note_quoted_cases(shell, [Outgoing(file.path, file.text or "") for file in files]):
        cautions.append("It quotes your cases, so `share` and `git push` will ask before it leaves.")
    if endings(shell.home).get(variant.id) in ("rejected", "accepted"):
        cautions.append("You have turned this down or rolled it back before.")
    proposal = Proposal(
        (),
        f"Improve {', '.join(names)}",
        files=files,
        source=f"improve, for {shell.model.name}",
        expectation="It is right more often on new requests like these cases.",
        idea=variant.id,
        cautions=tuple(cautions),
    )
    submit(shell, proposal, only_propose=True)
    raise AssertionError("a proposal that nobody asked for always waits")


def _count(trials: Sequence[Trial], mark: str) -> int:
    return sum(trial.mark == mark for trial in trials)


def _text(variant: Variant, name: str) -> str:
    return variant.overrides.get(name, shipped(name))

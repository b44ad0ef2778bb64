"""One version of a capability that both a parent and its child have changed. The tests of both decide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite, read_private_tests
from growshell.errors import BudgetSpent, ModelUnavailable, Rejected
from growshell.evolution.lineage.offers import Offer
from growshell.evolution.lineage.three_way import Sides, definitions, merged_module, merged_tests
from growshell.generator.search import Failure, Judge, Search
from growshell.models.interface import Prompt
from growshell.prompts import FENCE, render
from growshell.runner.access import Code, Module, code_of, obtain
from growshell.runner.packages import modules_in
from growshell.runner.services.web.recordings import dump_recordings, load_recordings
from growshell.runner.stored_tests import failures, run_tests
from growshell.shell import Shell
from growshell_validators.mending import code_in, mend_imports
from growshell_validators.splicing import splice
from growshell_validators.static import check_capability, complexity
from growshell_validators.syntax import parsed

_TEST_CHARACTERS = 4_000
_FAILURES_SHOWN = 3


class Adapted(NamedTuple):
    offer: Offer
    model: str | None = None
    """The model that wrote it, if a plain merge would not do."""


@dataclass(frozen=True)
class _Trial:
    shell: Shell
    merged: Offer
    beside: Mapping[str, Module]
    """What comes with it in the same proposal."""
    grant: Grant
    functions: frozenset[str]

    def problems(self, source: str) -> list[str]:
        """What is wrong with a candidate, in words that a remote model may be told."""
        shell, offer = self.shell, replace(self.merged, source=source)
        code = _code(shell, offer, self.beside)
        packages = modules_in(shell.home, self.grant.pins, shell.front.cancel) if self.grant.pins else set()
        limit = shell.settings.max_complexity
        allowed, may_run = {*code.modules, *packages}, bool(offer.entry.needs.programs)
        if found := check_capability(offer.name, source, allowed, limit, may_run):
            return found
        if lost := self.functions - {function.signature.name for function in offer.entry.public}:
            return [f"It lacks {', '.join(sorted(lost))}."]
        if found := failures(run_tests(shell, code, self.grant, Suite(offer.tests, offer.recordings))):
            return found
        private = Suite("", offer.recordings, read_private_tests(shell.home, offer.name))
        return ["It fails a private test."] if failures(run_tests(shell, code, self.grant, private)) else []


def adapt(shell: Shell, base: Offer, ours: Offer, theirs: Offer, beside: Mapping[str, Module]) -> Adapted:
    """A merge of the two changes if that passes, or else a candidate of the model's that does. Raises Rejected."""
    sources, tests = Sides(base.source, ours.source, theirs.source), Sides(base.tests, ours.tests, theirs.tests)
    if any(offer.entry.problem for offer in (base, ours, theirs)) or not all(map(parsed, (*sources, *tests))):
        raise _conflict(ours.name, "one of its versions is not valid Python")
    if (merge := merged_module(sources)) is None:
        raise _conflict(ours.name, "they changed statements outside its functions, classes and constants")
    if merge.conflicts and theirs.tests == base.tests:
        raise _conflict(ours.name, "no test of the parent's shows what its change is for")
    merged = replace(ours, source=merge.source, tests=merged_tests(tests), recordings=_recordings(ours, theirs))
    held = shell.grants.valid(ours.name, code_of(shell, ours.entry).digests)
    grant = obtain(
        shell, ours.name, _code(shell, merged, beside).needs._replace(hosts=(), secrets=(), model=False), held
    )
    trial = _Trial(shell, merged, beside, grant, frozenset(each.signature.name for each in merged.entry.public))
    shell.status(f"Testing a merge of both changes to {ours.name}")
    if not (problems := trial.problems(merge.source)):
        if merge.conflicts:
            shell.notice(f"Your {', '.join(merge.conflicts)} passes the parent's tests too, and is kept as it is.")
        return Adapted(merged)
    try:
        source = _generated(trial, sources, tests.base, problems)
    except ModelUnavailable as error:
        raise ModelUnavailable(f"Both libraries changed {ours.name}, and joining that needs a model. {error}") from None
    except BudgetSpent:
        raise _conflict(ours.name, "the token budget ran out before a candidate passed the tests of both") from None
    return Adapted(replace(merged, source=source), shell.model.name)


class _MergeProposer:
    """Shows the model the three versions of what changed, and the tests of both sides, the new ones first."""

    def __init__(self, sides: Sides, merged: Offer, old_tests: str, problems: Sequence[str]) -> None:
        self._merged, self._problems = merged, problems
        base, ours, theirs = map(definitions, sides)
        self._unchanged = {name for name in base if base[name] == ours.get(name) == theirs.get(name)}
        stored = definitions(old_tests).values()
        tests = sorted(definitions(merged.tests).values(), key=lambda text: text in stored)
        self._told = {side: self._changed_in(source) for side, source in sides._asdict().items()}
        self._told["tests"] = "\n".join(tests)[:_TEST_CHARACTERS]

    def prompts(self, count: int, round: int, failure: Failure | None) -> Sequence[Prompt]:
        attempt = self._changed_in(failure.source) if failure and parsed(failure.source) else ""
        problems = failure.reasons if failure else self._problems
        failures = [problem[:300] for problem in problems[:_FAILURES_SHOWN]]
        messages = render("adapt", **self._told, attempt=attempt, failures=failures)
        tokens = 1500 + len(self._told["ours"] + self._told["theirs"]) // 3
        return [Prompt("adapt", messages, tokens, 0.7, count, 100 * round, opening=FENCE, stop=("\n```",))]

    def source_in(self, reply: str) -> str:
        return mend_imports(splice(self._merged.source, code_in(reply)))

    def _changed_in(self, source: str) -> str:
        return "\n".join(text for name, text in definitions(source).items() if name not in self._unchanged)


def _generated(trial: _Trial, sides: Sides, old_tests: str, problems: Sequence[str]) -> str:
    """The simplest candidate that passes the tests of both."""
    judge = Judge()
    search = Search(trial.shell, _MergeProposer(sides, trial.merged, old_tests, problems), [trial.problems], judge)
    search.run()
    if judge.candidates:
        return min(judge.candidates, key=lambda source: (complexity(source), len(source), source))
    nearest = search.nearest_refusal()
    raise _conflict(
        trial.merged.name, "no candidate passed the tests of both", nearest.reasons if nearest else problems
    )


def _code(shell: Shell, offer: Offer, beside: Mapping[str, Module]) -> Code:
    return code_of(shell, offer.entry, {**beside, offer.name: Module(offer.entry, offer.source)})


def _recordings(ours: Offer, theirs: Offer) -> str:
    if not (ours.recordings and theirs.recordings) or ours.recordings == theirs.recordings:
        return ours.recordings or theirs.recordings
    both = [*load_recordings(ours.recordings.encode()), *load_recordings(theirs.recordings.encode())]
    return dump_recordings(list(dict.fromkeys(both))).decode()


def _conflict(name: str, cause: str, problems: Sequence[str] = ()) -> Rejected:
    listed = "".join(f"\n- {problem}" for problem in problems[:8])
    return Rejected(
        f"Conflict: this library and its parent both changed {name}, and {cause}. Nothing was changed. Keep both with "
        f"--rename {name}=other_{name}, or take the parent's with --replace.{listed}"
    )

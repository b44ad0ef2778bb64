"""A computation: throwaway programs for one request, which are compared on the user's real input."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.header import with_needs
from growshell.data_manager.state.grants import Grant
from growshell.errors import Declined
from growshell.generator.inputs import real_failure_in_outline
from growshell.generator.search import Failure, Judge, Search, Standing
from growshell.generator.spec import one_line
from growshell.generator.witnesses import computes
from growshell.models.interface import Prompt
from growshell.prompts import FENCE
from growshell.runner.access import Code, Module, obtain, program_of
from growshell.runner.blame import fault_in, is_deliberate
from growshell.runner.known_packages import KNOWN, KnownPackage, packages_for
from growshell.runner.replay import hidden_call
from growshell.runner.sandbox.cells import failing_if_it_loses_files
from growshell.runner.sandbox.trials import Trials
from growshell.runner.tables.rows import Rows
from growshell.shell import Shell
from growshell_validators.matrix import REFUSAL, Cell
from growshell_validators.mending import code_in, returning, tidy_candidate
from growshell_validators.poll import Poll, is_empty, poll
from growshell_validators.respelling import dead_comparisons, respelt
from growshell_validators.signature import Signature
from growshell_validators.static import check_module
from growshell_validators.syntax import names_in, parse

ONE_OFF = "one-off"
"""What a throwaway program is called where a capability would be named. No capability can have this name."""
_FIRST_PROGRAMS = 3
_CLEAR = 0.75
_FOUND_NOTHING = "It finds nothing. See whether that is so, or whether names and values are spelt otherwise."


@dataclass(frozen=True)
class Problem:
    request: str
    signature: Signature
    arguments: Mapping[str, object]
    """The real input, typed."""
    looks: Sequence[str]
    """What each parameter stands for."""
    disclosed: bool
    """Whether the model may see the content."""
    background: Sequence[str] = ()
    packages: Sequence[KnownPackage] = ()
    """Those that the model is told of."""
    is_strong: bool = False
    """Whether programs are asked to print what is odd, and to refuse. A small model would print its answer.

    Nor is a small model shown a program that failed, since it would copy it. It is told only why.
    """

    @property
    def rows(self) -> list[Mapping[str, object]]:
        return [row for value in self.arguments.values() if isinstance(value, Rows) for row in value]

    @property
    def importable(self) -> Sequence[KnownPackage]:
        """One approval covers all the well-known packages. It is not asked for where no file calls for any."""
        return KNOWN if self.packages or packages_for(self.request) else ()

    def packages_of(self, source: str) -> tuple[str, ...]:
        """With those for the request's files, which another package may use without saying so."""
        imported = [each for each in self.importable if re.search(rf"\b(import|from) {each.module}\b", source)]
        behind = [] if set(imported) <= set(self.packages) else [*self.packages, *packages_for(self.request)]
        return tuple(dict.fromkeys(each.name for each in (*imported, *behind)))


class Solution(NamedTuple):
    source: str
    poll: Poll


def code_for_one_off(source: str, needs: Needs) -> Code:
    return Code(ONE_OFF, {ONE_OFF: Module(Entry(ONE_OFF, "", needs=needs), source)})


def solve(shell: Shell, problem: Problem) -> Solution:
    """The program whose answer the others share. Raises Declined if there is none."""
    proposer, judge = _Proposer(shell, problem), _Agreement(shell, problem)

    def static_problems(source: str) -> list[str]:
        allowed = [package.module for package in problem.importable]
        most = shell.settings.max_complexity
        return check_module(source, expected=[problem.signature], allowed=allowed, max_complexity=most, generated=True)

    constraints = (static_problems, partial(_unused_input, problem), partial(_made_up_text, problem))
    search = Search(shell, proposer, constraints, judge)
    shell.status("Writing programs for this input")
    search.draft(min(_FIRST_PROGRAMS, shell.tuned_settings.candidates))
    if not judge.standing(0).settled:
        search.run()
    if not judge.is_accepted or judge.poll.winner is None:
        raise Declined(judge.why_not())
    return Solution(judge.candidates[judge.poll.winner], judge.poll)


def _unused_input(problem: Problem, source: str) -> list[str]:
    """A program that ignores its input gives the model's opinion, or reads a path that is not there."""
    names = [parameter.name for parameter in problem.signature.inputs]
    if computes(source) and not names_in(parse(source)).isdisjoint(names):
        return []
    return [f"It must work the answer out from {' and '.join(names)}."]


def _made_up_text(problem: Problem, source: str) -> list[str]:
    """Where the request gives no content for a file, a small model invents some."""
    calls = [node for node in ast.walk(parse(source)) if isinstance(node, ast.Call)]
    writes = [call for call in calls if ast.unparse(call.func).endswith((".write", ".write_text"))]
    match [] if problem.is_strong else writes:
        case [ast.Call(args=[ast.Constant(str(text))])] if text.strip().casefold() not in problem.request.casefold():
            return ["It writes a text that the request does not give."]
    return []


def _catches_errors(source: str) -> bool:
    return any(isinstance(node, ast.ExceptHandler) for node in ast.walk(parse(source)))


class _Proposer:
    def __init__(self, shell: Shell, problem: Problem) -> None:
        self._resources, self._problem = shell.resources, problem
        self._sampled = 0

    def prompts(self, count: int, round: int, failure: Failure | None) -> Sequence[Prompt]:
        repairs = 0 if failure is None else (count + 1) // 2 if self._problem.is_strong else count
        temperature = 0.7 if round else 0.5
        return [self._prompt(count - repairs, temperature, None), self._prompt(repairs, temperature, failure)]

    def _prompt(self, count: int, temperature: float, failure: Failure | None) -> Prompt:
        problem, seed = self._problem, self._sampled
        self._sampled += max(count, 0)
        signature = problem.signature._replace(returns="")
        has_paths = any("Path" in parameter.annotation for parameter in signature.inputs)
        messages = self._resources.render(
            "compute", problem=problem, signature=signature, has_paths=has_paths, failure=failure
        )
        opening = f"{FENCE}def {signature}:\n"
        return Prompt("compute", messages, 2000, temperature, count, seed, opening=opening, stop=("\n```", "\nprint("))

    def source_in(self, reply: str) -> str:
        problem, code = self._problem, code_in(reply)
        code = respelt(code if problem.is_strong else returning(code), problem.rows, with_values=problem.disclosed)
        source = tidy_candidate(code, {problem.signature: one_line(problem.request)}, "A throwaway program.")
        packages = problem.packages_of(source)
        return with_needs(source, Needs(packages=packages)) if packages else source


class _Agreement(Judge):
    def __init__(self, shell: Shell, problem: Problem) -> None:
        super().__init__()
        self._shell, self._problem = shell, problem
        self._cells: list[Cell] = []
        self._refusals: list[Failure] = []
        self.poll = Poll()

    @property
    def is_accepted(self) -> bool:
        # A small model's programs all miss the rows in one way, and then all find nothing.
        is_suspect = self.poll.opposed > 0 or (bool(self._problem.rows) and not self._problem.is_strong)
        is_sure = self.poll.confidence >= self._shell.settings.confidence_threshold
        return is_sure and not (self._found_nothing and (is_suspect or self._may_hide_an_error))

    @property
    def _may_hide_an_error(self) -> bool:
        """Whether some programs crashed, and only those that catch errors did not."""
        survivors = [source for source, cell in zip(self.candidates, self._cells, strict=True) if not cell.crashed]
        return len(survivors) < len(self._cells) and all(map(_catches_errors, survivors))

    @property
    def _found_nothing(self) -> bool:
        return self.poll.winner is not None and is_empty(self._cells[self.poll.winner])

    def take_refusal(self, refusal: Failure) -> None:
        self._refusals.append(refusal)

    def standing(self, rounds: int) -> Standing:
        self._cells += self._run(self.candidates[len(self._cells) :])
        self.poll = poll(self._cells)
        winner = self.poll.winner
        if winner is not None and self._found_nothing and rounds < 2:
            return Standing(False, False, self._mismatch() or Failure(self.candidates[winner], [_FOUND_NOTHING]))
        settled = self.is_accepted and (self.poll.confidence >= _CLEAR or rounds > 1)
        lucky = self.poll._replace(agreed=self.poll.agreed + _FIRST_PROGRAMS, total=self.poll.total + _FIRST_PROGRAMS)
        is_hopeless = rounds > 1 and lucky.confidence < self._shell.settings.confidence_threshold
        return Standing(self.is_accepted, settled or is_hopeless, self._mismatch() or self._crash())

    def why_not(self) -> str:
        """Only its second line can quote the user's content."""
        tried = len(self._cells) + len(self._refusals)
        crashes = [cell.error for cell in self._cells if cell.crashed]
        said = f"Not sure enough, so nothing was done. Of {tried} programs, {len(crashes) + len(self._refusals)} failed"
        agreed = f"{self.poll.agreed} found nothing" if self._found_nothing else f"at most {self.poll.agreed} agreed"
        said += f" and {agreed}. Say more exactly what you want, or use a stronger model."
        reasons = crashes or [" ".join(refusal.reasons) for refusal in self._refusals]
        return said + (f"\nFor example: {' '.join(reasons[0].split())[:600]}" if reasons else "")

    def _run(self, sources: Sequence[str]) -> list[Cell]:
        if not sources:
            return []
        shell, problem = self._shell, self._problem
        code = code_for_one_off("", Needs(packages=problem.packages_of("\n".join(sources))))
        program = program_of(shell, code, obtain(shell, "this request", code.needs, Grant()))
        settings = replace(shell.settings, test_timeout_seconds=shell.settings.timeout_seconds)
        with Trials(shell.home, settings, program, shell.front.cancel) as run:
            rows = run(sources, [hidden_call(problem.signature, problem.arguments, {})])
        return [Cell(True, (REFUSAL,)) if self._refuses(cell) else failing_if_it_loses_files(cell) for (cell,) in rows]

    def _refuses(self, cell: Cell) -> bool:
        """Programs may agree that the request cannot be carried out. The winner's error then says why."""
        return self._problem.is_strong and cell.crashed and is_deliberate(fault_in(cell))

    def _mismatch(self) -> Failure | None:
        """The latest program that gave nothing, having looked for a value that is not there."""
        for source, cell in reversed(list(zip(self.candidates, self._cells, strict=True))):
            may_tell = self._problem.disclosed and (cell.crashed or is_empty(cell))
            if may_tell and (reasons := dead_comparisons(source, self._problem.rows)):
                return Failure(source, reasons)
        return None

    def _crash(self) -> Failure | None:
        """The latest, where crashes are what keeps the programs from agreeing."""
        crashed = [place for place, cell in enumerate(self._cells) if cell.crashed]
        if len(crashed) <= self.poll.agreed // 2:
            return None
        cell = self._cells[crashed[-1]]
        reason = f"It fails: {cell.error[:800]}" if self._problem.disclosed else real_failure_in_outline(cell)
        return Failure(self.candidates[crashed[-1]], [reason])

"""compute: answer a question about particular files, or change them once, with throwaway programs that agree."""

import os
import re
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from growshell.data_manager.state.computations import Computation, computation_for, object_to
from growshell.disclosure import may_disclose
from growshell.errors import BadInput
from growshell.generator.computation import Problem, solve
from growshell.generator.inputs import describe_value
from growshell.leader.actions.action import Action
from growshell.leader.actions.arguments import filled, references_in
from growshell.leader.context import Context, Mistake
from growshell.leader.one_off import digest_of_inputs, run_computation
from growshell.leader.progress import Json
from growshell.leader.trust.paths import meant_paths
from growshell.leader.trust.picks import what_it_refers_to
from growshell.outcome import Outcome
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.consent import is_named, written_in
from growshell.runner.arguments.conversion import convert
from growshell.runner.call import typed_arguments
from growshell.runner.known_packages import known_among, packages_for
from growshell.runner.looking.paths import is_closed
from growshell.runner.tables.doubts import Unsettled
from growshell.runner.tables.rows import Rows
from growshell_validators.signature import Parameter, Signature

MOST_INPUTS = 8
_ROWS = "list[dict]"


class Compute(Action):
    action: Literal["compute"]
    tables: list[str] = Field(default_factory=list, max_length=MOST_INPUTS)
    """Files to be read as rows."""
    paths: list[str] = Field(default_factory=list, max_length=MOST_INPUTS)
    results: list[str] = Field(default_factory=list, max_length=MOST_INPUTS)
    details: str = ""
    packages: list[str] = Field(default_factory=list)
    corrects: bool = False
    """Whether the request says that the last computed answer was wrong."""
    standalone: bool = False
    id: str = ""

    small_form: ClassVar = ("action", "tables", "paths")

    @property
    def title(self) -> str:
        return f"work on {', '.join([*self.tables, *self.paths, *self.results]) or 'the input'}"

    def carry_out(self, context: Context) -> Outcome:
        shell, text = context.shell, context.request.text
        inputs = self._inputs(context)
        signature = Signature("answer", tuple(inputs), "object")
        written = {parameter.name: value for parameter, value in inputs.items()}
        given = filled(context, written)
        arguments = typed_arguments(shell, signature._replace(name="the program"), given, context.words)
        if self.corrects and context.request.turns:
            object_to(shell.home, context.request.turns[-1].request, text)
        stands_alone = self._stands_alone(context, written)
        context.progress.end_doubt()
        solution = solve(shell, self._problem(context, signature, written, arguments))
        computation = Computation(
            request=text,
            source=solution.source,
            arguments=written,
            columns={name: list(rows[0]) for name, rows in arguments.items() if isinstance(rows, Rows) and rows},
            folder=os.getcwd(),
            confidence=round(solution.poll.confidence, 3),
            agreed=solution.poll.agreed,
            model=shell.model.name,
            shows_result=solution.poll.result_agreed,
            inputs=digest_of_inputs(shell, arguments) if stands_alone else "",
            job="" if stands_alone else self.details,
        )
        return run_computation(shell, computation, given)

    def _inputs(self, context: Context) -> dict[Parameter, Any]:
        tables, paths = self.tables, self.paths
        if not context.profile.trusted:
            tables, paths = _really_named(context, tables), _really_named(context, paths)
            paths += [name for name in meant_paths(context, context.request.text) if name not in tables + paths]
        kinds: list[tuple[str, str, Any]] = []
        for name in dict.fromkeys(tables):
            kinds.append(("rows", _ROWS, name) if _is_table(context, name) else _path_input(context, name))
        kinds += [_path_input(context, name) for name in dict.fromkeys(paths)]
        for name in self.results:
            kinds.append(("result", type(context.result(name)).__name__, {"$ref": name}))
        if not kinds:
            raise Mistake("compute needs files or a result to work on. For any other job, build a function")
        bases = [base for base, _, _ in kinds]
        inputs = {}
        for place, (base, annotation, value) in enumerate(kinds, 1):
            number = bases[:place].count(base) if bases.count(base) > 1 else ""
            inputs[Parameter(f"{base}{number}", annotation, None)] = value
        return inputs

    def _problem(self, context: Context, signature: Signature, written: Json, arguments: Json) -> Problem:
        shell, text = context.shell, context.request.text
        characters = context.profile.characters // len(arguments)
        seen = {name: describe_value(shell, value, text, characters) for name, value in arguments.items()}
        labels = {name: "an earlier result" if references_in(value) else value for name, value in written.items()}
        content = "\n".join(f"{labels[name]}:\n{each.content}" for name, each in seen.items() if each.content)
        disclosed = not content or may_disclose(shell, f"a look at {', '.join(labels.values())}", content)
        looks = [f"`{name}` is {labels[name]}: {each if disclosed else each.shape}" for name, each in seen.items()]
        background = what_it_refers_to(context, written, self._stands_alone(context, written))
        if context.progress.queue or any(step.outcome for step in context.progress.steps):
            background.append("This is one step of the request. Do that step alone.")
        earlier = computation_for(shell.home, text)
        if earlier and earlier.objection and earlier.inputs == digest_of_inputs(shell, arguments):
            background.append(f"Of an earlier answer to this, the user said: {earlier.objection}")
        if self.details:
            background.append(f"What is wanted, exactly: {self.details}")
        opened = [name for name, value in arguments.items() if isinstance(value, Path)]
        kinds_of_file = " ".join(f"{labels[name]} {seen[name].shape}" for name in opened)
        packages = list(dict.fromkeys([*known_among(self.packages), *packages_for(kinds_of_file)]))
        return Problem(text, signature, arguments, looks, disclosed, background, packages, context.profile.detailed)

    def _stands_alone(self, context: Context, written: Json) -> bool:
        progress = context.progress
        is_whole = not (progress.queue or progress.answers or any(step.outcome for step in progress.steps))
        is_spelt_out = all(
            isinstance(value, str) and written_in(value, context.request.text) for value in written.values()
        )
        return is_whole and (self.standalone if context.profile.trusted else is_spelt_out) and not self.results


def _really_named(context: Context, names: list[str]) -> list[str]:
    """A small model also lists patterns, and paths of its own making."""
    named = [name for name in names if name == "-" or name == "." or is_named(name, context.words)]
    return [name for name in named if not re.search(r"[*?]", name)]


def _is_table(context: Context, name: str) -> bool:
    """A file that the reader refuses is handed over as it is."""
    if name == "-":
        return True
    try:
        convert(parse_type(_ROWS), name, context.shell.home)
    except BadInput as error:
        return isinstance(error, Unsettled)
    return True


def _path_input(context: Context, name: str) -> tuple[str, str, str]:
    path = Path(os.path.expanduser(name))
    if name == "-":
        return "text", "str", name
    if is_closed(context.shell, path):
        raise Mistake(f"{name} is never opened")
    if os.path.lexists(path):
        return "folder" if path.is_dir() else "file", "Path", name
    return ("files", "list[Path]", name) if re.search(r"[*?]", name) else ("new_path", "Path", name)

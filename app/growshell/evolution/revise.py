"""From a wish to the next version of the same capability."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import Field

from growshell.data_manager.index.entries import Entry, Function, Needs
from growshell.data_manager.search.words import stems
from growshell.data_manager.state.inbox import hold
from growshell.errors import BadInput, Declined
from growshell.evolution.apps import with_new_functions_shown, with_screen_fitted
from growshell.evolution.build import revision_summary
from growshell.evolution.next_version import changeable, next_version, present_version, task_to_change
from growshell.evolution.rename import rename
from growshell.evolution.tasks.package import inputs_for
from growshell.evolution.tasks.queue import BUILD, start_task
from growshell.front import Unanswered
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.generator.app_plan import ScreenForm, SentenceForm, check_parts
from growshell.generator.json_reply import Form, json_reply
from growshell.generator.spec import MOST_FUNCTIONS, FunctionForm, FunctionSpec, needs_of, one_line
from growshell.models.interface import Prompt
from growshell.outcome import Outcome
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import missing
from growshell.runner.data import read_data
from growshell.runner.record import LONGEST_REQUEST, recorded
from growshell.runner.replay import hidden_call, recent_calls
from growshell.screens.declaration import Screen, with_screen
from growshell.screens.plain import screen_of
from growshell.screens.sentences import MOST_SENTENCES, Sentence, sentences_in, with_sentences
from growshell.shell import Shell
from growshell_validators.assertions import examples_in
from growshell_validators.matrix import Origin, Test
from growshell_validators.signature import Parameter, Signature

_LONGEST_SOURCE_SHOWN = 20_000
_LONGEST_DESCRIPTION = 400


class _RenameForm(Form):
    old: str
    new: str


class _PlanForm(Form):
    changes: list[FunctionForm] = Field(default_factory=list, max_length=MOST_FUNCTIONS)
    rename: _RenameForm | None = None
    records: str = ""
    screen: ScreenForm | None = None
    sentences: list[SentenceForm] | None = Field(None, max_length=MOST_SENTENCES)
    hosts: list[str] = Field(default_factory=list)
    secrets: list[str] = Field(default_factory=list)
    packages: list[str] = Field(default_factory=list)
    programs: list[str] = Field(default_factory=list)


class _Plan(NamedTuple):
    functions: Sequence[FunctionSpec]
    needs: Needs
    records: str
    screen: Screen | None
    sentences: Sequence[Sentence] | None
    """For these two, None leaves them as they are."""


def revise_or_hold(shell: Shell, name: str, wish: str) -> Outcome:
    """A revision that stands alone. If it meets a question that nobody answers, it is kept to be made again."""

    def work() -> Outcome:
        try:
            return revise(shell, name, wish)
        except Unanswered as stop:
            kept = {"revise": [name, wish], "answers": dict(shell.answers)}
            raise hold(shell.home, "request", stop.question, kept).stop() from None

    return recorded(shell, f"/revise {name} {wish}", work)


def revise(shell: Shell, name: str, wish: str) -> Outcome:
    if not 0 < len(wish.strip()) <= LONGEST_REQUEST:
        raise BadInput(f"Say what should change, in at most {LONGEST_REQUEST:,} characters.")
    entry = changeable(shell, name)
    if entry.is_package:
        return start_task(shell, BUILD, entry.name, inputs_for(shell, entry.name, wish))
    shell.status(f"Working out what changes in {entry.name}")
    plan = _plan(shell, entry, wish)
    if isinstance(plan, _RenameForm):
        name = rename(shell, entry.name, plan.old, plan.new)
        return Outcome("revised", name, result=f"Renamed {plan.old} to {plan.new}.")
    if plan.functions:
        proposal = _with_new_code(shell, entry, plan, wish)
    else:
        proposal = Proposal((present_version(shell, entry),), f"Revise the screen of {entry.name}", wish)
    (version,) = proposal.versions
    if plan.sentences is not None:
        version = replace(version, source=with_sentences(version.source, plan.sentences))
    if plan.screen:
        version = with_screen_fitted(shell, version, plan.screen, sentences_in(version.source))
    else:
        version = with_new_functions_shown(shell, version)
    if version.source == shell.source(entry) and not plan.functions:
        raise Declined(f"The model found nothing to change, so {entry.name} is as it was. Say it in other words.")
    submit(shell, replace(proposal, versions=(version,)))
    result = f"Revised {entry.name}. To see the change: growshell diff {entry.name}"
    return Outcome("revised", entry.name, result=result, confidence=version.evidence.confidence)


def _with_new_code(shell: Shell, entry: Entry, plan: _Plan, wish: str) -> Proposal:
    functions = plan.functions
    said = re.sub(r"\bassert\s.*", "", wish, flags=re.DOTALL).strip()
    told = [f"Change it as the user wishes: {said}. It must do all else as it does now."] if said else []
    told += [f"Its records from now on: {plan.records}"] if plan.records else []
    task = task_to_change(shell, entry, functions, told, request=wish, needs=plan.needs)
    examples = [test for test in examples_in(wish) if any(f"{each.name}(" in test.source for each in functions)]
    probes = [test for function in functions for test in _last_call(shell, entry, function.signature)]
    version, cautions, shown, _ = next_version(shell, entry, replace(task, examples=tuple(examples)), probes)
    if not shown:
        cautions += ("No test shows that it behaves differently. An example in the wish would settle that.",)
    expectation = " ".join(function.description for function in functions)
    return Proposal((version,), revision_summary(task.spec), wish, expectation=expectation, cautions=cautions)


def compatible(old: Signature, wanted: Signature) -> Signature:
    """`wanted`, made to take every call that `old` takes, so that phrasings, scripts and importers go on working."""
    asked = {parameter.name: parameter for parameter in wanted.parameters}
    for parameter in old.inputs:
        if parameter.name not in asked:
            raise BadInput(
                f'keep the parameter {parameter.name}: to rename it give "rename", and only a hand edit can remove it'
            )
    kept = [_widened(parameter, asked.pop(parameter.name, parameter)) for parameter in old.parameters]
    added = [parameter for parameter in asked.values() if not parameter.is_data]
    added = [parameter._replace(default="None") if parameter.is_model else parameter for parameter in added]
    for parameter in added:
        if parameter.default is None:
            raise BadInput(f"give the new parameter {parameter.name} a default")
    if kept != sorted(kept, key=lambda parameter: parameter.default is not None):
        kept = list(old.parameters)
    return Signature(old.name, (*kept, *added), wanted.returns)


def _widened(old: Parameter, new: Parameter) -> Parameter:
    if old.fixture or new.fixture:
        return old
    before, after = parse_type(old.annotation), parse_type(new.annotation)
    takes_more = (before.kind, after.kind) in (("int", "float"), ("literal", "literal"), ("literal", "str"))
    takes_none = before.kind == after.kind and after.optional
    annotation = new.annotation if takes_more or takes_none else old.annotation
    return Parameter(old.name, annotation, new.default or old.default)


def _plan(shell: Shell, entry: Entry, wish: str) -> _Plan | _RenameForm:
    def read(reply: dict[str, Any]) -> _Plan | _RenameForm:
        form = _PlanForm.model_validate(reply)
        # A small model fills in whatever is offered.
        if form.rename and form.rename.new.replace("_", " ").lower() in wish.replace("_", " ").lower():
            return form.rename
        if not (form.changes or form.screen or form.sentences is not None):
            raise BadInput('"changes" must list the functions that change')
        functions = {each.name: each for each in (_fitted(entry, change.parsed()) for change in form.changes)}
        screen = form.screen.parsed() if form.screen else None
        sentences = None if form.sentences is None else [sentence.parsed() for sentence in form.sentences]
        signatures = [each.signature for each in functions.values()] + [each.signature for each in entry.public]
        check_parts([*(screen.panels + screen.actions if screen else ()), *(sentences or ())], signatures)
        needs = needs_of(form.packages, form.hosts, form.secrets, form.programs)
        return _Plan(list(functions.values()), needs, one_line(form.records), screen, sentences)

    source = shell.source(entry)
    screen = screen_of(entry, source, list(read_data(shell.home, entry.name)))
    source = with_screen(source, screen) if screen else source
    if len(source) > _LONGEST_SOURCE_SHOWN:
        source = source[: source.find("# ///\n") + 6] if screen else ""
        source += "".join(f"def {each.signature}:  # {each.description[:200]}\n" for each in entry.public)
    schema = _PlanForm.model_json_schema()
    for key in () if screen else ("records", "screen", "sentences"):
        del schema["properties"][key]
    messages = shell.resources.render("revise", source=source, wish=wish, has_screen=bool(screen))
    return json_reply(shell, Prompt("revise", messages, 4000 if screen else 2000, schema=schema), read)


def _fitted(entry: Entry, wanted: FunctionSpec) -> FunctionSpec:
    old = _function_meant(entry, wanted.name)
    if old is None:
        if wanted.name.startswith(("_", "test")):
            raise BadInput(f"{wanted.name} is no name for a public function")
        return wanted
    description = _still_saying_the_job(old.description or entry.description, wanted.description)
    return replace(wanted, signature=compatible(old.signature, wanted.signature), description=description)


def _function_meant(entry: Entry, name: str) -> Function | None:
    """None for a new one. A module of one plain function gets no second: that would be a twin under the same roof."""
    for function in entry.public:
        if function.signature.name == name:
            return function
    alone = len(entry.public) == 1 and not entry.public[0].signature.keeps_data
    return entry.public[0] if alone else None


def _still_saying_the_job(old: str, new: str) -> str:
    """A model may describe its change in place of the job. Search and the Leader go by what the job is."""
    old = old.partition("\n")[0]
    words = set(stems(old))
    if 2 * len(words & set(stems(new))) >= len(words):
        return new
    return f"{old[:_LONGEST_DESCRIPTION]} {new}"


def _last_call(shell: Shell, entry: Entry, signature: Signature) -> list[Test]:
    """It is likely what prompted the wish, and so shows the difference."""
    data = read_data(shell.home, entry.name)
    calls = [hidden_call(signature, each, data) for each in recent_calls(shell, entry.name, signature, 1, failed=True)]
    if signature.keeps_data and not calls and not missing(signature, {}):  # a panel, which no ledger records
        calls = [hidden_call(signature, {}, data)]
    return [replace(call, origin=Origin.DERIVED) for call in calls]

"""From a sentence to the plan of a whole application: its records, functions, screen and sentences."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field

from growshell.errors import BadInput
from growshell.generator.json_reply import Form, json_reply
from growshell.generator.spec import MOST_FUNCTIONS, FunctionForm, Spec, needs_of, one_line
from growshell.models.interface import Prompt
from growshell.screens.checks import Part, problem_of
from growshell.screens.declaration import Screen, screen_from
from growshell.screens.sentences import MOST_SENTENCES, Sentence
from growshell.shell import Shell
from growshell_validators.matrix import ResultKind
from growshell_validators.signature import Signature

Json = dict[str, Any]


class _PanelForm(Form):
    show: str = ""
    kind: Literal["", "table", "checklist", "figures", "progress", "bars", "line", "calendar", "markdown"] = Field(
        "", alias="as"
    )
    title: str = ""
    arguments: Json = Field(default_factory=dict)
    label: str = ""
    value: str = ""
    total: str = ""
    records: str = ""


class _ActionForm(Form):
    key: str
    call: str
    title: str = ""
    from_row: dict[str, str] = Field(default_factory=dict)
    panel: str = ""
    choices: dict[str, str] = Field(default_factory=dict)
    arguments: Json = Field(default_factory=dict)


class ScreenForm(Form):
    title: str = ""
    panels: list[_PanelForm] = Field(min_length=1)
    actions: list[_ActionForm] = Field(default_factory=list)
    money: list[str] = Field(default_factory=list)

    def parsed(self) -> Screen:
        return screen_from(self.model_dump(by_alias=True))


class SentenceForm(Form):
    say: str
    call: str
    arguments: Json = Field(default_factory=dict)

    def parsed(self) -> Sentence:
        return Sentence(one_line(self.say), self.call, self.arguments)


class FirstCall(Form):
    function: str
    arguments: Json


class _PlanForm(Form):
    description: str
    records: str
    functions: list[FunctionForm] = Field(min_length=2, max_length=MOST_FUNCTIONS)
    screen: ScreenForm
    sentences: list[SentenceForm] = Field(max_length=MOST_SENTENCES)
    clock: bool = False
    first: FirstCall | None = None
    hosts: list[str] = Field(default_factory=list)
    secrets: list[str] = Field(default_factory=list)
    packages: list[str] = Field(default_factory=list)
    programs: list[str] = Field(default_factory=list)


class AppPlan(NamedTuple):
    spec: Spec
    screen: Screen
    sentences: Sequence[Sentence]
    first: FirstCall | None
    """What the request asks to have done, besides the building."""


def plan_app(shell: Shell, name: str, topic: str, request: str, background: Sequence[str], detailed: bool) -> AppPlan:
    """A `detailed` model is told of each part that fits no function. A small one would not mend it."""

    def read(reply: Json) -> AppPlan:
        form = _PlanForm.model_validate(reply)
        functions = {each.name: each for each in (function.parsed_as_new() for function in form.functions)}
        kind = ResultKind.CLOCK if form.clock else ResultKind.EXACT
        texts = one_line(form.description), one_line(form.records)
        spec = Spec(
            name,
            topic,
            tuple(functions.values()),
            *texts,
            kind,
            needs_of(form.packages, form.hosts, form.secrets, form.programs),
        )
        if not spec.keeps_data:
            raise BadInput("the functions need the parameter `db: TinyDB`")
        screen, sentences = form.screen.parsed(), [sentence.parsed() for sentence in form.sentences]
        if detailed:
            check_parts([*screen.panels, *screen.actions, *sentences], spec.signatures)
        if form.first and form.first.function not in functions:
            raise BadInput(f"`first` calls {form.first.function}, which is not among the functions")
        return AppPlan(spec, screen, sentences, form.first)

    messages = shell.resources.render("app", detailed=detailed, background=background, request=request)
    schema = _PlanForm.model_json_schema()
    if not detailed:
        schema["properties"] = {key: schema["properties"][key] for key in schema["required"]}
    return json_reply(shell, Prompt("app", messages, 6000 if detailed else 1500, schema=schema), read)


def check_parts(parts: Sequence[Part], signatures: Sequence[Signature]) -> None:
    if problems := [problem for part in parts if (problem := problem_of(part, signatures))]:
        raise BadInput("; ".join(problems))

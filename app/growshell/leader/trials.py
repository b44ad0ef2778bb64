"""One case, served with a variant's resources and marked. The model never sees what is expected."""

import json
import tempfile
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from growshell.data_manager.state.cases import Case
from growshell.data_manager.state.facts import facts
from growshell.data_manager.state.variants import Mark, Trial
from growshell.errors import BadInput, BudgetSpent, Cancelled, GrowshellError, ModelUnavailable, SandboxUnavailable
from growshell.front import Quiet, ReadOnly, Unanswered
from growshell.generator.json_reply import Misunderstood
from growshell.generator.profiles.profile import profile_of
from growshell.home import Home, open_home
from growshell.leader.actions.build import BuildModule
from growshell.leader.actions.call import CallFunction
from growshell.leader.brief import function_in_words, today_in_words
from growshell.leader.checkpoints import ReplyLog
from growshell.leader.context import Context, Mistake
from growshell.leader.decide import action_of, decide, list_functions
from growshell.leader.graph import lead
from growshell.leader.request import Request
from growshell.leader.trust.picks import is_trusted
from growshell.models.calls import estimated_tokens
from growshell.models.interface import Model, Prompt, Reply
from growshell.outcome import Outcome
from growshell.resources.active import Resources
from growshell.resources.catalog import SEARCH, SHORTLIST, WORKFLOW, kind_of
from growshell.runner.call import find_function
from growshell.runner.functions import StoredFunction
from growshell.runner.record import failure
from growshell.runner.values import plain
from growshell.settings import FIELDS
from growshell.shell import Shell
from growshell_validators.answers import same_answer

_NO_FAULT_OF_THE_VARIANT = (BudgetSpent, Cancelled, ModelUnavailable, SandboxUnavailable)
_LONGEST = 500
_TEMPLATE_MARKS = ("{{", "{%", "{#")


class _Watched(ReplyLog):
    """Keeps every reply of one trial. A prompt that another variant has sent already is not sent again."""

    def __init__(self, model: Model, shared: dict[str, Any]) -> None:
        super().__init__(model, shared)
        self.seen: list[Reply] = []

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        for reply in super().replies(prompts):
            self.seen.append(reply)
            yield reply

    @property
    def tokens(self) -> int:
        prompts = {id(reply.prompt): reply.prompt for reply in self.seen}.values()
        return sum(map(estimated_tokens, prompts)) + sum(len(reply.text) // 3 for reply in self.seen)

    @property
    def used(self) -> list[str]:
        names = [name for reply in self.seen for name in (reply.prompt.purpose, reply.prompt.role) if kind_of(name)]
        return list(dict.fromkeys([*names, *((SEARCH, WORKFLOW) if "candidate" in names else ())]))

    def last(self, purpose: str) -> str:
        return next((reply.text[:_LONGEST] for reply in reversed(self.seen) if reply.prompt.purpose == purpose), "")


class Examiner:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._profile = shell, profile_of(shell)
        self._replies: dict[str, Any] = {}

    def attempt(self, resources: Resources, case: Case) -> Trial:
        model = _Watched(self._shell.model, self._replies)
        request = Request(case.request, facts=tuple(facts(self._shell.home)))
        if case.kind == "call":
            shell = self._shell_in(self._shell.home, resources, model)
            shell.front, shell.index, shell.search = Quiet(shell.front), self._shell.index, self._shell.search
            trial = _routed(Context(shell, request, self._profile), case, model)
        else:
            with tempfile.TemporaryDirectory(prefix="growshell-") as folder:
                trial = self._served(self._shell_in(open_home(folder), resources, model), request, case, model)
        for name, problem in resources.unusable.items():  # the shipped one stood in, and earns the variant nothing
            trial = Trial("missed", f"{name} could not be used", f"Request: {case.request[:_LONGEST]}\n{problem}")
        return trial._replace(used=trial.used or model.used, tokens=model.tokens)

    def _shell_in(self, home: Home, resources: Resources, model: Model) -> Shell:
        front = ReadOnly()
        front.cancel = self._shell.front.cancel
        shell = Shell(home, front, self._shell.settings)
        shell.resources, shell.model, shell.meter = resources, model, self._shell.meter
        shell.answers = dict(self._shell.answers)
        return shell

    def _served(self, shell: Shell, request: Request, case: Case, model: _Watched) -> Trial:
        """The whole way, in an empty home that has no grants and nobody to give any."""
        try:
            outcome = lead(shell, request, profile=self._profile)
        except GrowshellError as error:
            outcome = failure(error)
        if isinstance(outcome.error, _NO_FAULT_OF_THE_VARIANT):
            raise outcome.error
        mark, cause = _marked(outcome, case)
        lines = [
            f"Request: {case.request[:_LONGEST]}",
            f"The model decided: {model.last('decide')}",
            *(f"It wrote: {code}" for code in [model.last("candidate") or model.last("compute")] if code),
            f"It ended: {str(outcome.error)[:_LONGEST]}" if outcome.error else f"It gave: {outcome.result!r:.200}",
            f"Right: {case.expected!r:.200}",
        ]
        return Trial(mark, cause, "\n".join(lines))


def _marked(outcome: Outcome, case: Case) -> tuple[Mark, str]:
    if outcome.error:
        return "missed", "it was declined" if outcome.route == "declined" else "it stopped with a question or an error"
    if outcome.route == "answered":
        return "missed", "the model answered in its own words"
    return ("right", "") if same_answer(case.expected, plain(outcome.result)) else ("wrong", "the result was wrong")


def _routed(context: Context, case: Case, model: _Watched) -> Trial:
    """Only the model's first decision is taken, and nothing is run."""
    list_functions(context)
    picked, arguments = _pick(context)
    try:
        right = StoredFunction(*find_function(context.shell, case.function)) if case.function else None
    except BadInput:
        return Trial("missed", "the function has left the library", f"Request: {case.request[:_LONGEST]}")
    cause = _fault_in_call(case, right, picked, arguments)
    mark: Mark = "right" if not cause else "wrong" if picked and _would_run(context, picked, arguments) else "missed"
    if cause and right and right.name not in [each.name for each in context.listed]:
        size = context.shell.index.count()
        trace = f"Request: {case.request[:_LONGEST]}\nIt needs {right.name}, which the model was not shown. "
        trace += f"The library has {size} capabilities"
        can_list_all = size <= FIELDS["least_listed"].metadata["most"]
        trace += f", so all are shown only if least_listed is {size}." if can_list_all else "."
        return Trial(mark, "the right function was not listed", trace, used=[SHORTLIST])
    wanted = _as_json({"function": case.function, "arguments": case.arguments or {}}) if right else "no call"
    made = _as_json({"function": picked.name, "arguments": arguments}) if picked else model.last("decide")[:200]
    trace = f"Request: {case.request[:_LONGEST]}\nThe model: {made[:_LONGEST]}\nRight: {wanted[:_LONGEST]}"
    return Trial(mark, cause, trace, example=_example(case, right) if right else ())


def _pick(context: Context) -> tuple[StoredFunction | None, Mapping[str, Any]]:
    try:
        action = action_of(decide(context)[0])
        call = action.as_pick(context) if isinstance(action, BuildModule) else action
        return (call.stored(context), call.arguments) if isinstance(call, CallFunction) else (None, {})
    except (Misunderstood, Mistake):
        return None, {}


def _fault_in_call(
    case: Case, right: StoredFunction | None, picked: StoredFunction | None, given: Mapping[str, Any]
) -> str:
    """Empty if there is none."""
    if right is None:
        return "a function was called, and none should be" if picked else ""
    if not picked or picked.name != right.name:
        return "another function was called" if picked else "no function was called"
    if case.arguments is None or same_answer(_stated(right, case.arguments), _stated(right, given), close=0):
        return ""
    return "the arguments were wrong"


def _would_run(context: Context, picked: StoredFunction, arguments: Mapping[str, Any]) -> bool:
    """A pick that growshell would doubt, or ask about, gives the user no wrong answer."""
    try:
        return is_trusted(context, picked, dict(arguments), standalone=True, schedule="")
    except Unanswered:
        return False


def _stated(stored: StoredFunction, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that only repeat a default, and with texts in one case."""
    defaults = {parameter.name: parameter.default for parameter in stored.signature.inputs}
    return {
        name: value.strip().casefold() if isinstance(value, str) else value
        for name, value in arguments.items()
        if value is not None and repr(value) != (defaults.get(name) or "").replace('"', "'")
    }


def _example(case: Case, right: StoredFunction) -> Sequence[str]:
    """Empty if the right call is not wholly known, or could not stand in a template."""
    if case.arguments is None and right.signature.inputs:
        return ()
    lines = [today_in_words(), f"Function: {function_in_words(right)}", f"Request: {case.request}"]
    asked = "\n".join(" ".join(line.split()) for line in lines)
    call = {"action": "call", "function": right.name, "arguments": case.arguments or {}, "standalone": True}
    reply = _as_json({"actions": [call]})
    is_plain = len(asked + reply) < 3 * _LONGEST and not any(mark in asked + reply for mark in _TEMPLATE_MARKS)
    return (asked, reply) if is_plain else ()


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

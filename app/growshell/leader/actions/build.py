"""build: have a module written for a spec, unless a stored function proves to do the job, and call it."""

from dataclasses import replace
from typing import Literal

from pydantic import Field, field_validator

from growshell.errors import BadInput
from growshell.evolution.apps import with_new_functions_shown
from growshell.evolution.build import proposal_for, run_best, task_for
from growshell.evolution.harness.new_role import add_role_if_due
from growshell.gate.proposal import base_of
from growshell.gate.submit import submit
from growshell.generator.attempt import Attempt, Unsure
from growshell.generator.build import Build
from growshell.generator.equivalence import Match
from growshell.generator.spec import MOST_FUNCTIONS, FunctionForm, Spec, needs_of, one_line, parameter_name
from growshell.generator.task import RealCall, Task
from growshell.leader.actions.action import Action, PutOff
from growshell.leader.actions.arguments import check_types, checked, filled, references_in
from growshell.leader.actions.call import CallFunction
from growshell.leader.actions.compute import Compute
from growshell.leader.actions.run import Run, check_schedule
from growshell.leader.context import Context, Mistake
from growshell.leader.examples import Example, stated_examples, written_examples
from growshell.leader.placing import placed
from growshell.leader.progress import Json
from growshell.leader.trust.picks import what_it_refers_to
from growshell.leader.trust.proof import made_for_other_columns, overlooked, reuse_or_build
from growshell.leader.trust.specs import (
    files_of,
    files_passed_over,
    hosts_left_out,
    is_testable,
    may_have_copied,
    may_lack_its_call,
    perhaps_needless,
    typed_like_the_pick,
)
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import missing
from growshell.runner.call import typed_arguments
from growshell.runner.services.web.hosts import hosts_in
from growshell_validators.answers import confidence_in
from growshell_validators.assertions import inputs_of
from growshell_validators.matrix import ResultKind


class BuildModule(Action):
    action: Literal["build"]
    functions: list[FunctionForm] = Field(min_length=1, max_length=MOST_FUNCTIONS)
    arguments: Json | None = None
    """For the first function. With none, nothing is called."""
    standalone: bool = False
    topic: str = "general"
    result: Literal["exact", "clock", "random", "open"] = "exact"
    module: str = ""
    description: str = ""
    records: str = ""
    uses: list[str] = Field(default_factory=list)
    hosts: list[str] = Field(default_factory=list)
    secrets: list[str] = Field(default_factory=list)
    packages: list[str] = Field(default_factory=list)
    programs: list[str] = Field(default_factory=list)
    examples: list[Example] = Field(default_factory=list)
    sample: bool = False
    facts: list[int] = Field(default_factory=list)
    schedule: str = ""
    id: str = ""

    @field_validator("arguments")
    @classmethod
    def _under_parameter_names(cls, arguments: Json | None) -> Json | None:
        return arguments and {parameter_name(name): value for name, value in arguments.items()}

    @property
    def title(self) -> str:
        return f"build {self.functions[0].signature.partition('(')[0]}"

    def carry_out(self, context: Context) -> Outcome | PutOff | None:
        progress = context.progress
        if pick := self.as_pick(context):
            return pick.carry_out(context)
        if files := ", ".join(files_passed_over(context, self.arguments)):
            progress.blind = progress.alone = True
            raise Mistake(f"the request is about {files}, so state a function that takes that as an argument")
        spec = placed(context, self._spec(context), self.module)
        if others := overlooked(context, spec):
            progress.found += others
            return PutOff("More functions are listed now. Call one if it does the job, or else build as you meant to.")
        once = self._as_computation(context, spec)
        if once and not is_testable(spec, once.tables, once.paths):
            return once.carry_out(context)
        if not self.examples and (needless := ", ".join(perhaps_needless(context, spec, self.arguments or {}))):
            return PutOff(f"The request gives no {needless}. Leave that out of the signature, unless the job needs it.")
        if not self.examples and may_lack_its_call(context, spec, self.arguments):
            return PutOff('State it again with the values of the request as its "arguments", if it is to run on them.')
        spec = typed_like_the_pick(context, spec, self.arguments or {})
        try:
            arguments = self._arguments(context, spec)
        except Mistake:
            if not may_have_copied(context, self.standalone):
                raise
            progress.blind = progress.alone = True
            return PutOff()
        return self._build(context, spec, arguments)

    def _build(self, context: Context, spec: Spec, arguments: Json | None) -> Outcome | PutOff | None:
        shell, progress = context.shell, context.progress
        if spec.keeps_data or spec.needs.hosts:
            context.confirm_after_content(f"build and call {spec.main.signature}")
        task, base = self._task(context, spec, arguments), base_of(shell, spec.name)
        if arguments and task.call and (stored := made_for_other_columns(context, spec, task.call.arguments)):
            self._then_run(context, stored.name, arguments, "reused", self.standalone)
            return None
        with Build(shell, task) as build:
            found = reuse_or_build(context, build, arguments)
            standalone = self.standalone and self._borne_out(context, build, found)
            if isinstance(found, Match):
                assert arguments is not None
                self._then_run(context, found.stored.name, found.arguments(arguments), "reused", standalone)
                return None
            if not found.accepted and (once := self._as_computation(context, spec)):
                return once.carry_out(context)
            if not found.accepted:
                return _answer_alone(context, found) if found.has_agreed_answer else self._try_again(context, found)
            proposal = proposal_for(shell, found, build.matrix, base)
        proposal = replace(proposal, versions=(with_new_functions_shown(shell, *proposal.versions),))
        progress.built.append(spec.name)
        progress.end_doubt()
        if arguments is not None:
            # Queued first, so that the call is made also if the proposal has to wait for the user.
            self._then_run(context, f"{spec.name}.{spec.main.name}", arguments, "built", standalone)
        submit(shell, proposal)
        add_role_if_due(shell)
        if arguments is not None:
            return None
        calls = "; ".join(map(str, spec.signatures))
        return Outcome("built", spec.name, confidence=found.verdict.confidence, notes=(f"{spec.name} has {calls}",))

    def as_pick(self, context: Context) -> CallFunction | None:
        """A small model often picks a listed function by stating it again."""
        if context.profile.trusted or context.progress.blind or self.arguments is None or len(self.functions) > 1:
            return None
        stated = self._spec(context).main.signature
        for stored in context.listed:
            same_inputs = {each.name for each in stored.signature.inputs} == {each.name for each in stated.inputs}
            if stored.signature.name == stated.name and same_inputs and not self.examples:
                fields = self.model_dump(include={"arguments", "standalone", "facts", "schedule", "id"})
                return CallFunction(action="call", function=stored.name, **fields)
        return None

    def _as_computation(self, context: Context, spec: Spec) -> Compute | None:
        """The same request for throwaway programs, if it is a small model's job on files alone."""
        arguments = self.arguments or {}
        reaches_further = (
            spec.keeps_data
            or spec.needs
            or spec.uses
            or spec.uses_model
            or spec.asks
            or spec.is_stream
            or hosts_in(arguments)
        )
        is_for_a_client = context.request.client_words is not None
        if context.profile.trusted or reaches_further or is_for_a_client or self.schedule or self.examples:
            return None
        tables, paths = files_of(context, spec, arguments)
        return Compute(action="compute", tables=tables, paths=paths, id=self.id) if tables or paths else None

    def _try_again(self, context: Context, attempt: Attempt) -> PutOff:
        """A spec that answers another question goes back to the model, once. Any other failure ends the build."""
        progress = context.progress
        if not attempt.vote.is_against or progress.replanned:
            raise Unsure(attempt)
        progress.replanned = True
        if may_have_copied(context, self.standalone):
            progress.blind = progress.alone = True
            return PutOff()
        raise Mistake(
            "programs written from the request alone give another answer than this function does with these arguments. "
            "Read the request again, and state the function and the arguments that answer exactly what it asks",
            Unsure(attempt),
        )

    def _spec(self, context: Context) -> Spec:
        try:
            functions = tuple(function.parsed_as_new() for function in self.functions)
            hosts = self.hosts or hosts_left_out(context, self.arguments or {})
            needs = needs_of(self.packages, hosts, self.secrets, self.programs)
        except BadInput as error:
            raise Mistake(str(error)) from None
        if not needs.secrets:  # a URL that the user gives needs no grant
            given = hosts_in(self.arguments or {})
            given |= {host.partition(":")[0] for host in given}
            needs = needs._replace(hosts=tuple(host for host in needs.hosts if host not in given))
        texts = one_line(self.description), one_line(self.records)
        return Spec("", self.topic, functions, *texts, ResultKind(self.result), needs, tuple(self.uses))

    def _arguments(self, context: Context, spec: Spec) -> Json | None:
        """An assertion in the request is also its call."""
        signature = spec.main.signature
        if asserted := written_examples(context.request.text, signature):
            inputs = next(iter(inputs_of(asserted, signature)), None)
            check_types(signature, inputs or {})
            return inputs
        if self.arguments is None or (self.examples and missing(signature, self.arguments)):
            return None
        arguments = checked(context, signature, self.arguments, spec.main.asks)
        check_schedule(context, self.schedule, signature, arguments)
        return arguments

    def _task(self, context: Context, spec: Spec, arguments: Json | None) -> Task:
        shell, text, signature = context.shell, context.request.text, spec.main.signature
        call, question = None, ""
        examples = written_examples(text, signature) or stated_examples(self.examples, signature, text)
        if arguments is not None:
            given = filled(context, arguments)
            passed_on = frozenset(name for name, value in arguments.items() if references_in(value))
            call = RealCall(given, typed_arguments(shell, signature, given, context.words), passed_on)
            # One step of several does not answer the request, and an assertion has answered it already.
            is_whole = not (context.progress.queue or any(step.outcome for step in context.progress.steps))
            if is_whole and not (self.schedule or written_examples(text, signature)):
                question = "\n".join([*what_it_refers_to(context, arguments, self.standalone), text])
        task = task_for(shell, spec, text, call)
        return replace(
            task,
            examples=examples,
            needs_sample=self.sample,
            characters=context.profile.characters,
            has_strong_model=context.profile.trusted,
            question=question,
        )

    def _borne_out(self, context: Context, build: Build, found: Match | Attempt) -> bool:
        """Whether the claim that the request stands alone can be believed. Witnesses who saw it alone would know."""
        witnesses = build.judge.witnesses
        if context.profile.trusted or not context.request.turns or not witnesses.can_check:
            return True
        if isinstance(found, Attempt):
            return found.vote.is_for
        return any(witnesses.vote(build.matrix.real_cell(row)).is_for for row in build.matrix.cells)

    def _then_run(
        self, context: Context, function: str, arguments: Json, route: Literal["built", "reused"], standalone: bool
    ) -> None:
        context.progress.end_doubt()
        fields = self.model_dump(include={"facts", "schedule", "id"})
        run = Run(function=function, arguments=arguments, route=route, standalone=standalone, **fields)
        context.progress.queue.insert(0, run.model_dump(mode="json"))


def _answer_alone(context: Context, attempt: Attempt) -> Outcome:
    """Poor tests say nothing against an answer that the winner and all the witnesses give."""
    context.progress.end_doubt()
    outcome = run_best(context.shell, attempt)
    note = f"{attempt.vote.agreed + 1} programs agree on this. None is kept, since tests did not confirm it in general."
    sure, notes = round(confidence_in(attempt.vote), 3), (note, *outcome.notes)
    return outcome._replace(route="computed", capability=None, function=None, confidence=sure, notes=notes)

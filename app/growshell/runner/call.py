"""One call of a capability: arguments, grants, the sandbox, and then its effects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.data_manager.index.entries import Entry, Function
from growshell.data_manager.library.evidence import read_evidence, standing
from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput, CapabilityFailed, Declined, GrowshellError
from growshell.front import YES, Question, ReadOnly, Unanswered
from growshell.outcome import Outcome
from growshell.runner.access import Code, code_of, obtain, program_of, require_programs
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import Piped, bind, paths_in, tables_in
from growshell.runner.arguments.consent import is_new_path, unnamed
from growshell.runner.arguments.missing import NoSuchFolder
from growshell.runner.blame import is_deliberate
from growshell.runner.data import DataChange, data_digest, holding, packed_data, read_data
from growshell.runner.sandbox.calls import Returned, Touched
from growshell.runner.sandbox.calls import call as call_in_sandbox
from growshell.runner.sandbox.jobs import Fault, HttpFailure, HttpReply, HttpRequest
from growshell.runner.services.audience import CallAudience
from growshell.runner.services.web.sender import Sender
from growshell.shell import Shell
from growshell_validators.signature import Signature

if TYPE_CHECKING:
    from growshell.data_manager.state.rows import Packed
    from growshell.runner.staging.inputs import Stamps
    from growshell.runner.staging.stage import Stage
    from growshell.runner.tables.checking import TableCheck
    from growshell.runner.tables.needs import Need


class Call(NamedTuple):
    capability: str
    function: str
    arguments: Mapping[str, Any]
    """As given: text or JSON values, not yet typed."""

    def __str__(self) -> str:
        values = ", ".join(f"{name}={value!r:.200}" for name, value in as_given(self.arguments).items())
        return f"{self.function}({values})"


class Crashed(CapabilityFailed):
    def __init__(self, name: str, fault: Fault, hindered: bool = False, keeps_data: bool = False) -> None:
        # An app that says "there is no such habit" has answered, and has not failed.
        refusal = fault.message.removeprefix("ValueError: ") if keeps_data and is_deliberate(fault) else fault.message
        super().__init__(f"{name} failed: {refusal}" if refusal == fault.message else f"{name}: {refusal}")
        self.fault = fault
        self.hindered = hindered
        """Whether the sandbox or the network refused the call something."""


class _QuestionRaised(Exception):
    """Leaves a run, so that its data and its stage are not held while the user is asked."""

    def __init__(self, returned: Returned) -> None:
        self.returned = returned


class _SendWatch:
    """A Web that notes whether a request may have changed something, which a second run would do again."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self.has_sent = False

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        self.has_sent = self.has_sent or request.method not in ("GET", "HEAD")
        return self._sender.send(request)


def as_given(arguments: Mapping[str, object]) -> dict[str, Any]:
    """The arguments in a form that can be stored, with standard input as `-`."""

    def given(value: object) -> object:
        return (
            "-" if isinstance(value, Piped) else [given(item) for item in value] if isinstance(value, list) else value
        )

    return {name: given(value) for name, value in arguments.items()}


def usable_entry(shell: Shell, name: str) -> Entry:
    entry = shell.entry(name)
    if entry.problem:
        raise CapabilityFailed(f"{entry.name} cannot run: {entry.problem}. Mend {shell.library.root / entry.location}.")
    return entry


def find_function(shell: Shell, target: str) -> tuple[Entry, Function]:
    """The function that NAME or NAME.FUNCTION stands for."""
    name, _, wanted = target.partition(".")
    entry = usable_entry(shell, name)
    functions = {function.signature.name: function for function in entry.public}
    if not wanted and len(functions) == 1:
        return entry, entry.public[0]
    if function := functions.get(wanted.replace("-", "_") or entry.name):
        return entry, function
    raise BadInput(
        f"Name one of the functions of {entry.name}: {', '.join(f'{entry.name}.{each}' for each in functions)}."
    )


def typed_arguments(
    shell: Shell,
    signature: Signature,
    given: Mapping[str, object],
    words: str | None,
    needs: Sequence[Need] = (),
    only_to_send: bool = False,
) -> dict[str, object]:
    """Bind `given`. If a model drew them from the user's `words`, paths and URLs that it made up need approval."""
    # A path that does not exist has nothing to read, and what is written to it is shown for approval anyway.
    if places := [place for place in unnamed(signature, given, words) if not is_new_path(place)] if words else []:
        question = Question(f"You did not name {', '.join(places)}. Let {signature.name} use it?")
        if not shell.approves(question):
            raise Declined("Nothing was run. Ask again with the path or URL that you mean.")
        shell.answers[question.fingerprint] = YES.key  # a build binds the same arguments again to run
    if not _takes_rows(signature):
        return bind(signature, given, shell.home)
    from growshell.runner.tables.asking import bind_asking

    return bind_asking(shell, signature, given, needs, only_to_send)


def _takes_rows(signature: Signature) -> bool:
    return any(parse_type(parameter.annotation).is_rows for parameter in signature.inputs)


def stored_needs(shell: Shell, entry: Entry, signature: Signature) -> list[Need]:
    """The needs of code that has been edited since are not known."""
    evidence = read_evidence(shell.library, entry) if _takes_rows(signature) else None
    if not evidence or evidence.digest != entry.digest:
        return []
    from growshell.runner.tables.needs import needs_from

    return [need for need in needs_from(evidence.columns) if need.function == signature.name]


def perform(shell: Shell, call: Call, words: str | None = None) -> Outcome:
    """Run a stored capability. `words` are those of the request, if a model chose the arguments."""
    entry, function = find_function(shell, f"{call.capability}.{call.function}")
    needs = stored_needs(shell, entry, function.signature)
    arguments = typed_arguments(shell, function.signature, call.arguments, words, needs, only_to_send=True)
    code = code_of(shell, entry)
    grant = shell.grants.valid(entry.name, code.digests)
    if grant.lacks(code.needs):
        grant = obtain(shell, entry.name, code.needs, grant, words or "")._replace(code=code.digests)
        shell.grants.save(entry.name, grant)
    outcome = execute(shell, code, grant, function.signature, call, arguments, needs, may_revise=bool(words))
    if standing(shell.library, entry) == "unverified":
        note = f"{entry.name} is unverified as it stands. Verify it: growshell check {entry.name}"
        return outcome._replace(notes=(*outcome.notes, note))
    evidence = read_evidence(shell.library, entry)
    return outcome._replace(confidence=evidence and evidence.confidence)


def execute(
    shell: Shell,
    code: Code,
    grant: Grant,
    signature: Signature,
    call: Call,
    arguments: dict[str, object],
    needs: Sequence[Need] = (),
    *,
    may_revise: bool = False,
) -> Outcome:
    """Run `code` in the sandbox. Its effects count only if it succeeds.

    A run that raises a question about its tables is discarded, and made again with the answer.
    """
    require_programs(code.needs)
    if not _takes_rows(signature):
        return _execute_once(shell, code, grant, signature, call, arguments, None)
    from growshell.runner.tables.checking import TableCheck

    check = TableCheck(shell, signature, arguments, needs, may_revise)
    while True:
        check.prepare([module.source for module in code.modules.values()])
        try:
            return _execute_once(shell, code, grant, signature, call, arguments, check)
        except _QuestionRaised as raised:
            check.ask(raised.returned)


def _execute_once(
    shell: Shell,
    code: Code,
    grant: Grant,
    signature: Signature,
    call: Call,
    arguments: dict[str, object],
    check: TableCheck | None,
) -> Outcome:
    read_only = isinstance(shell.front, ReadOnly)
    grant = grant._replace(code=code.digests, sends_to=() if read_only else grant.sends_to)
    data_parameters = [parameter.name for parameter in signature.parameters if parameter.is_data]
    sender = Sender(shell, code.name, grant, arguments)
    web = _SendWatch(sender)
    program = program_of(shell, code, grant)
    with ExitStack() as stack:
        stage: Stage | None = None
        tables: Stamps = {}
        lock = stack.enter_context(ExitStack())
        audience = CallAudience(shell, code.name, grant.model, on_wait=lock.close)
        if data_parameters and not read_only:
            lock.enter_context(holding(shell.home, code.name))
            _check_still_current(shell, code.modules[code.name].entry)
        if paths := paths_in(arguments):
            from growshell.runner.effects import staged
            from growshell.runner.staging.inputs import stamps_of_tables

            stage = stack.enter_context(staged(shell, paths))
            audience.outside = stage.outside
            tables = stamps_of_tables(tables_in(signature, call.arguments))
        before = packed_data(shell.home, code.name) if data_parameters else None
        try:
            returned = call_in_sandbox(
                shell.home,
                shell.settings,
                program,
                signature.name,
                arguments,
                takers=data_parameters,
                data=before,
                stage=stage,
                web=web,
                audience=audience,
                with_model=signature.uses_model,
                seed=sender.seed,
                read_only=read_only,
                seconds=shell.time_limit,
                cancel=shell.front.cancel,
            )
        except Unanswered as stop:
            if web.has_sent:  # waiting would mean running the call again, and so sending twice
                raise Declined(f"A request was sent, and the next step needs approval: {stop.question.text}") from None
            raise
        hindrances = (*(f"The sandbox denied {denial}" for denial in returned.denials), *sender.troubles)
        notes = (*(check.notes(returned) if check else ()), *audience.notes, *hindrances)
        outcome = Outcome(
            "reused",
            code.name,
            signature.name,
            _shown(signature, call, arguments),
            printed=returned.printed,
            notes=notes,
            was_live=audience.is_live,
            is_stream=audience.is_stream,
        )
        sender.check()
        if check and check.has_question(returned):
            if web.has_sent:
                return outcome._replace(error=check.stop_after_sending(returned))
            raise _QuestionRaised(returned)
        if returned.fault and returned.fault.exception == NoSuchFolder.__name__:
            return outcome._replace(error=BadInput(returned.fault.message.partition(": ")[2]))
        if returned.fault:
            outcome = outcome._replace(notes=(*notes, *_only_readable(stage)))
            if returned.fault.kind == "timeout" and audience.is_stream:
                outcome = outcome._replace(notes=(*outcome.notes, "To let it run longer, give --timeout SECONDS."))
            return outcome._replace(error=Crashed(code.name, returned.fault, bool(hindrances), signature.keeps_data))
        outcome = outcome._replace(result=returned.value)
        if_unchanged = outcome
        if returned.denials and returned.value is None and not (returned.printed or web.has_sent or audience.is_live):
            if_unchanged = outcome._replace(error=CapabilityFailed(f"{code.name} gave no result and changed nothing."))
        if read_only or (not stage and returned.data is None):
            return if_unchanged
        from growshell.runner.effects import saved_rows, settle
        from growshell.runner.staging.changesets import keep

        data = None
        if before:
            lock.enter_context(holding(shell.home, code.name))
            data = _data_change(shell, code.modules[code.name].entry, before, returned.data)
        changes = keep(shell.home, code.name, stage, data, tables)
        if changes.is_empty and if_unchanged.error:
            return if_unchanged
        if stage and stage.only_endings and not changes.files:
            notes += (f"{stage.only_endings[0]} would differ only in its line endings, so it was left as it is.",)
        if changes.files:
            stack.close()  # other calls need not wait for the user's answer
        try:
            return outcome._replace(notes=(*notes, *settle(shell, grant, changes)), saved=saved_rows(changes))
        except GrowshellError as error:
            return outcome._replace(error=error)


def _only_readable(stage: Stage | None) -> list[str]:
    return [f"{path} is too large to copy, so programs can only read it." for path in (stage.uncopied if stage else ())]


def _data_change(shell: Shell, entry: Entry, before: Packed, touched: Touched | None) -> DataChange:
    """A call lets go of its data while it waits, so others may have changed that."""
    from growshell.runner.staging.rows import change_to, rebased

    change = change_to(entry.name, before, touched)
    if data_digest(shell.home, entry.name) == before.digest:
        return change
    merged = rebased(change, read_data(shell.home, entry.name))
    if merged is None or (change.after != change.before and not _is_current(shell, entry)):
        raise CapabilityFailed(
            f"While {change.name} waited, something else changed the records that it changed. "
            "Those stay as they are now, and nothing of this run was saved."
        )
    return merged


def _is_current(shell: Shell, entry: Entry) -> bool:
    """A candidate has no digest."""
    shell.settle()
    return not entry.digest or [each.digest for each in shell.index.named(entry.name)] == [entry.digest]


def _check_still_current(shell: Shell, entry: Entry) -> None:
    """A migration may have held the data while this call waited for it."""
    if not _is_current(shell, entry):
        raise BadInput(f"{entry.name} changed just as it was to run, so it did not. Run it again.")


def _shown(signature: Signature, call: Call, arguments: Mapping[str, object]) -> dict[str, object]:
    """The typed arguments, but tables, paths and standard input as they were given."""
    given = as_given(call.arguments)
    types = {parameter.name: parse_type(parameter.annotation) for parameter in signature.inputs}
    as_is = {name for name, value in given.items() if value == "-" or types[name].is_rows or types[name].is_path}
    return {name: given[name] if name in as_is else value for name, value in arguments.items()}

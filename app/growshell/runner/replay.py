"""Making calls again without their effects: on copies of files and data, offline, with the clock stopped."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import read_evidence
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.ledger import Use
from growshell.errors import BadInput
from growshell.runner.access import Code, code_of, program_of
from growshell.runner.arguments.binding import bind
from growshell.runner.data import Tables
from growshell.runner.sandbox.trials import Trials
from growshell.runner.values import to_stored
from growshell.shell import Shell
from growshell_validators.matrix import Cell, Origin, Test
from growshell_validators.signature import Signature

Arguments = Mapping[str, object]

_USES_SEARCHED = 2_000
_MOST_SCENARIOS = 6


class Subject(NamedTuple):
    """Code that can be run."""

    code: Code
    grant: Grant

    @property
    def source(self) -> str:
        return self.code.modules[self.code.name].source

    @property
    def signatures(self) -> dict[str, Signature]:
        return {each.signature.name: each.signature for each in self.code.modules[self.code.name].entry.public}


def stored_subject(shell: Shell, entry: Entry) -> Subject:
    return Subject(code_of(shell, entry), shell.grants.stored(entry.name))


def pure_function(shell: Shell, entry: Entry) -> Signature | None:
    """The capability's one function, if its result depends on its arguments alone and it has no effects."""
    if entry.problem or len(entry.public) != 1:
        return None
    signature, evidence, code = entry.public[0].signature, read_evidence(shell.library, entry), code_of(shell, entry)
    outside = code.needs or code.uses_web
    acts = signature.keeps_data or any("Path" in parameter.annotation for parameter in signature.inputs)
    return None if outside or acts or not evidence or evidence.result_kind != "exact" else signature


def renamed(arguments: Arguments, old: Signature, new: Signature) -> dict[str, object]:
    """The arguments of a call of `old`, for the parameters of `new` in the same places."""
    return {b.name: arguments[a.name] for a, b in zip(old.inputs, new.inputs, strict=False) if a.name in arguments}


def hidden_call(signature: Signature, arguments: Arguments, data: Tables) -> Test:
    """A call whose source holds no value, so that it may be shown to any model."""
    passed = {name: value for name, value in arguments.items() if any(name == each.name for each in signature.inputs)}
    written = [f"{each.name}={each.fixture}" for each in signature.parameters if each.fixture]
    call = f"{signature.name}({', '.join(written + [f'{name}=given[{name!r}]' for name in passed])})"
    if not signature.keeps_data:
        return Test(call, Origin.REQUEST, given=passed)
    return Test(f"db.storage.write(given['stored rows'])\n{call}", Origin.REQUEST, given=passed | {"stored rows": data})


def replay(shell: Shell, subject: Subject, tests: Sequence[Test], clock: datetime | None = None) -> list[Cell]:
    if not tests:
        return []
    program = program_of(shell, subject.code, subject.grant)
    with Trials(shell.home, shell.settings, program, shell.front.cancel, clock=clock or datetime.now()) as run:
        return run([subject.source], tests)[0]


def scenarios_in(tests: str, subject: Subject) -> list[Test]:
    """The longest of a file's tests that use the data, to be run for the rows that they leave."""
    from growshell_validators.assertions import tests_in

    scenarios = [test for test in tests_in(tests, subject.signatures, 0) if "db" in test.source]
    return sorted(scenarios, key=lambda test: -len(test.source))[:_MOST_SCENARIOS]


def data_left(cell: Cell) -> Tables:
    tables: Tables = to_stored(cell.effects.get("data", {}))
    return tables


def arguments_of(shell: Shell, signature: Signature, use: Use) -> Arguments | None:
    """A past call's arguments, typed. None if they are gone, as piped input is, or no longer fit."""
    if use.arguments is not None and "-" not in use.arguments.values():
        with suppress(BadInput):
            return bind(signature, use.arguments, shell.home)
    return None


def recent_calls(shell: Shell, name: str, signature: Signature, count: int, *, failed: bool = False) -> list[Arguments]:
    """The latest distinct calls of a function that succeeded, or with `failed` also those that did not."""
    uses = {}
    for use in shell.ledger.recent(_USES_SEARCHED):
        if (use.capability, use.function) == (name, signature.name) and (failed or not use.error):
            uses[repr(use.arguments)] = use
    typed = [arguments_of(shell, signature, use) for use in list(uses.values())[:count]]
    return [arguments for arguments in typed if arguments is not None]

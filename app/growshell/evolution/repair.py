"""From a crash on real input to a proposed fix, with a regression test that holds none of that input."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from growshell.data_manager.state.crashes import Crash, forget_crash
from growshell.errors import BadInput, Declined
from growshell.evolution.inline_call import spelled_out, with_files_read
from growshell.evolution.next_version import Unchanged, changeable, next_version, task_to_change
from growshell.evolution.scrub import Scrubber
from growshell.gate.proposal import Proposal, Version
from growshell.generator.replies import reads_clock
from growshell.generator.spec import FunctionSpec
from growshell.generator.task import RealCall
from growshell.runner.access import code_of
from growshell.runner.arguments.binding import Piped, bind
from growshell.runner.blame import blame, fault_in
from growshell.runner.data import Tables, read_data
from growshell.runner.replay import Arguments, Subject, hidden_call, replay, stored_subject
from growshell.runner.sandbox.jobs import Fault
from growshell.shell import Shell
from growshell_validators.assertions import pinned
from growshell_validators.matrix import Origin, ResultKind, Test
from growshell_validators.mending import mend_imports
from growshell_validators.signature import Signature
from growshell_validators.syntax import functions_in
from growshell_validators.testfile import extend_file

_ITEMS_AT_ONCE = 20
_LONGEST_SHOWN = 600


def repair_for(shell: Shell, crash: Crash) -> Proposal:
    """Raises Declined if the crash does not happen again, or if nothing convincing mends it."""
    entry = changeable(shell, crash.capability)
    subject = stored_subject(shell, entry)
    function = next((each for each in entry.public if each.signature.name == crash.function), None)
    if function is None:
        forget_crash(shell.home, entry.name)
        raise Declined(f"{entry.name} no longer has the function {crash.function}, so there is nothing to repair.")
    signature, given = function.signature, _given(crash)
    arguments, data = bind(signature, given, shell.home), read_data(shell.home, entry.name)
    real = hidden_call(signature, arguments, data)
    (cell,) = replay(shell, subject, [real])
    if not cell.crashed or blame(fault_in(cell), arguments) != "code":
        forget_crash(shell.home, entry.name)
        raise Declined(f"Made again offline, that call meets no fault in the code of {entry.name}. Nothing changed.")
    fault = fault_in(cell)
    made_up = _made_up_call(shell, subject, signature, arguments, data, fault)
    told = [f"It crashes on some real input, with {fault.exception} at: {crash.place}"]
    if made_up and len(made_up.source) < _LONGEST_SHOWN:
        told.append(f"That input is like: {made_up.source}")
    told.append("Make it give a sensible result for such input, and the same result as now for all other input.")
    spec = FunctionSpec(signature, function.description or entry.description.partition("\n")[0])
    task = task_to_change(shell, entry, [spec], told, call=RealCall(given, arguments, frozenset(crash.passed_on)))
    try:
        made = next_version(shell, entry, task, [made_up] if made_up else [])
    except Unchanged as unchanged:
        raise _put_down_to_the_input(unchanged, arguments) from None
    version = replace(made.version, evidence=made.version.evidence._replace(source="repaired"))
    return Proposal(
        (_with_regression_test(shell, version, made_up) if made_up else version,),
        f"Repair {entry.name}: {crash.function}",
        expectation=f"{crash.function} no longer fails with {fault.exception} at: {crash.place}",
        idea=crash.idea,
        cautions=made.cautions,
    )


def _given(crash: Crash) -> dict[str, Any]:
    if crash.piped is None and "-" in crash.arguments.values():
        raise BadInput(f"The input that {crash.capability} crashed on was too large to keep. Run it on a file instead.")
    piped = Piped(base64.b64decode(crash.piped or ""))
    return {name: piped if value == "-" else value for name, value in crash.arguments.items()}


def _put_down_to_the_input(unchanged: Unchanged, arguments: Arguments) -> Declined:
    """If every candidate refuses the input on purpose, there is no right result to give."""
    attempt = unchanged.tried
    real = [row[j] for row in attempt.cells for j, test in enumerate(attempt.tests) if test.origin is Origin.REQUEST]
    if real and all(cell.crashed and blame(fault_in(cell), arguments) == "input" for cell in real):
        return Declined(f"The fault is the input's, so nothing changed: {fault_in(real[0]).message}")
    return unchanged


def _made_up_call(
    shell: Shell, subject: Subject, signature: Signature, arguments: Arguments, data: Tables, fault: Fault
) -> Test | None:
    """The smallest scrubbed form of the call that is found to crash in the same way."""
    scrubber = Scrubber(subject.source)
    tables, scrubbed = scrubber.tables(data), scrubber.arguments(with_files_read(arguments))

    def test_of(values: Mapping[str, object]) -> Test:
        source = spelled_out(signature, values, tables)
        return Test(mend_imports(source, {signature.name: ""}).strip() if source else "pass", Origin.DERIVED)

    def first_to_crash(options: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
        for option, cell in zip(options, replay(shell, subject, list(map(test_of, options))), strict=True):
            found = fault_in(cell)
            if cell.crashed and (found.exception, found.trace) == (fault.exception, fault.trace):
                return option
        return None

    name = max(
        (each for each in scrubbed if isinstance(scrubbed[each], list)),
        key=lambda each: len(scrubbed[each]),
        default="",
    )
    items = scrubbed.get(name) or []
    parts = [scrubbed | {name: items[start : start + _ITEMS_AT_ONCE]} for start in range(0, len(items), _ITEMS_AT_ONCE)]
    found = first_to_crash(parts or [scrubbed])
    if found and len(found.get(name, ())) > 2:
        found = first_to_crash([found | {name: [found[name][0], item]} for item in found[name][1:]]) or found
    return None if found is None else test_of(found)


def _with_regression_test(shell: Shell, version: Version, made_up: Test) -> Version:
    """It asserts what the new version gives, where that is always the same, and otherwise only that it runs."""
    subject = Subject(code_of(shell, version.module.entry, {version.name: version.module}), version.grant)
    (cell,) = replay(shell, subject, [made_up])
    if cell.crashed:
        return version
    steady = version.evidence.result_kind == ResultKind.EXACT and not reads_clock(version.source)
    test = (steady and pinned(made_up, cell)) or made_up
    tests = version.tests or f'"""Tests of {version.name}."""\n'
    return replace(version, tests=extend_file(tests, version.name, functions_in(version.source), [test]))

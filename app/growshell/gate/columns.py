"""Finding the columns that a version reads, by running its tests once more with their rows watched."""

from collections.abc import Mapping
from typing import Any

from growshell.data_manager.state.private_tests import Suite
from growshell.gate.proposal import Version
from growshell.runner.access import program_of
from growshell.runner.replay import Subject
from growshell.runner.sandbox.suites import watch_suite
from growshell.runner.stored_tests import replay_of
from growshell.runner.tables.learning import literals_in, need_of, rows_parameters
from growshell.runner.tables.needs import needs_from
from growshell.shell import Shell


def columns_read(shell: Shell, version: Version, subject: Subject) -> tuple[Mapping[str, Any], ...]:
    """The records for its evidence. What that already says of the request's real input is kept."""
    signatures = [function.signature for function in version.module.entry.public]
    watched = {each.name: rows_parameters(each) for each in signatures if rows_parameters(each)}
    if not watched:
        return ()
    program = program_of(shell, *subject)
    web = replay_of(subject.code, Suite(version.tests, version.recordings, version.private))
    seen = []
    for tests in filter(str.strip, (version.tests, version.private.tests)):
        seen += watch_suite(shell.home, shell.settings, program, tests, watched, shell.front.cancel, web)
    literals = literals_in(module.source for module in subject.code.modules.values())
    real = {(need.function, need.parameter): need.real for need in needs_from(version.evidence.columns)}
    records = []
    for function, parameters in watched.items():
        for parameter in parameters:
            calls = [call for call in seen if (call.function, call.parameter) == (function, parameter)]
            need = need_of(function, parameter, calls, literals, real.get((function, parameter), ()))
            records.append(need._asdict())
    return tuple(records)

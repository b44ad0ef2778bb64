"""Running all of a project's tests."""

from collections.abc import Mapping, Sequence

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.header import read_needs
from growshell.data_manager.state.grants import Grant
from growshell.generator.delegation.project import Project
from growshell.runner.access import Module, code_of, program_of
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.suites import TestOutcome, run_suite
from growshell.shell import Shell
from growshell_validators.bounds import imported_names

Failures = Mapping[str, str]
"""Why each test fails, by its name."""

_FAILURES_SHOWN = 6
_LONGEST_FAILURE = 1_200


def program_for(shell: Shell, project: Project, grant: Grant, changes: Mapping[str, str] = {}) -> Program:
    source = project.source(changes)
    needs: Needs = read_needs(project.text(project.file_of(project.name)))
    imports = {name for text in project.modules().values() for name in imported_names(text)}
    entry = Entry(project.name, "", dependencies=tuple(sorted(imports)), needs=needs)
    return program_of(shell, code_of(shell, entry, {project.name: Module(entry, source)}), grant)


def run_all(shell: Shell, project: Project, grant: Grant, changes: Mapping[str, str] = {}) -> Sequence[TestOutcome]:
    program = program_for(shell, project, grant, changes)
    return run_suite(shell.home, shell.settings, program, project.tests(), shell.front.cancel)


def failures_of(outcomes: Sequence[TestOutcome]) -> Failures:
    return {outcome.name: outcome.message for outcome in outcomes if outcome.status == "failed"}


def in_words(failures: Failures) -> list[str]:
    """A few, spread over all of them, since neighbours tend to fail for one reason."""
    names = [name for name, why in failures.items() if why != "It was not run."] or list(failures)
    shown = names[:: max(len(names) // _FAILURES_SHOWN, 1)][:_FAILURES_SHOWN]
    lines = [f"{name[:200]} fails: {failures[name][:_LONGEST_FAILURE]}" for name in shown]
    return lines + ([f"{len(failures) - len(shown)} more fail."] if len(failures) > len(shown) else [])

"""From a call and the result that the user says it should have, to a version that gives it."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry, Function
from growshell.errors import BadInput
from growshell.evolution.inline_call import spelled_out, with_files_read
from growshell.evolution.next_version import NextVersion, next_version, task_to_change
from growshell.gate.proposal import Version
from growshell.generator.inputs import content_of
from growshell.generator.replies import reads_clock
from growshell.generator.spec import FunctionSpec
from growshell.generator.task import RealCall
from growshell.runner.data import Tables, read_data
from growshell.runner.replay import Arguments, hidden_call
from growshell.shell import Shell
from growshell_validators.assertions import call_test, example_test, pinned
from growshell_validators.matrix import Cell, Origin, Test
from growshell_validators.signature import Signature
from growshell_validators.syntax import functions_in, parse, render
from growshell_validators.testfile import extend_file

_CALL = "the_call"
_EDGES: list[object] = [0, 1, -1, "", None, []]
"""Code may rightly treat these apart."""


class Complaint(NamedTuple):
    entry: Entry
    function: Function
    given: Mapping[str, Any]
    arguments: Arguments
    expected: object
    passed_on: frozenset[str]
    """The arguments that may be earlier results, and so count as the user's content."""
    rounded: bool = True
    """Whether the user may have rounded what they expect."""

    def test(self, statements: str) -> Test:
        """The user's word about the call on the last line of `statements`."""
        stand_in = Signature(_CALL, (), self.function.signature.returns)
        exact = None if self.rounded else pinned(Test(f"{_CALL}()"), Cell(True, (self.expected,)))
        assertion = exact or example_test(stand_in, {}, self.expected)
        if assertion.given:
            raise BadInput("That value is too long for a test. Say what is wrong instead: growshell revise NAME WISH")
        *setup, call = parse(statements).body
        source = assertion.source.replace(f"assert {_CALL}()", f"{render(*setup)}\nassert {render(call)}", 1)
        return Test(render(*parse(source).body), Origin.USER)


def corrected(shell: Shell, complaint: Complaint) -> NextVersion:
    entry, signature, arguments = complaint.entry, complaint.function.signature, complaint.arguments
    data = read_data(shell.home, entry.name)
    function = FunctionSpec(signature, complaint.function.description or entry.description.partition("\n")[0])
    told = ["It has a bug, and gives a wrong result. Find the bug and mend it, so that it is right for any input."]
    real = RealCall({**complaint.given, "the right result": complaint.expected}, arguments, complaint.passed_on)
    task = task_to_change(shell, entry, [function], told, call=real)
    call = call_test(signature, arguments, Origin.USER)
    if signature.keeps_data or content_of(task) or call.given:
        call = hidden_call(signature, arguments, data)

    def special_cased(source: str) -> list[str]:
        special = special_cases(source, arguments) - special_cases(task.current, arguments)
        return ["It makes a special case of your call instead of mending the rule."] if special else []

    example = replace(complaint.test(call.source), given=call.given)
    made = next_version(shell, entry, replace(task, examples=(example,), constraints=(special_cased,)))
    version = replace(made.version, evidence=made.version.evidence._replace(source="corrected"))
    if example.given:
        version = _with_the_whole_call(shell, version, complaint, data)
    return made._replace(version=version)


def _with_the_whole_call(shell: Shell, version: Version, complaint: Complaint, data: Tables) -> Version:
    """A private test that holds the call's files and rows, so that it can be made again by itself."""
    whole = spelled_out(complaint.function.signature, with_files_read(complaint.arguments), data)
    if not whole:
        shell.notice("That input is too large, or too many files, to keep as a test.")
        return version
    tests = extend_file(
        version.private.tests or f'"""Tests of {version.name}."""\n',
        version.name,
        functions_in(version.source),
        [complaint.test(whole)],
        clock=datetime.now().replace(microsecond=0) if reads_clock(version.source) else None,
    )
    return replace(version, private=version.private._replace(tests=tests))


def special_cases(source: str, arguments: Arguments) -> set[str]:
    """The branches that return a fixed value when something equals one of the arguments."""
    values = [value for value in arguments.values() if value not in _EDGES]
    found = set()
    for node in ast.walk(parse(source)):
        match node:
            case ast.If(test, [ast.Return(ast.expr() as result)]) | ast.IfExp(test, result):
                compared = [
                    side
                    for each in ast.walk(test)
                    if isinstance(each, ast.Compare) and isinstance(each.ops[0], ast.Eq)
                    for side in (each.left, *each.comparators)
                ]
                if _value(result) is not ... and any(_value(side) in values for side in compared):
                    found.add(ast.unparse(test))
    return found


def _value(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return ...

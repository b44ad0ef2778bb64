"""From a call and the result that the user says it should have, to a version that gives it."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Entry, Function
from growshell.errors import BadInput
from growshell.evolution.inline_call import spelled_out, with_files_read
from growshell.evolution.next_version import Reworked, Task, order_to_change, rework
from growshell.generator.content import holds_content
from growshell.generator.reading import reads_clock
from growshell.runner.data import read_data
from growshell.runner.replay import Arguments, hidden_call, keeps_data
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


def corrected(shell: Shell, complaint: Complaint) -> Reworked:
    entry, function, given, arguments, expected, passed_on, _ = complaint
    signature, data = function.signature, read_data(shell.home, entry.name)
    told = ["It has a bug, and gives a wrong result. Find the bug and mend it, so that it is right for any input."]
    order = order_to_change(
        shell,
        entry,
        signature,
        function.description or entry.description.partition("\n")[0],
        told,
        given={**given, "the right result": expected},
        arguments=None if keeps_data(signature) else arguments,
    )
    order = replace(order, passed_on=passed_on)
    plain = call_test(signature, arguments, Origin.USER)
    call = (
        hidden_call(signature, arguments, data)
        if keeps_data(signature) or holds_content(order) or plain.given
        else plain
    )

    def objection(source: str) -> str:
        special = special_cases(source, arguments) - special_cases(order.current, arguments)
        return "It makes a special case of your call instead of mending the rule." if special else ""

    example = replace(complaint.test(call.source), given=call.given)
    reworked = rework(shell, entry, [Task(replace(order, examples=(example,), objection=objection))])
    version = replace(reworked.version, evidence=reworked.version.evidence._replace(source="corrected"))
    if not example.given:
        return reworked._replace(version=version)
    if not (whole := spelled_out(signature, with_files_read(arguments), data)):
        shell.notice("That input is too large, or too many files, to keep as a test.")
        return reworked._replace(version=version)
    tests = extend_file(
        version.private.tests or f'"""Tests of {entry.name}."""\n',
        entry.name,
        functions_in(version.source),
        [complaint.test(whole)],
        clock=datetime.now().replace(microsecond=0) if reads_clock(version.source) else None,
    )
    return reworked._replace(version=replace(version, private=version.private._replace(tests=tests)))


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

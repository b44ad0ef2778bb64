"""Revising a capability so that it reads a table with other columns, as well as those that it reads now."""

from growshell.evolution.next_version import changeable, next_version, task_to_change
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.generator.spec import FunctionSpec
from growshell.generator.task import RealCall
from growshell.runner.call import Call, find_function, typed_arguments
from growshell.shell import Shell

_TOLD = (
    "It must also read tables with the columns of the real input, and give a result of the same form for them. "
    "Tell the layouts apart by their column names. For those that it reads now, it must do as it does now."
)


def revise_for(shell: Shell, call: Call) -> None:
    entry = changeable(shell, call.capability)
    _, function = find_function(shell, f"{call.capability}.{call.function}")
    real = RealCall(call.arguments, typed_arguments(shell, function.signature, call.arguments, None))
    spec = FunctionSpec(function.signature, function.description or entry.description)
    version, cautions, _, _ = next_version(shell, entry, task_to_change(shell, entry, [spec], [_TOLD], call=real))
    expectation = f"{call} works, and so do the tables that it read before."
    summary = f"Revise {entry.name}: read another layout"
    submit(shell, Proposal((version,), summary, expectation=expectation, cautions=cautions))

"""Running the program of a computation: the first time, and again while its input looks the same."""

import hashlib
from collections.abc import Mapping

from growshell.data_manager.index.outline import outline
from growshell.data_manager.state.computations import Computation, remember_computation
from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput, Waiting
from growshell.generator.computation import ONE_OFF, code_for_one_off
from growshell.generator.inputs import describe_value
from growshell.outcome import Outcome
from growshell.runner.access import obtain
from growshell.runner.arguments.binding import bind
from growshell.runner.call import Call, execute, typed_arguments
from growshell.shell import Shell

_CHARACTERS_COMPARED = 100_000


def digest_of_inputs(shell: Shell, arguments: Mapping[str, object]) -> str:
    looks = [describe_value(shell, value, "", _CHARACTERS_COMPARED) for value in arguments.values()]
    return hashlib.sha256(ascii(looks).encode()).hexdigest()


def run_again(shell: Shell, computation: Computation) -> Outcome | None:
    """None if the input has changed: the program was checked on one input, and vouches for no other."""
    signature = outline(ONE_OFF, "", computation.source).public[0].signature
    try:
        arguments = bind(signature, computation.arguments, shell.home)
    except BadInput:
        return None
    if digest_of_inputs(shell, arguments) != computation.inputs:
        return None
    return run_computation(shell, computation, computation.arguments)


def run_computation(shell: Shell, computation: Computation, given: Mapping[str, object]) -> Outcome:
    """`given` are its arguments, with piped input and earlier results in their places."""
    entry = outline(ONE_OFF, "", computation.source)
    signature, code = entry.public[0].signature, code_for_one_off(computation.source, entry.needs)
    grant = obtain(shell, "this request", entry.needs, Grant())
    arguments = typed_arguments(shell, signature, given, None)
    remember_computation(shell.home, computation)
    outcome = execute(shell, code, grant, signature, Call(ONE_OFF, signature.name, given), arguments)
    note = f"{computation.agreed} programs agree. To see one: growshell program. To keep it: growshell keep NAME"
    return outcome._replace(
        route="computed",
        capability=None,
        function=None,
        arguments=computation.arguments,
        result=outcome.result if computation.shows_result else None,
        confidence=computation.confidence,
        program=computation.source,
        notes=(*outcome.notes, note) if not outcome.error or isinstance(outcome.error, Waiting) else outcome.notes,
    )

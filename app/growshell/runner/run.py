"""Running a capability that the user named. No model is involved."""

from collections.abc import Callable, Mapping, Sequence

from growshell.outcome import Outcome
from growshell.runner.access import code_of
from growshell.runner.arguments.binding import parse_options
from growshell.runner.call import Call, find_function
from growshell.runner.functions import StoredFunction
from growshell.runner.pending import perform_or_hold
from growshell.runner.record import recorded
from growshell.shell import Shell


def run(shell: Shell, target: str, words: Sequence[str], stdin: Callable[[], bytes] = bytes) -> Outcome:
    """Run NAME or NAME.FUNCTION with options."""

    def work() -> Outcome:
        entry, function = find_function(shell, target)
        given = parse_options(function.signature, words, stdin)
        return perform_or_hold(shell, Call(entry.name, function.signature.name, given))

    return recorded(shell, " ".join([f"/{target}", *words]), work)


def run_values(shell: Shell, target: str, given: Mapping[str, object], typed: str | None = None) -> Outcome:
    """Run NAME or NAME.FUNCTION with a form's values. With `typed`, a path or URL that is not in it is asked about."""

    def work() -> Outcome:
        entry, function = find_function(shell, target)
        is_harmless = not typed or not (StoredFunction(entry, function).takes_files or code_of(shell, entry).uses_web)
        return perform_or_hold(shell, Call(entry.name, function.signature.name, given), None if is_harmless else typed)

    return recorded(shell, f"/{target}", work)

"""Where cases come from, and how they are split."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from growshell.data_manager.state.cases import Case, Part, store_cases, stored_cases
from growshell.data_manager.state.ledger import MAX_USES
from growshell.errors import BadInput, Declined
from growshell.rendering.text import counted
from growshell.runner.arguments.written import is_written
from growshell.runner.call import find_function
from growshell.runner.functions import StoredFunction
from growshell.runner.record import LONGEST_REQUEST
from growshell.runner.values import plain
from growshell.shell import Shell

LEAST_CASES = 20
"""With fewer than half of this left untouched, hardly any gain could be told from chance."""
MOST_CASES = 10_000
LARGEST_FILE = 20_000_000
SHARES: Mapping[Part, float] = {"judge": 0.5, "choose": 0.25, "learn": 0.25}
_RETRY_SECONDS = 600


def read_cases(shell: Shell, file: Path) -> list[Case]:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        text = lines.read(LARGEST_FILE + 1)
    rows = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(text) > LARGEST_FILE or len(rows) > MOST_CASES:
        raise BadInput(f"A file of cases has at most {MOST_CASES:,} rows and {LARGEST_FILE // 10**6} MB.")
    cases: dict[str, Case] = {}
    for number, line in rows:
        try:
            case = _case_in(shell, line)
        except BadInput as error:
            raise BadInput(f"{file}, line {number}: {error}") from None
        if cases.setdefault(case.key, case)._replace(request=case.request) != case:
            raise BadInput(f"{file}, line {number}: an earlier row expects something else of the same request.")
    return list(cases.values())


def _case_in(shell: Shell, line: str) -> Case:
    try:
        row = json.loads(line)
        json.dumps(row, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise BadInput("it is not JSON. Each line holds one object, in UTF-8.") from None
    match row:
        case {"request": str(request)} if not 0 < len(request.strip()) <= LONGEST_REQUEST:
            raise BadInput(f"a request has 1 to {LONGEST_REQUEST:,} characters.")
        case {"request": str(request), "expected": expected} if not row.get("capability"):
            return Case(request.strip(), "result", expected=expected)
        case {"request": str(request), "capability": None | ""}:
            return Case(request.strip(), "call")
        case {"request": str(request), "capability": str(name)} if isinstance(row.get("arguments"), dict | None):
            return _call_case(shell, request.strip(), name, row.get("arguments"))
    raise BadInput('a row holds "request", and either "expected" or "capability" with "arguments".')


def _call_case(shell: Shell, request: str, name: str, arguments: Mapping[str, object] | None) -> Case:
    stored = StoredFunction(*find_function(shell, name))
    if unknown := sorted(set(arguments or ()) - {parameter.name for parameter in stored.signature.inputs}):
        raise BadInput(f"{stored.signature} has no parameter {unknown[0]!r}.")
    return Case(request, "call", stored.name, arguments)


def cases_from_history(shell: Shell) -> list[Case]:
    """Where a request occurs twice, a correction has the last word."""
    corrections = [case for case in stored_cases(shell.home).values() if case.is_correction]
    found = [*_declined_and_then_served(shell), *_served(shell), *corrections]
    return list({case.key: case for case in found}.values())[-MOST_CASES:]


def _served(shell: Shell) -> Iterator[Case]:
    """Each request that was built, proved or answered into a call, and that the user has not corrected since."""
    for name in shell.ledger.counts():
        entry = shell.index.get(name)
        functions = {each.signature.name: StoredFunction(entry, each) for each in entry.public} if entry else {}
        for request, function, arguments in shell.phrasings.of(name):
            if function in functions and "-" not in arguments.values():
                # An argument from a fact, an answer or the day's date cannot be expected of the request alone.
                known = arguments if is_written(arguments, request) else None
                yield Case(request, "call", functions[function].name, known)


def _declined_and_then_served(shell: Shell) -> Iterator[Case]:
    """The user's next call shows what a declined request meant, if its values are all that request's own."""
    for declined, then in pairwise(reversed(shell.ledger.recent(MAX_USES))):
        is_a_retry = declined.route == "declined" and then.time - declined.time < _RETRY_SECONDS and not then.scheduled
        has_its_values = then.arguments and is_written(then.arguments, declined.request)
        if is_a_retry and has_its_values and not (then.error or declined.request.startswith("/")):
            try:
                yield _call_case(shell, declined.request, f"{then.capability}.{then.function}", then.arguments)
            except BadInput:
                continue  # the function has gone, or changed


def note_correction(shell: Shell, request: str, expected: object) -> None:
    store_cases(shell.home, [Case(request, "result", expected=plain(expected), is_correction=True)])


def split(shell: Shell, cases: Sequence[Case]) -> list[Case]:
    """Store the cases, each with its part. One that has had a part keeps it, so none is learnt from and then judges."""
    if len(cases) < LEAST_CASES:
        raise _too_few(
            f"It has {counted(len(cases), 'different case')}, and {LEAST_CASES} are needed", LEAST_CASES - len(cases)
        )
    stored = stored_cases(shell.home)
    parts = {case.key: stored[case.key].part for case in cases if case.key in stored and stored[case.key].part}
    sizes = Counter(parts.values())
    for case in sorted(cases, key=lambda each: each.key):
        if case.key not in parts:
            parts[case.key] = min(SHARES, key=lambda part: (sizes[part] + 1) / SHARES[part])
            sizes[parts[case.key]] += 1
    if lacking := sum(max(int(LEAST_CASES * share) - sizes[part], 0) for part, share in SHARES.items()):
        raise _too_few("Each of these cases keeps the part that an earlier run gave it, and a part is short", lacking)
    placed = [case._replace(part=parts[case.key]) for case in cases]
    store_cases(shell.home, placed)
    return placed


def _too_few(why: str, lacking: int) -> Declined:
    return Declined(f"{why}: {lacking} more. They come from your use of growshell, or from the rows of --cases.")

"""A call on tables in an exported script, where nobody can be asked: what would be a question stops it."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Any

from growshell.runner.arguments.binding import with_defaults
from growshell.runner.tables.doubts import Unsettled
from growshell.runner.tables.needs import absence_note, absent_from, missing_column, suspicious, texts_of
from growshell.runner.tables.rows import Rows, doubts_in, receipts_in, settle_doubt
from growshell.runner.tables.watch import DoubtMet, Lookups, Tripwire, can_be_watched, sees_past_tripwires, watch
from growshell.runner.values import plain
from growshell_validators.signature import Signature


def checking_tables(
    function: Callable[..., Any], signature: Signature, arguments: dict[str, object], sources: Sequence[str]
) -> Callable[..., Any]:
    """Print the receipts, and give the function with the checks around it."""
    tables = {name: rows for name, rows in arguments.items() if isinstance(rows, Rows)}
    values = with_defaults(signature, arguments)
    given = [text for name, value in values.items() if name not in tables for text in texts_of(value)]
    for receipt in receipts_in(tables):
        print(receipt, file=sys.stderr)
    if doubts := doubts_in(tables):
        if sees_past_tripwires(sources):
            raise Unsettled(doubts[0])
        for rows in tables.values():
            rows[:] = pickle.loads(pickle.dumps(rows))  # as on the way into the sandbox, which sets the tripwires
    lookups = {name: watch(rows) for name, rows in tables.items() if can_be_watched(sources)}
    met: list[str] = []
    Tripwire.tell = met.append

    @wraps(function)
    def checked(*positional: object, **named: object) -> object:
        try:
            result = function(*positional, **named)
            result = list(result) if isinstance(result, Iterator) else result
            if doubts:
                plain(result)  # a result that holds a value in doubt uses it
        except (Exception, DoubtMet):
            if not met:
                raise
        if met:
            settle_doubt(tables, met[0])
        for name, each in lookups.items():
            _check_columns(signature.name, tables[name], each, given)
        return result

    return checked


def _check_columns(function: str, rows: Rows, lookups: Lookups, given: Sequence[str]) -> None:
    for receipt in rows.receipts:
        if wanted := suspicious(receipt, lookups, given, crashed=False):
            raise Unsettled(missing_column(function, wanted[0], receipt, lookups.read))
        if absent := absent_from(receipt, lookups, given):
            print(absence_note(function, receipt, absent), file=sys.stderr)

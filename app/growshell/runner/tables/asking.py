"""Putting a table's doubts to the user, once for each layout."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from growshell.data_manager.state.table_answers import TableAnswer, remember_answer, remembered_answer
from growshell.front import NO, YES, Choice, Question, Unanswered
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import bind
from growshell.runner.arguments.conversion import convert
from growshell.runner.tables.doubts import Doubt, Unsettled
from growshell.runner.tables.needs import REVISE, Need, OtherLayout
from growshell.runner.tables.reading import read_columns, read_table
from growshell.runner.tables.rows import Rows, Table
from growshell.shell import Shell
from growshell_validators.signature import Parameter, Signature

STOP = Choice(NO.key, "stop")
LONG_TABLE = 5_000


def bind_asking(
    shell: Shell, signature: Signature, given: Mapping[str, object], needs: Sequence[Need], only_to_send: bool
) -> dict[str, object]:
    """A doubt about one column is left open until a run uses that column. Any other is asked about at once.

    Arguments that are `only_to_send` to the sandbox may have a Table in the place of rows.
    """

    def answers(doubt: Doubt) -> str | None:
        return remembered_answer(shell.home, doubt.key, doubt.readings) if doubt.column else settle(shell, doubt)

    def read(source: Path | bytes) -> Rows | Table:
        table = read_columns(source, answers)
        if not only_to_send or table.receipts[0].doubts or table.receipts[0].size < LONG_TABLE:
            return table.rows()
        table.pack()
        return table

    def settle_and_refill(parameter: Parameter, rows: Rows, doubt: Doubt) -> None:
        settle(shell, doubt)
        rows.clear()
        fresh = convert(parse_type(parameter.annotation), given[parameter.name], shell.home, read_rows)
        rows += cast(Rows, fresh)
        rows.receipts = cast(Rows, fresh).receipts

    read_rows = partial(read_table, answers=answers)
    never_columns = [set(need.other_arguments) for need in needs]
    arguments = bind(signature, given, shell.home, read, set.intersection(*never_columns) if needs else ())
    for parameter in signature.inputs:
        rows = arguments.get(parameter.name)
        if isinstance(rows, Rows):
            rows.settle = partial(settle_and_refill, parameter, rows)
    return arguments


def settle(shell: Shell, doubt: Doubt) -> str:
    """The reading that the user chose, now or before."""
    if not doubt.readings:
        raise Unsettled(doubt)
    if answer := remembered_answer(shell.home, doubt.key, doubt.readings):
        return answer
    keys = [str(number) for number in range(1, len(doubt.readings) + 1)]
    if doubt.is_offer:
        keys[0] = YES.key
    choices = [Choice(key, label) for key, label in zip(keys, doubt.readings.values(), strict=True)]
    text = f"{doubt.source}: {doubt.problem}. {doubt.question}"
    question = Question(text, (STOP, *choices), approvable=False)
    key = shell.ask(question)
    if key == STOP.key:
        raise Unsettled(doubt)
    if key not in keys:  # accepted with no answer, which picks nothing
        shell.answers.pop(question.fingerprint, None)
        raise Unanswered(question)
    answer = list(doubt.readings)[keys.index(key)]
    if answer == REVISE:
        raise OtherLayout(str(Unsettled(doubt)))
    remember_answer(shell.home, TableAnswer(doubt.key, doubt.source, doubt.about, answer))
    return answer

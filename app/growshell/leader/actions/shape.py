"""shape: filter, total, sort, chart or save a result. No code is written, and nothing joins the library."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from growshell.errors import Declined, GrowshellError
from growshell.front import Unanswered
from growshell.generator.json_reply import Form
from growshell.leader.actions.action import Action
from growshell.leader.context import Context, Mistake
from growshell.leader.looking import named_paths
from growshell.leader.progress import Step
from growshell.leader.request import result_names
from growshell.outcome import ChartKind, Outcome
from growshell.results.conditions import Condition, Operator
from growshell.results.formats import SUFFIXES, file_of
from growshell.results.operations import (
    Order,
    Shaped,
    SortKey,
    Total,
    filter_rows,
    first_rows,
    pick_columns,
    sort_rows,
    total_rows,
)
from growshell.results.series import series_in
from growshell.results.table import OWN_COLUMNS, NoSuchColumn, Table, Unfit, table_of
from growshell.runner.effects import settle, staged
from growshell.runner.staging.changesets import keep
from growshell.shell import Shell

_SAVER = "saved-result"
"""What made the change, as `undo` and `grants` list it. No capability can have this name."""

Value = str | int | float | bool


class _StrictForm(Form):
    """A key that was passed over would be a step that was silently left out."""

    model_config = ConfigDict(extra="forbid")


class Where(_StrictForm):
    column: str
    op: Operator
    value: Value | list[Value]

    def condition(self) -> Condition:
        return Condition(self.column, self.op, tuple(self.value) if isinstance(self.value, list) else (self.value,))


class Totalling(_StrictForm):
    op: Total
    column: str = ""
    by: list[str] = Field(default_factory=list)


class Sorting(_StrictForm):
    column: str
    order: Order = "asc"


class Shape(Action, _StrictForm):
    """Its steps are taken in the order of its fields."""

    action: Literal["shape"]
    of: str = ""
    where: list[Where] = Field(default_factory=list)
    total: Totalling | None = None
    sort: list[Sorting] = Field(default_factory=list)
    first: int = Field(default=0, ge=0)
    columns: list[str] = Field(default_factory=list)
    chart: ChartKind = ""
    save: str | list[str] = ""
    id: str = ""

    @model_validator(mode="before")
    @classmethod
    def _as_other_actions_are_written(cls, fields: Any) -> Any:
        fields = {name: value for name, value in fields.items() if name not in ("standalone", "facts")}
        if isinstance(fields.get("of"), dict) and list(fields["of"]) == ["$ref"]:
            fields["of"] = fields["of"]["$ref"]
        return fields

    @property
    def file_names(self) -> list[str]:
        return [name for name in ([self.save] if isinstance(self.save, str) else self.save) if name]

    @property
    def title(self) -> str:
        steps = {
            "filter": self.where,
            "total": self.total,
            "sort": self.sort,
            "cut": self.first or self.columns,
            "chart": self.chart,
            "save": self.save,
        }
        return f"{', '.join(name for name, asked in steps.items() if asked) or 'show'} the result"

    def carry_out(self, context: Context) -> Outcome:
        if context.request.piped and not context.progress.steps:
            raise Mistake('input is piped in, so "call" or "build" with "-" as an argument')
        if other := self._other_input(context):
            raise Mistake(f"the request is about {other}, and the last result is not")
        source = self._source(context, context.progress.steps)
        paths = [_path(name, source.result) for name in self.file_names]
        try:
            outcome = self._applied_to(source)
            files = {Path(os.path.realpath(path)): file_of(outcome.result, path, outcome.chart) for path in paths}
        except Unfit as unfit:
            raise _mistake(context, unfit, source.result) from None
        if not files:
            return outcome
        context.confirm_places(self.file_names)
        try:
            return outcome._replace(notes=(*outcome.notes, *_save(context.shell, files)))
        except Unanswered:
            raise
        except GrowshellError as error:
            return outcome._replace(error=error)

    def _other_input(self, context: Context) -> str:
        """A small model shapes the last result, whatever file the request is about."""
        if context.profile.trusted or source_step(self.of, context.progress.steps) is not None:
            return ""
        turn = result_names(context.request.turns).get(self.of or "last")
        known = " ".join([*self.file_names, turn.request if turn else ""])
        named = named_paths(context.shell, context.request.text)
        return next((name for name, path in named.items() if path.suffix and name not in known), "")

    def _source(self, context: Context, steps: Sequence[Step]) -> Outcome:
        place = source_step(self.of, steps)
        if place is None:
            return _earlier_result(context, self.of or "last")
        step = steps[place]
        assert step.outcome
        outcome = step.outcome.restored()
        if outcome.result is None and step.action["action"] == "shape":  # its file was accepted from the inbox
            earlier = Shape.model_validate(step.action)
            return earlier._applied_to(earlier._source(context, steps[:place]))
        if outcome.result is None:
            raise Mistake(f"{step.title} gave no result to shape")
        return outcome

    def _applied_to(self, source: Outcome) -> Outcome:
        """If no row or column is touched, the result stays just what it was."""
        table = table_of(source.result)
        steps = self._steps(table)
        result = steps[-1].table.rows if steps else source.result
        notes = [step.note for step in steps]
        chart = self.chart if self.chart or steps else source.chart
        is_picture = any(name.lower().endswith(".png") for name in self.file_names)
        if chart or (is_picture and not isinstance(result, bytes)):
            series = series_in(steps[-1].table if steps else table, chart)
            chart = series.kind_or_default
            notes.append(series.note)
        return Outcome("computed", result=result, notes=tuple(notes), chart=chart)

    def _steps(self, table: Table) -> list[Shaped]:
        steps: list[Shaped] = []
        renamed: dict[str, str] = {}

        def take(step: Shaped) -> Table:
            steps.append(step)
            return step.table

        if self.where:
            table = take(filter_rows(table, [each.condition() for each in self.where]))
        if self.total:
            table = take(total_rows(table, self.total.op, self.total.column, self.total.by))
            # The model has not seen the heading of the total, and calls it by what it totalled.
            names = {self.total.column, self.total.op, "total"} - {*self.total.by, *table.columns}
            renamed = dict.fromkeys(names, table.columns[-1])
        if self.sort:
            keys = [SortKey(renamed.get(each.column, each.column), each.order) for each in self.sort]
            table = take(sort_rows(table, keys))
        if self.first:
            table = take(first_rows(table, self.first))
        if self.columns:
            take(pick_columns(table, [renamed.get(name, name) for name in self.columns]))
        return steps


def source_step(of: str, steps: Sequence[Step]) -> int | None:
    """Which of the steps before it a shape works on. None means a result of an earlier request.

    With no name it is the latest. "last" passes over other shapes, so that each of several starts from the same result.
    """
    done = [place for place, step in enumerate(steps) if step.outcome and step.outcome.route != "answered"]
    named = [place for place in done if of and steps[place].action.get("id") == of]
    if named:
        return named[-1]
    if of == "last":
        done = [place for place in done if steps[place].action["action"] != "shape"]
    return done[-1] if done and of in ("", "last") else None


def _earlier_result(context: Context, name: str) -> Outcome:
    turn = result_names(context.request.turns).get(name)
    return Outcome(result=context.result(name), chart=turn.chart if turn else "")


def _mistake(context: Context, unfit: Unfit, result: object) -> Mistake:
    told = unfit.reason
    names_are_content = isinstance(result, dict) and not set(table_of(result).columns) <= set(OWN_COLUMNS)
    if isinstance(unfit, NoSuchColumn) and not names_are_content:
        told = f"{unfit.reason} {unfit.content}"
    elif unfit.content:
        with suppress(Unanswered):  # that nothing matches may well be the answer, which should not wait
            told = context.disclosed("some values of a result", unfit.content, unfit.reason)
    return Mistake(told.rstrip("."), Declined(str(unfit)))


def _path(name: str, result: object) -> Path:
    path = Path(os.path.expanduser(name))
    if path.suffix.lower() not in SUFFIXES and not isinstance(result, bytes):
        reason = f"A result can be saved as {', '.join(SUFFIXES)}, and {name} is none of them."
        raise Mistake(reason.rstrip("."), Declined(reason))
    if "\0" in name or os.path.isdir(path):
        raise Mistake(f"{name!r} is not the name of a file")
    return path


def _save(shell: Shell, files: Mapping[Path, bytes]) -> tuple[str, ...]:
    with staged(shell, list(files)) as stage:
        for path, content in files.items():
            draft = stage.inside(path)
            draft.unlink(missing_ok=True)  # it is a link, if the file exists
            draft.write_bytes(content)
        changes = keep(shell.home, _SAVER, stage, None)
    unchanged = tuple(f"{path} holds just this already." for path in files)
    return settle(shell, shell.grants.valid(_SAVER, {}), changes) or unchanged

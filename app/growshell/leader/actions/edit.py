"""edit: change or delete stored rows. Nothing is built, and the model need not see them."""

from typing import ClassVar, Literal

from pydantic import Field

from growshell.errors import BadInput, Declined
from growshell.front import Choice, Question
from growshell.generator.profiles.check import Claim, chance_of
from growshell.leader.actions.action import Action
from growshell.leader.actions.shape import Where
from growshell.leader.context import Context, Mistake
from growshell.leader.progress import Json
from growshell.outcome import Outcome
from growshell.results.operations import filter_rows
from growshell.results.table import NoSuchColumn, table_of
from growshell.runner.data import read_data
from growshell.runner.records import Record, change_records, delete_records, last_written, records_in, table_named

_MOST_CHOICES = 9


class Edit(Action):
    action: Literal["edit"]
    module: str
    table: str = ""
    where: list[Where] = Field(default_factory=list)
    which: Literal["one", "last", "all"] = "one"
    set: Json = Field(default_factory=dict)
    delete: bool = False

    small_form: ClassVar = ("action", "module", "which", "set", "delete")

    @property
    def title(self) -> str:
        return f"{'delete from' if self.delete else 'change'} the records of {self.module}"

    def carry_out(self, context: Context) -> Outcome:
        shell = context.shell
        if bool(self.set) == self.delete:
            raise Mistake('give either "set" or "delete"')
        if not (self.module.isidentifier() and shell.index.named(self.module)):
            raise Mistake(f"there is no module {self.module}")
        if not context.profile.trusted:
            self._check(context)
        records = self._picked(context, self._matching(context))
        context.confirm_after_content(self.title)
        if self.delete:
            said = delete_records(shell, self.module, records)
        else:
            said = change_records(shell, self.module, records, self.set)
        return Outcome("done", self.module, result=said, calls=(self.title,))

    def _check(self, context: Context) -> None:
        """A small model also takes a new record for a correction of the last."""
        if self.which == "all" or not (self.where or self.which == "last"):
            raise Mistake('"which" must be "last". For any other record, call a function')
        verb = "Delete" if self.delete else "Correct"
        before = [f"The request before it: {turn.request}" for turn in context.request.turns[-1:]]
        description = f"{verb} the record that was just stored."
        claim = Claim(context.request.text, f"{verb.lower()}_last_record", description, self.set, before)
        if chance_of(context.shell, claim) < 0.5:
            raise Mistake("the request is not about the last record. Call a function, or build one")

    def _matching(self, context: Context) -> list[Record]:
        tables = read_data(context.shell.home, self.module)
        try:
            records = records_in(tables, table_named(tables, self.table))
        except BadInput as error:
            raise Mistake(str(error).rstrip("."), error) from None
        if not records:
            raise BadInput(f"{self.module} has no such rows.")
        if not self.where:
            return records
        try:
            kept = filter_rows(table_of([each.fields for each in records]), [each.condition() for each in self.where])
        except NoSuchColumn as error:
            raise Mistake(error.reason.replace("The result", "the table")) from None
        matching = {id(row) for row in kept.table.rows}
        return [record for record in records if id(record.fields) in matching]

    def _picked(self, context: Context, records: list[Record]) -> list[Record]:
        if self.which == "last":
            return [last_written(context.shell, self.module, records)]
        if self.which == "all" or len(records) == 1:
            return records
        if len(records) > _MOST_CHOICES:
            raise BadInput(f"{len(records):,} rows fit that. Say which one you mean, or that you mean them all.")
        choices = [Choice(str(number), str(record)) for number, record in enumerate(records, 1)]
        question = Question("Which row do you mean?", (Choice("n", "none"), *choices), approvable=False)
        if not (answer := context.shell.ask(question)).isdecimal():
            raise Declined("No row was changed.")
        return [records[int(answer) - 1]]

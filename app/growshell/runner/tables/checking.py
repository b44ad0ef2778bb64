"""The tables of one call: its needs checked before it runs, and what it asked of them checked afterwards."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from growshell.errors import BadInput
from growshell.front import Unanswered
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import with_defaults
from growshell.runner.sandbox.calls import Returned
from growshell.runner.tables.asking import settle
from growshell.runner.tables.needs import (
    WITHOUT,
    Need,
    absence_note,
    absent_from,
    lacking,
    missing_column,
    suspicious,
    texts_of,
)
from growshell.runner.tables.receipt import Receipt, notes_for
from growshell.runner.tables.rows import GIVEN, Rows, Table, compare_units, doubts_in, given_rows, settle_doubt
from growshell.runner.tables.watch import Lookups, sees_past_tripwires
from growshell.shell import Shell
from growshell_validators.signature import Signature


class TableCheck:
    """It changes `arguments` in place as the user's answers come."""

    def __init__(
        self, shell: Shell, signature: Signature, arguments: dict[str, Any], needs: Sequence[Need], may_revise: bool
    ) -> None:
        self._may_revise = may_revise
        self._shell, self._signature, self._arguments, self._needs = shell, signature, arguments, needs
        self._tables: dict[str, Rows | Table] = {}
        for parameter in signature.inputs:
            rows = arguments.get(parameter.name)
            if rows is not None and parse_type(parameter.annotation).is_rows:
                self._tables[parameter.name] = rows if isinstance(rows, Rows | Table) else given_rows(rows)
        self._waived: set[tuple[str, str]] = set()
        """The tables, by name, and the columns that the user goes on without."""

    def prepare(self, sources: Collection[str]) -> None:
        """Ask what is known to need asking before the code runs."""
        while sees_past_tripwires(sources) and (doubts := doubts_in(self._arguments)):
            settle_doubt(self._arguments, doubts[0].key)
        for need in self._needs:
            for receipt in self._tables[need.parameter].receipts if need.parameter in self._tables else ():
                if receipt.columns:
                    self._check_need(need, receipt)

    def _check_need(self, need: Need, receipt: Receipt) -> None:
        fixed = {name for layout in need.layouts for name in layout}
        while wanted := self._not_waived(receipt, [*lacking(need, receipt.columns), *self._named(need)]):
            self._find(need.parameter, receipt, wanted[0], {*fixed, *self._named(need)})

    def _named(self, need: Need) -> list[str]:
        values = with_defaults(self._signature, self._arguments)
        return [text for name in need.column_arguments for text in texts_of(values.get(name))]

    def _not_waived(self, receipt: Receipt, names: Sequence[str]) -> list[str]:
        return [name for name in names if name not in receipt.columns and (receipt.source, name) not in self._waived]

    def has_question(self, returned: Returned) -> bool:
        """Whether the run must be discarded, and made again once `ask` has been called."""
        return bool(returned.doubt or self._first_suspicious(returned))

    def ask(self, returned: Returned) -> None:
        if returned.doubt:
            settle_doubt(self._arguments, returned.doubt)
        elif found := self._first_suspicious(returned):
            parameter, receipt, wanted = found
            self._find(parameter, receipt, wanted, returned.lookups[parameter].read)

    def stop_after_sending(self, returned: Returned) -> BadInput:
        """A run that has sent a request is never made again by itself, so its question is not kept either."""
        with suppress(Unanswered, BadInput):
            self.ask(returned)
        doubts = [doubt.problem for doubt in doubts_in(self._arguments) if doubt.key == returned.doubt]
        reason = doubts[0] if doubts else "a column was in doubt or missing"
        return BadInput(f"{self._signature.name} was stopped: {reason}. It had sent requests, so it was not run again.")

    def _first_suspicious(self, returned: Returned) -> tuple[str, Receipt, str] | None:
        for parameter, receipt, lookups in self._looked_into(returned.lookups):
            names = suspicious(receipt, lookups, self._texts(), crashed=returned.fault is not None)
            if returned.fault is None and not self._has_evidence(parameter):
                names += absent_from(receipt, lookups, self._texts())
            if wanted := self._not_waived(receipt, names):
                return parameter, receipt, wanted[0]
        return None

    def _has_evidence(self, parameter: str) -> bool:
        """Without it, nothing shows that a column is optional."""
        return any(need.layouts or need.column_arguments for need in self._needs if need.parameter == parameter)

    def _looked_into(self, lookups: Mapping[str, Lookups]) -> list[tuple[str, Receipt, Lookups]]:
        watched = [name for name in self._tables if name in lookups]
        return [(name, receipt, lookups[name]) for name in watched for receipt in self._tables[name].receipts]

    def _texts(self) -> list[str]:
        values = with_defaults(self._signature, self._arguments)
        return [text for name, value in values.items() if name not in self._tables for text in texts_of(value)]

    def _find(self, parameter: str, receipt: Receipt, wanted: str, in_use: Collection[str]) -> None:
        doubt = missing_column(self._signature.name, wanted, receipt, in_use, self._may_revise)
        answer = settle(self._shell, doubt)
        receipt.note_answer(doubt, answer)
        is_only_table = sum(len(rows.receipts) for rows in self._tables.values()) == 1
        if answer == WITHOUT:
            self._waived.add((receipt.source, wanted))
        elif is_only_table and wanted in self._texts():
            self._respell(wanted, doubt.readings[answer])
        else:
            self._rename(parameter, receipt, doubt.readings[answer], wanted)

    def _respell(self, wanted: str, column: str) -> None:
        """Where an argument named the column, the table keeps its own names."""
        for name, value in with_defaults(self._signature, self._arguments).items():
            if name not in self._tables and wanted in texts_of(value):
                if isinstance(value, str):
                    self._arguments[name] = column
                elif isinstance(value, list | tuple | set):
                    self._arguments[name] = type(value)(column if item == wanted else item for item in value)

    def _rename(self, parameter: str, receipt: Receipt, column: str, wanted: str) -> None:
        rows = self._tables[parameter]
        if isinstance(rows, Table):
            rows = self._tables[parameter] = self._arguments[parameter] = rows.rows()
        part = next(part for each, part in rows.parts() if each is receipt)
        renamed = [{wanted if name == column else name: value for name, value in row.items()} for row in rows[part]]
        rows[part] = self._arguments[parameter][part] = renamed
        receipt.columns = tuple(wanted if name == column else name for name in receipt.columns)
        if column in receipt.units:
            receipt.units[wanted] = receipt.units.pop(column)
            compare_units(rows)

    def notes(self, returned: Returned) -> list[str]:
        receipts = [receipt for rows in self._tables.values() for receipt in rows.receipts]
        notes = notes_for([receipt for receipt in receipts if receipt.source != GIVEN or receipt.remarks])
        for _, receipt, lookups in self._looked_into(returned.lookups):
            if absent := absent_from(receipt, lookups, self._texts()):
                notes.append(absence_note(self._signature.name, receipt, absent))
        return notes

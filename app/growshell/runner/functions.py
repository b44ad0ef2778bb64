"""A function of the library, with the capability that it belongs to."""

from collections.abc import Iterable
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry, Function
from growshell.data_manager.library.evidence import read_evidence
from growshell.runner.access import code_of
from growshell.runner.arguments.annotations import parse_type
from growshell.shell import Shell
from growshell_validators.signature import Signature


class StoredFunction(NamedTuple):
    entry: Entry
    function: Function

    @property
    def signature(self) -> Signature:
        return self.function.signature

    @property
    def name(self) -> str:
        """As `growshell run` takes it."""
        own = self.signature.name
        return own if own == self.entry.name else f"{self.entry.name}.{own}"

    @property
    def description(self) -> str:
        return self.function.description or self.entry.description

    @property
    def uses_web(self) -> bool:
        return bool(self.entry.needs.hosts) or "requests" in self.entry.dependencies

    @property
    def takes_files(self) -> bool:
        types = [parse_type(each.annotation) for each in self.signature.inputs]
        return any(kind.is_path or kind.is_rows for kind in types)


def functions_of(entries: Iterable[Entry]) -> list[StoredFunction]:
    """Those that can run, once each."""
    usable = {entry.name: entry for entry in entries if not entry.problem}
    return [StoredFunction(entry, function) for entry in usable.values() for function in entry.public]


def is_repeatable(shell: Shell, stored: StoredFunction) -> bool:
    """Whether running it on made-up inputs is harmless, and shows all that it does."""
    evidence = read_evidence(shell.library, stored.entry)
    varies = evidence is not None and evidence.result_kind in ("random", "open")
    return not (varies or stored.signature.keeps_data or stored.uses_web or code_of(shell, stored.entry).needs)

"""Serving a request that is one of an application's own sentences."""

from contextlib import suppress
from functools import cache

from growshell.data_manager.index.entries import Entry
from growshell.errors import BadInput
from growshell.leader.request import Request
from growshell.runner.call import Call
from growshell.runner.data import read_data
from growshell.screens.checks import problem_of
from growshell.screens.declaration import Screen, screen_in
from growshell.screens.sentences import arguments_in, sentences_in
from growshell.shell import Shell


def sentence_call(shell: Shell, request: Request) -> Call | None:
    """The call, if the sentences of the library give one and only one."""
    calls: list[Call] = []
    for entry in () if request.piped else shell.index.importers("tinydb"):
        with suppress(BadInput):  # a header that was broken by hand
            calls += _calls(shell, entry, request.text)
    calls = [call for call in calls if f"{call.capability}.{call.function}" != request.excluded]
    return calls[0] if calls and all(call == calls[0] for call in calls) else None


def _calls(shell: Shell, entry: Entry, text: str) -> list[Call]:
    @cache
    def stored() -> dict[str, str]:
        rows = [row for table in read_data(shell.home, entry.name).values() for row in table.values()]
        return {value.casefold(): value for row in rows for value in row.values() if isinstance(value, str)}

    source = shell.source(entry)
    signatures = {function.signature.name: function.signature for function in entry.public}
    screen, calls = screen_in(source) or Screen(), []
    for sentence in sentences_in(source):
        if not problem_of(sentence, list(signatures.values())):
            arguments = arguments_in(text, sentence, signatures[sentence.call], screen, stored)
            calls += [] if arguments is None else [Call(entry.name, sentence.call, arguments)]
    return calls

"""What both fronts need to know of an outcome, or of a saved turn, to draw it for a person."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from growshell.data_manager.state.conversations import Conversations, Turn
from growshell.data_manager.state.preferences import preferences
from growshell.errors import GrowshellError
from growshell.outcome import Outcome, Saved
from growshell.rendering.style import PLAIN, Style, style_of
from growshell.rendering.text import counted
from growshell.results.table import table_of
from growshell.screens.declaration import screen_in
from growshell.shell import Shell

_ROWS_COMPARED = 20


class Origin(NamedTuple):
    """Where a result came from, which decides what in it is money."""

    result: object = None
    capability: str = ""
    function: str = ""
    context: object = ()


def origin_of(end: Outcome | Turn, turns: Sequence[Turn]) -> Origin:
    """`turns` are those of the conversation, up to and with this one."""
    context = [end.arguments, end.notes, end.saved, [turn.request for turn in turns[-1:]]]
    if not _is_reshaped(end):
        function = end.function or (end.calls[0] if len(end.calls) == 1 else "")
        return Origin(end.result, end.capability or "", function, context)
    for place in reversed(range(len(turns) - 1)):
        turn = turns[place]
        if (isinstance(turn.result, list | dict) or turn.large_result) and not _is_reshaped(turn):
            source = origin_of(turn, turns[: place + 1])
            rows = table_of(source.result).rows
            if all(row in rows for row in table_of(end.result).rows[:_ROWS_COMPARED]):
                return source
            return Origin(end.result, source.capability, "", [context, source])
    return Origin(end.result, context=context)


def origin_now(shell: Shell, outcome: Outcome) -> Origin:
    """Of the outcome that the shell has just recorded."""
    turns: list[Turn] = []
    with suppress(GrowshellError):
        if shell.conversation:
            turns = Conversations(shell.home).turns(shell.conversation, None if _is_reshaped(outcome) else 1)
    return origin_of(outcome, turns)


def _is_reshaped(end: Outcome | Turn) -> bool:
    """Whether it is an earlier result, filtered, totalled or charted."""
    return end.route == "computed" and not (end.function or end.program or end.calls)


def style_for(shell: Shell, origin: Origin) -> Style:
    """A result is shown even if the preferences, or its capability's header, cannot be read."""
    result, capability, function, context = origin
    with suppress(GrowshellError):
        if preferences(shell.home).chosen:
            entry = shell.index.get(capability) if capability else None
            screen = screen_in(shell.source(entry)) if entry else None
            money = screen.money if screen else ()
            return style_of(shell.home, result, capability=capability, function=function, money=money, context=context)
    return PLAIN


def is_own_words(end: Outcome | Turn) -> bool:
    """Whether the result is the model's reply, which is Markdown."""
    if end.route != "answered":
        return False
    from growshell.leader.actions.say import OWN_WORDS

    return OWN_WORDS in end.notes and isinstance(end.result, str)


def saved_in_words(saved: Sequence[Saved], capability: str | None, style: Style) -> str:
    sentences = []
    for verb, rows, fields in saved:
        link = {"Added": "to", "Changed": "in", "Removed": "from"}[verb]
        sentence = f"{verb} {counted(rows, 'row')} {link} {capability}"
        cells = [f"{name} {_cell(value, name, style)}" for name, value in fields.items() if value not in (None, "")]
        sentences.append(f"{sentence}: {', '.join(cells)}." if cells else f"{sentence}.")
    return " ".join(sentences)


def _cell(value: object, name: str, style: Style) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # A function whose results are all money may store other numbers too.
    return " ".join(style._replace(function="").cell(value, name).split())

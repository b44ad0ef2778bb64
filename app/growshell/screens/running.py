"""Getting a panel's content. The run has no effects, asks nothing and is recorded nowhere."""

from contextlib import suppress
from typing import NamedTuple

from growshell.cancel import Cancel
from growshell.errors import GrowshellError, Waiting, storage_failure
from growshell.front import ReadOnly
from growshell.home import Home
from growshell.outcome import Outcome
from growshell.rendering.style import PLAIN, Style, style_of
from growshell.results.table import Unfit
from growshell.runner.blame import blame, is_deliberate
from growshell.runner.call import Call, Crashed, perform
from growshell.runner.crashes import noted
from growshell.runner.data import read_data
from growshell.runner.records import records_in
from growshell.runner.schedules import posted_result
from growshell.screens.boards import Tile
from growshell.screens.declaration import Screen, screen_in
from growshell.screens.views import View, view_of
from growshell.shell import Shell

NUMBER = "#"
"""The column of a stored row's number."""


class Shown(NamedTuple):
    result: object = None
    view: View | None = None
    """None after an error, and for a result that is drawn as the conversation would draw it."""
    style: Style = PLAIN
    notes: tuple[str, ...] = ()
    error: GrowshellError | None = None

    @property
    def problem(self) -> str:
        if isinstance(self.error, Waiting):
            return f"A panel cannot ask, or send anything. Run it yourself to be asked: {self.error.pending.question}"
        return plain_message(self.error) if self.error else ""

    @property
    def can_be_repaired(self) -> bool:
        if isinstance(self.error, Crashed):
            fault = self.error.fault
            return fault.kind != "exception" or blame(fault, {}, self.error.hindered) == "code"
        return isinstance(self.error, Unfit)


def plain_message(error: GrowshellError) -> str:
    """What the code said, if it refused on purpose."""
    if isinstance(error, Crashed) and is_deliberate(error.fault):
        return error.fault.message.partition(": ")[2] or error.fault.message
    return str(error)


def show(home: Home, tile: Tile, cancel: Cancel) -> Shown:
    front, panel = ReadOnly(), tile.panel
    front.cancel = cancel
    try:
        shell = Shell(home, front)
        outcome = _outcome(shell, tile)
        if outcome.error:
            return Shown(notes=outcome.notes, error=outcome.error)
        style = style_of(
            home,
            outcome.result,
            capability=tile.capability,
            function=panel.show,
            money=_declared_money(shell, tile.capability) if tile.posted else tile.money,
            context=panel.arguments,
        )
        return Shown(outcome.result, None if tile.posted else view_of(panel, outcome.result), style, outcome.notes)
    except GrowshellError as error:
        return Shown(error=error)
    except OSError as error:
        return Shown(error=storage_failure(error))


def repair_words(shell: Shell, tile: Tile, shown: Shown) -> list[str]:
    """The command that mends a panel. It quotes nothing of the data, since a model reads it."""
    call, error = _call_of(tile), shown.error
    if isinstance(error, Crashed) and error.fault.kind == "exception":
        if noted(shell, call, None, Outcome(), error).notes:
            return ["repair", tile.capability]
        reason = f"It raises {error.fault.exception}."
    else:
        reason = error.reason if isinstance(error, Unfit) else str(error)
    kind = tile.panel.kind or "a panel"
    return ["revise", tile.capability, f"Mend {call.function}, which its screen cannot show as {kind}. {reason}"]


def _declared_money(shell: Shell, capability: str) -> tuple[str, ...]:
    """A schedule's result is shown even if its capability is gone, or cannot be read."""
    with suppress(GrowshellError):
        for entry in shell.index.named(capability) if capability else ():
            return (screen_in(shell.source(entry)) or Screen()).money
    return ()


def _call_of(tile: Tile) -> Call:
    return Call(tile.capability, tile.panel.show, tile.panel.arguments)


def _outcome(shell: Shell, tile: Tile) -> Outcome:
    if tile.posted:
        return posted_result(tile.posted)
    if tile.panel.records:
        records = records_in(read_data(shell.home, tile.capability), tile.panel.records)
        return Outcome(result=[{NUMBER: None} | each.fields | {NUMBER: each.number} for each in records])
    return perform(shell, _call_of(tile))

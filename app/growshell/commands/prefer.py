from datetime import date
from typing import Any

import click

from growshell.data_manager.state.database import transaction
from growshell.data_manager.state.preferences import DATE_FORMS, MARKS, Preferences, preferences, save_preferences
from growshell.rendering.style import Style
from growshell.report import Report, Section, said
from growshell.shell import Shell

_LONGEST_SYMBOL = 5
_DECIMALS = click.IntRange(0, 10)
_NAMES = [name.replace("_", "-") for name in Preferences._fields]


@click.command("prefer")
@click.option("--money-symbol", metavar="TEXT", help="Such as £ or CHF.")
@click.option("--money-place", type=click.Choice(["before", "after"]), help="Where the symbol stands.")
@click.option("--money-decimals", type=_DECIMALS, metavar="N", help="With a symbol, the default is 2.")
@click.option("--money-word", multiple=True, metavar="WORD", help="Take numbers under this name for money too.")
@click.option("--decimals", type=_DECIMALS, metavar="N", help="Of other numbers that are not whole.")
@click.option("--thousands", type=click.Choice(list(MARKS)), help="The mark between thousands.")
@click.option("--decimal-mark", type=click.Choice(["point", "comma"]), help="The mark before the decimals.")
@click.option("--dates", type=click.Choice(list(DATE_FORMS), case_sensitive=False), help="The form of dates.")
@click.option("--clear", multiple=True, type=click.Choice(["all", *_NAMES]), help="Go back to the default.")
@click.pass_obj
def command(shell: Shell, /, clear: tuple[str, ...], **options: Any) -> Report:
    """List or set how money, numbers and dates are shown."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if not (given or clear):
        chosen = preferences(shell.home).chosen
        rows = [{"preference": name.replace("_", "-"), "value": value} for name, value in chosen.items()]
        return Report(chosen, [Section(rows or "No preference is set. `growshell prefer --help` lists them.")])
    with transaction(shell.home):
        kept: dict[str, Any] = {} if "all" in clear else preferences(shell.home).chosen
        for name in clear:
            kept.pop(name.replace("-", "_"), None)
        if "money_word" in given:
            given["money_word"] = sorted({*kept.get("money_word", ()), *map(str.lower, given["money_word"])})
        wanted = Preferences(**(kept | given))
        _check(wanted)
        save_preferences(shell.home, wanted)
    style = Style(wanted)
    price, number, day = style.cell(1234.5, "price"), style.cell(12345.678), style.cell(date(2025, 3, 31))
    return said(f"From now on money is shown as {price}, other numbers as {number} and dates as {day}.")


def _check(wanted: Preferences) -> None:
    symbol = wanted.money_symbol
    if len(symbol) > _LONGEST_SYMBOL or not symbol.isprintable() or any(each in "0123456789-" for each in symbol):
        raise click.UsageError(f"A money symbol has up to {_LONGEST_SYMBOL} characters, and no digit or minus.")
    if wanted.thousands == wanted.decimal_mark:
        raise click.UsageError(f"A {wanted.thousands} cannot be both --thousands and --decimal-mark. Give both.")

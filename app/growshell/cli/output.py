"""Results on standard output, and all else on standard error."""

import json
import sys
from typing import Literal

from growshell.cli.terminal import Terminal
from growshell.errors import Waiting
from growshell.outcome import Outcome
from growshell.rendering.folding import call_in_words
from growshell.rendering.text import as_rows, as_text, inert, summary
from growshell.report import Report
from growshell.runner.values import plain
from growshell.shell import Shell

TableFormat = Literal["csv", "json", "jsonl"]


def print_json(value: object) -> None:
    print(json.dumps(value))


def show_outcome(
    outcome: Outcome, terminal: Terminal, as_json: bool, table_format: TableFormat | None, shell: Shell | None = None
) -> None:
    """With no shell, the outcome is only an error."""
    terminal.settle()
    if printed := terminal.take_unended() if outcome.was_live else outcome.printed:
        terminal.say(printed.rstrip("\n"))
    if as_json:
        print_json(outcome.as_json())
    elif outcome.is_stream and outcome.was_live and terminal.streams_as:
        pass  # its values have been written
    elif table_format == "jsonl":
        if not (outcome.error or _only_wrote(outcome)):
            terminal.write_values(outcome.result if isinstance(outcome.result, list) else [outcome.result])
    elif shell and sys.stdout.isatty() and not table_format:
        for part in outcome.parts:
            print(inert(call_in_words(part.function, part.arguments)))
            _draw(shell, part)
        if not (outcome.parts or outcome.error):
            _draw(shell, outcome)
    elif not (outcome.error or _only_wrote(outcome)):
        _show_result(outcome, table_format)
    sys.stdout.flush()
    if shell and outcome.saved:
        from growshell.rendering.answers import origin_now, saved_in_words, style_for

        style = style_for(shell, origin_now(shell, outcome))
        terminal.say(f"{saved_in_words(outcome.saved, outcome.capability, style)} To reverse it: growshell undo")
    for note in outcome.notes:
        terminal.say(note)
    if isinstance(outcome.error, Waiting) and outcome.error.evidence:
        terminal.say(outcome.error.evidence.rstrip("\n"))
    if outcome.error:
        terminal.say(f"growshell: {outcome.error}")
    if outcome.route and (terminal.attended or outcome.usage.calls):
        terminal.say(summary(outcome))


def _only_wrote(outcome: Outcome) -> bool:
    """Files, or a capability that was not called."""
    only_built = outcome.route in ("built", "revised") and outcome.function is None and bool(outcome.notes)
    return outcome.result is None and (only_built or any(note.startswith("Applied:") for note in outcome.notes))


def _show_result(outcome: Outcome, table_format: Literal["csv", "json"] | None) -> None:
    result = outcome.result
    if table_format:
        from growshell.runner.tables import write_rows

        sys.stdout.write(write_rows(as_rows(result), table_format))
    elif isinstance(result, bytes):
        sys.stdout.buffer.write(result)
    else:
        whole = isinstance(result, float) and result.is_integer() and abs(result) < 2**53
        text = as_text(int(result) if whole and isinstance(result, float) else result)
        print(text, end="" if text.endswith("\n") else "\n")


def _draw(shell: Shell, outcome: Outcome) -> None:
    if outcome.result is None:
        return
    from rich.console import Console

    from growshell.rendering.answers import is_own_words, origin_now, style_for
    from growshell.rendering.values import render_markdown, render_value

    style = style_for(shell, origin_now(shell, outcome))
    if is_own_words(outcome):
        Console().print(render_markdown(str(outcome.result)))
    elif outcome.chart:
        from growshell.rendering.chart import Chart
        from growshell.results.series import series_in
        from growshell.results.table import table_of

        Console().print(Chart(series_in(table_of(outcome.result), outcome.chart), style))
    else:
        Console().print(render_value(outcome.result, style=style), soft_wrap=isinstance(outcome.result, str))


def show_report(report: Report, terminal: Terminal, as_json: bool) -> None:
    terminal.settle()
    if as_json:
        print_json(plain(report.value))
        return
    if report.export and not sys.stdout.isatty():
        sys.stdout.write(report.export)
        return
    from rich.console import Console

    from growshell.rendering.values import render_section

    console = Console(width=None if sys.stdout.isatty() else 200)
    for place, section in enumerate(report.sections):
        if place and section.title:
            print()
        if isinstance(section.body, str) and not sys.stdout.isatty():
            print(inert("\n".join(filter(None, [section.title, section.body.rstrip("\n")]))))
        else:
            console.print(render_section(section), soft_wrap=isinstance(section.body, str))

"""The `growshell` command."""

import copy
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from growshell.cli.output import TableFormat, show_outcome, show_report
from growshell.cli.terminal import Terminal
from growshell.commands import BY_TASK, command_names, load_command, summary_of
from growshell.errors import BadInput, Cancelled, ExitCode, GrowshellError, storage_failure
from growshell.home import open_home
from growshell.outcome import Outcome
from growshell.privacy.pushes import new_hook_problem
from growshell.report import Report
from growshell.runner.startup import open_shell
from growshell.shell import Shell

_HOME = click.Option(["--home"], metavar="DIR", help="The home to use, instead of GROWSHELL_HOME or the default.")
_EVERYWHERE = (
    click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON value."),
    click.Option(["--yes"], is_flag=True, help="Approve what this command would ask."),
    _HOME,
)
_FOR_RESULTS = (
    click.Option(
        ["--timeout"],
        type=click.FloatRange(0, 1e7, min_open=True),
        metavar="SECONDS",
        help="The time limit of the run.",
    ),
    click.Option(
        ["--format", "table_format"],
        type=click.Choice(["csv", "json", "jsonl"]),
        help="Write the result as rows; with jsonl, each as it comes.",
    ),
)


class Commands(click.Group):
    """Loads a command only when it is named, and gives it the options of this front."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return command_names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = load_command(cmd_name)
        return command and _for_this_front(command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, command_names()))
        for task, names in BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), summary_of(name)) for name in names])


def _for_this_front(command: click.Command) -> click.Command:
    def callback(
        as_json: bool,
        yes: bool,
        home: str | None,
        timeout: float | None = None,
        table_format: TableFormat | None = None,
        **own: Any,
    ) -> int:
        context, terminal = click.get_current_context(), Terminal(yes)
        if not as_json and (table_format == "jsonl" or (sys.stdout.isatty() and not table_format)):
            terminal.streams_as = "jsonl" if table_format else "text"
        try:
            context.obj = shell = open_shell(open_home(home or context.find_root().params["home"]), terminal)
            shell.timeout, shell.approves_all = timeout, yes
            if problem := new_hook_problem(shell.home):
                terminal.say(problem)
            assert command.callback
            ending: Outcome | Report = command.callback(**own)
        finally:
            terminal.settle()
        if terminal.reader_has_left:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return ExitCode.DONE
        if isinstance(ending, Outcome) and ending.opens and command.name == "open":
            return _open_screen(shell, ending.opens, terminal, as_json)
        if isinstance(ending, Outcome):
            show_outcome(ending, terminal, as_json, table_format, shell)
            if ending.opens and ending.route == "done" and ending.result is None and not as_json:
                return _open_screen(shell, ending.opens, terminal, as_json)
        else:
            show_report(ending, terminal, as_json)
        return ending.exit_code

    dressed = copy.copy(command)
    dressed.params = [*command.params, *(_FOR_RESULTS if command.name in ("ask", "run") else ()), *_EVERYWHERE]
    dressed.callback = callback
    return dressed


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _open_screen(shell: Shell, name: str, terminal: Terminal, as_json: bool) -> int:
    if _has_terminal() and not as_json:
        from growshell.tui.app import open_app

        open_app(shell.home, name)
        return ExitCode.DONE
    from growshell.screens.printing import printed_screen

    report = printed_screen(shell, name)
    show_report(report, terminal, as_json)
    return report.exit_code


@click.group(
    cls=Commands, invoke_without_command=True, params=[_HOME], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="growshell")
@click.pass_context
def growshell(context: click.Context, home: str | None) -> None:
    """A terminal app that grows the features you ask for. With no command, it opens the app.

    Try: growshell ask "Convert 68 degrees Fahrenheit to Celsius". For more on a command: growshell COMMAND --help
    """
    if context.invoked_subcommand:
        return
    if not _has_terminal():
        raise BadInput("The app needs a terminal. In a script, use `growshell ask`; `growshell --help` lists the rest.")
    from growshell.tui.app import open_app

    open_app(open_home(home))


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An escape such as \xeb would spoil JSON, so only a terminal with a real charset keeps its own.
        own = sys.stdout.isatty() and sys.stdout.encoding != "ascii"
        sys.stdout.reconfigure(encoding=sys.stdout.encoding if own else "utf-8", errors="backslashreplace")
    try:
        if instruction := os.environ.get("_GROWSHELL_COMPLETE"):
            from growshell.sharing.completion import completions

            print(completions(growshell, instruction))
            return ExitCode.DONE
        return growshell.main(words, "growshell", standalone_mode=False) or ExitCode.DONE
    except BrokenPipeError:
        return ExitCode.DONE
    except (Exception, KeyboardInterrupt) as error:
        outcome = Outcome(error=_explained(error))
        show_outcome(outcome, Terminal(False), "--json" in words, None)
        return outcome.exit_code


def _explained(error: BaseException) -> GrowshellError:
    match error:
        case GrowshellError():
            return error
        case KeyboardInterrupt() | click.Abort():
            return Cancelled()
        case click.UsageError(ctx=context) if context:
            return BadInput(f"{error.format_message()} See: {context.command_path} --help")
        case click.ClickException():
            return BadInput(error.format_message())
        case OSError():
            return storage_failure(error)
    return _Unforeseen(error)


class _Unforeseen(GrowshellError):
    kind = "internal"
    exit_code = ExitCode.FAILED

    def __init__(self, error: BaseException) -> None:
        import tempfile
        import traceback

        kept = ""
        with suppress(OSError):
            handle, path = tempfile.mkstemp(".log", "growshell-")
            with os.fdopen(handle, "w") as file:
                traceback.print_exception(error, file=file)
            kept = f" Please report it with {path}."
        super().__init__(f"A fault in growshell itself stopped this: {error!r:.300}.{kept}")

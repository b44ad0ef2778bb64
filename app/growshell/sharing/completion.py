"""Tab completion in bash, zsh and fish. Click knows the commands; this adds the library's names and options."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click
from click.shell_completion import CompletionItem, ShellComplete, get_completion_class

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.folders import Folders, module_name
from growshell.errors import BadInput, GrowshellError
from growshell.front import Unattended
from growshell.home import open_home
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import option_of
from growshell.runner.call import find_function
from growshell.shell import Shell

VARIABLE = "_GROWSHELL_COMPLETE"
SHELLS = ("bash", "zsh", "fish")
_MOST_DESCRIBED = 50
_OTHER_NAMES = ("secret", "config", "model")
"""Commands whose NAME is not a capability's."""


def completer(root: click.Command, shell_name: str) -> ShellComplete:
    if not (kind := get_completion_class(shell_name)):
        raise BadInput(f"There is no completion for {shell_name!r}. There is for {', '.join(SHELLS)}.")
    return kind(root, {}, "growshell", VARIABLE)


def completions(root: click.Group, instruction: str) -> str:
    """The reply to a shell that has set VARIABLE to `instruction`, such as `bash_complete`."""
    shell_name, _, action = instruction.partition("_")
    dialect = completer(root, shell_name)
    if action == "source":
        return dialect.source()
    words, start = dialect.get_completion_args()
    items = None
    with suppress(GrowshellError, OSError):  # running the line will report it
        items = _from_library(root, words, start)
    return "\n".join(map(dialect.format_completion, dialect.get_completions(words, start) if items is None else items))


def _from_library(root: click.Group, words: list[str], start: str) -> list[CompletionItem] | None:
    """None where the next word is not the library's to suggest."""
    outer = root.make_context("growshell", list(words), resilient_parsing=True)
    rest = outer.args
    name = words[len(words) - len(rest) - 1] if len(words) > len(rest) else ""
    if not (command := root.get_command(outer, name)):
        return None
    context = command.make_context(name, list(rest), outer, resilient_parsing=True)
    given, home = context.params, context.params.get("home") or outer.params["home"]
    if home and not Path(home).expanduser().is_dir():
        return None
    shell = Shell(open_home(home), Unattended())
    call: Sequence[str] | None = None
    if name == "run":
        call = [given["name"], *(given["options"] or ())] if given["name"] else []
    elif name == "schedule" and given["action"] == "add" and given["words"]:
        call = given["words"][1:]
    if call:
        return _options(shell, call[0], call[1:], start)
    valued = {
        word for each in command.params if isinstance(each, click.Option) and not each.is_flag for word in each.opts
    }
    if start.startswith("-") or words[-1] in valued:
        return None
    arguments = (each for each in command.params if isinstance(each, click.Argument))
    typed = click.core.ParameterSource.COMMANDLINE
    unfilled = (
        each.name for each in arguments if each.nargs < 0 or context.get_parameter_source(each.name or "") != typed
    )
    if call is not None or (name not in _OTHER_NAMES and next(unfilled, None) in ("name", "names")):
        return _names(shell, start, functions=call is not None)
    return None


def _names(shell: Shell, start: str, functions: bool) -> list[CompletionItem]:
    stored = {module_name(path) for path in Folders(shell.home.library).modules()}
    names = sorted(name for name in stored if name.startswith(start.partition(".")[0]))
    if len(names) > _MOST_DESCRIBED:
        return [CompletionItem(name) for name in names]
    entries = [entry for name in names for entry in shell.index.named(name)[:1]]
    targets = [target for entry in entries for target in _targets(entry, functions).items()]
    return [CompletionItem(word, help=_hint(about)) for word, about in targets if word.startswith(start)]


def _targets(entry: Entry, functions: bool) -> dict[str, str]:
    if functions and len(entry.public) > 1:
        return {f"{entry.name}.{each.signature.name}": each.description for each in entry.public}
    return {entry.name: entry.description}


def _options(shell: Shell, target: str, done: Sequence[str], start: str) -> list[CompletionItem]:
    parameters = {option_of(each.name): each for each in find_function(shell, target)[1].signature.inputs}
    if done and (parameter := parameters.get(done[-1])) and not start.startswith("--"):
        wanted = parse_type(parameter.annotation)
        if wanted.is_path or wanted.is_rows:
            return [CompletionItem(start, "file")]
        choices = ("true", "false") if wanted.kind == "bool" else map(str, wanted.choices)
        # Bash puts a completion on the line unquoted, and a choice is a capability's own text.
        return [CompletionItem(each) for each in choices if each.startswith(start) and shlex.quote(each) == each]
    return [
        CompletionItem(option, help=_hint(parameter.annotation))
        for option, parameter in parameters.items()
        if option.startswith(start) and (option not in done or parse_type(parameter.annotation).is_collection)
    ]


def _hint(text: str) -> str:
    return "".join(filter(str.isprintable, text.partition("\n")[0]))[:80]

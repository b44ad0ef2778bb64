"""What may come next in a line that starts with a slash, or in a path that starts with an @."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import click

from growshell.commands import command_names
from growshell.data_manager.index.entries import Entry, Function
from growshell.errors import GrowshellError
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import option_of, usage
from growshell.tui.actions import ACTIONS
from growshell.tui.library.reader import Shelf
from growshell.tui.prompt.lines import context_of, described_commands, is_slash_line
from growshell_validators.signature import Signature

MOST = 40
_LAST_WORD = re.compile(r"(?:\\.|[^\s\\])*\Z")
_MENTION = re.compile(r"(?<![^\s(])@((?:\\.|[^\s\\])*)\Z")


class Completion(NamedTuple):
    label: str
    hint: str
    line: str
    """The whole line, once this is taken."""


class _Word(NamedTuple):
    text: str
    hint: str = ""


def can_complete(line: str) -> bool:
    return len(line) < 2_000 and (is_slash_line(line) or bool(_MENTION.search(line)))


def complete(line: str, shelf: Shelf) -> list[Completion]:
    if not can_complete(line):
        return []
    mention = None if is_slash_line(line) else _MENTION.search(line)
    if mention:
        start = re.sub(r"\\(.)", r"\1", mention[1])
        return _completions(line[: mention.start(1)], list(islice(_paths(start), MOST)))
    last = _LAST_WORD.search(line[1:])
    if last is None:
        return []
    before = line[: last.start() + 1]
    try:
        found = list(islice(_words(shlex.split(before[1:]), "".join(shlex.split(last[0])), shelf), MOST))
    except (ValueError, GrowshellError):  # inside quotes, or a fault that running the line will report
        return []
    return _completions(before, found)


def _completions(before: str, found: Sequence[_Word]) -> list[Completion]:
    return [Completion(text, hint, before + _escaped(text) + " " * (text[-1] != "/")) for text, hint in found if text]


def target_of(entry: Entry, function: Function) -> str:
    return entry.name if len(entry.public) == 1 else f"{entry.name}.{function.signature.name}"


def _escaped(text: str) -> str:
    return re.sub(r"""([\s'"\\])""", r"\\\1", text)


def _words(done: Sequence[str], start: str, shelf: Shelf) -> Iterator[_Word]:
    if not done:
        own = [_Word(action.word, action.about) for action in ACTIONS if action.word.startswith(start)]
        described = [_Word(*pair) for pair in described_commands(start).items()]
        targets = list(_targets(start, shelf))
        prefixed = [word for word in targets if start and word.text.startswith(start)]
        best = sorted([*prefixed, *described, *own], key=lambda word: word.text != start)
        yield from [*best, *(word for word in targets if word not in prefixed)]
    elif list(done) == ["run"]:
        yield from _targets(start, shelf)
    elif done[0] in command_names() and done[0] != "run":
        yield from _of_command(done, start, shelf)
    elif signature := _signature(done[done[0] == "run"], shelf):
        yield from _of_capability(signature, done, start)


def _targets(start: str, shelf: Shelf) -> Iterator[_Word]:
    name, _, function_start = start.partition(".")
    for entry in shelf.matching(name, MOST):
        for function in entry.public:
            if function.signature.name.startswith(function_start):
                yield _Word(target_of(entry, function), function.description or entry.description)


def _signature(target: str, shelf: Shelf) -> Signature | None:
    name, _, wanted = target.replace("-", "_").partition(".")
    functions = entry.public if (entry := shelf.by_name.get(name)) else ()
    found = [each for each in functions if len(functions) == 1 or each.signature.name == (wanted or name)]
    return found[0].signature if found else None


def _of_capability(signature: Signature, done: Sequence[str], start: str) -> Iterator[_Word]:
    parameters = {option_of(parameter.name): parameter for parameter in signature.inputs}
    if parameter := parameters.get(done[-1]):
        wanted = parse_type(parameter.annotation)
        if wanted.is_path or wanted.is_rows:
            yield from _paths(start)
        choices = ("true", "false") if wanted.kind == "bool" else map(str, wanted.choices)
        yield from (_Word(choice) for choice in choices if choice.startswith(start))
        return
    for option, parameter in parameters.items():
        if option.startswith(start) and option not in done:
            default = "" if parameter.default is None else f", default {parameter.default}"
            yield _Word(option, takes(signature, parameter.name) + default)


def takes(signature: Signature, name: str) -> str:
    """The kind of value for one parameter, as its usage line puts it."""
    alone = tuple(parameter._replace(default=None) for parameter in signature.inputs if parameter.name == name)
    return usage(signature._replace(parameters=alone)).partition(" ")[2]


def _of_command(done: Sequence[str], start: str, shelf: Shelf) -> Iterator[_Word]:
    parameters = context_of(done[0]).command.params
    options = {each.opts[-1]: each for each in parameters if isinstance(each, click.Option)}
    if start.startswith("-"):
        yield from (_Word(name, each.help or "") for name, each in options.items() if name.startswith(start))
        return
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    place = sum(not word.startswith("-") for word in done[1:])
    valued = [options[done[-1]]] if done[-1] in options and not options[done[-1]].is_flag else []
    filling = next(iter([*valued, *arguments[place:]]), None)
    if filling is None:
        return
    if isinstance(filling.type, click.Choice):
        yield from (_Word(str(choice)) for choice in filling.type.choices if str(choice).startswith(start))
    elif isinstance(filling.type, click.Path):
        yield from _paths(start)
    elif filling.name in ("name", "names") and done[0] not in ("secret", "config", "model"):
        yield from (_Word(entry.name, entry.description) for entry in shelf.matching(start, MOST))


def _paths(start: str) -> Iterator[_Word]:
    folder, name = os.path.split(start)
    with suppress(OSError), os.scandir(os.path.expanduser(folder or ".")) as items:
        found = [item for item in items if _folded(item.name).startswith(_folded(name))]
        for item in sorted(found, key=lambda item: (not item.name.startswith(name), item.name)):
            if name or not item.name.startswith("."):
                yield _Word(os.path.join(folder, item.name) + "/" * item.is_dir())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.casefold())

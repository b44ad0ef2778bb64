"""Which commands the Leader may run for the user. It can never grant, approve, or change a setting that guards them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import click

from growshell.commands import command_names, load_command
from growshell.commands.pin import places_in
from growshell.data_manager.state.preferences import DATE_FORMS, MARKS, Preferences
from growshell.errors import BadInput, Declined
from growshell.leader.commands import ParsedCommand
from growshell.outcome import Outcome
from growshell.report import Report
from growshell.shell import Shell


class _Allowed(NamedTuple):
    """A parameter that is in neither list must keep its default, so a new option is closed until it is listed."""

    usage: str
    showing: tuple[str, ...] = ()
    """Parameters that choose what is shown."""
    changing: tuple[str, ...] = ()
    """Parameters with which it changes something."""
    always_changes: bool = False
    actions: tuple[str, ...] = ("list",)


_ALLOWED = {
    "undo": _Allowed(
        "undo [ID] | undo --list: reverse a run's changes to files and data", ("listing",), ("run_id",), True
    ),
    "keep": _Allowed(
        "keep NAME --description TEXT: make a capability of the last computed program",
        (),
        ("name", "description", "topic"),
    ),
    "program": _Allowed("program: show it"),
    "rollback": _Allowed("rollback NAME [--to VERSION]: go back to earlier code", (), ("name", "to")),
    "retire": _Allowed("retire NAME", (), ("name",)),
    "restore": _Allowed("restore [NAME]", (), ("name", "to")),
    "freeze": _Allowed("freeze [NAME]", (), ("name",)),
    "repair": _Allowed("repair [NAME]: mend the last crash", (), ("name",), True),
    "check": _Allowed("check [NAME]: rerun tests", ("names",), (), True),
    "reflect": _Allowed("reflect [THEME]: propose improvements", ("theme",), (), True),
    "schedule": _Allowed("schedule [remove ID]", (), ("words",), actions=("list", "remove")),
    "facts": _Allowed(
        "facts [forget 'ITS EXACT TEXT' | log | rollback]", (), ("what",), actions=("list", "forget", "log", "rollback")
    ),
    "prefer": _Allowed(
        "prefer [--money-symbol £] [--money-place before|after] [--money-decimals N] [--money-word FIELD]"
        f" [--decimals N] [--thousands {'|'.join(MARKS)}] [--decimal-mark point|comma] [--dates {'|'.join(DATE_FORMS)}]"
        " [--clear all|OPTION]: how every result is shown from now on",
        (),
        (*Preferences._fields, "clear"),
    ),
    "grants": _Allowed("grants [revoke NAME]", ("name",), actions=("list", "revoke")),
    "proposals": _Allowed("proposals [show|reject ID]", ("held_id",), actions=("list", "show", "reject")),
    "data": _Allowed("data NAME: show its stored rows", ("name",)),
    "open": _Allowed("open NAME: show its screen", ("name",)),
    "pin": _Allowed(
        "pin [NAME[.FUNCTION] [--PARAMETER VALUE]...]: show it on the home screen, whenever the app opens",
        (),
        ("name", "options"),
    ),
    "unpin": _Allowed("unpin NAME[.FUNCTION]", (), ("name",)),
    "tree": _Allowed("tree"),
    "show": _Allowed("show NAME", ("name",)),
    "log": _Allowed("log [NAME]", ("name", "limit")),
    "diff": _Allowed("diff NAME [OLD NEW]", ("name", "old", "new")),
    "journal": _Allowed("journal", ("limit",)),
    "replies": _Allowed("replies [NAME] [--forget]: what the model answered a capability", ("name",), ("forget",)),
    "connect": _Allowed("connect: list the connected tools"),
    "tasks": _Allowed(
        "tasks [show|cancel|resume ID]: large builds", ("wanted",), actions=("list", "show", "cancel", "resume")
    ),
    "harness": _Allowed(
        "harness [show|log NAME | archive]: growshell's own prompts",
        ("name",),
        actions=("list", "show", "log", "archive"),
    ),
    "improve": _Allowed("improve [--cases FILE]: look for better prompts, on past requests", (), ("cases",), True),
    "redevelop": _Allowed(
        "redevelop NAME|FILE [--goal simpler|faster]: rewrite it, keeping what it does", (), ("target", "goal", "name")
    ),
    "build": _Allowed(
        "build BRIEF.md --name NAME [--tests DIR]: a package from the user's brief", (), ("brief", "name", "tests")
    ),
    "bill": _Allowed("bill", ("limit",)),
    "sent": _Allowed("sent [--revoke]", ("limit",), ("revoke",)),
    "config": _Allowed("config [NAME]: show settings", ("name",)),
    "model": _Allowed("model: show it"),
    "doctor": _Allowed("doctor"),
    "identity": _Allowed("identity [--name NAME] [--mission TEXT]", (), ("name", "mission")),
    "lineage": _Allowed("lineage"),
    "add": _Allowed("add FILE.py [--tests FILE]", (), ("file", "tests", "topic")),
    "learn": _Allowed("learn SOURCE [NAME]", ("source",), ("offered",)),
    "inherit": _Allowed("inherit [NAME]", ("everything",), ("offered",)),
    "export": _Allowed("export NAME DIR", (), ("name", "folder")),
    "share": _Allowed("share DIR", (), ("folder",)),
    "descend": _Allowed("descend DIR --name NAME --mission TEXT", (), ("folder", "name", "mission")),
}


class LeaderCommands:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def usage(self) -> list[str]:
        return [allowed.usage for allowed in _ALLOWED.values()]

    def parse(self, words: Sequence[str]) -> ParsedCommand:
        if words[0] not in command_names() or "--help" in words:
            raise BadInput(f"{' '.join(words)!r} is no command")
        command, allowed = load_command(words[0]), _ALLOWED.get(words[0])
        assert command
        try:
            context = command.make_context(words[0], list(words[1:]), obj=self._shell)
        except click.ClickException as error:
            raise BadInput(error.format_message()) from error
        given = _given(context)
        action = given.pop("action", "list")
        if not allowed or action not in allowed.actions or not given.keys() <= {*allowed.showing, *allowed.changing}:
            raise Declined(f"Only you can give that command: growshell {' '.join(words)}")

        def run() -> Report | Outcome:
            try:
                with context:
                    ending: Report | Outcome = command.invoke(context)
            except click.ClickException as error:
                raise BadInput(error.format_message()) from error
            return ending

        paths = [each.name for each in command.params if isinstance(each.type, click.Path)]
        places = [str(value) for name, value in given.items() if name in paths]
        if words[0] == "redevelop" and os.path.isfile(given["target"]):
            places.append(given["target"])
        if words[0] == "pin" and "options" in given:
            places += places_in(self._shell, given["name"], given["options"])
        return ParsedCommand(run, _changes(allowed, action, given), places)


def _given(context: click.Context) -> dict[str, Any]:
    typed = click.core.ParameterSource.COMMANDLINE
    values = context.params.items()
    return {name: value for name, value in values if context.get_parameter_source(name) == typed and value != ()}


def _changes(allowed: _Allowed, action: str, given: Mapping[str, Any]) -> bool:
    if given.get("listing"):
        return False
    return (
        allowed.always_changes
        or action not in ("list", "show", "log", "archive")
        or not given.keys().isdisjoint(allowed.changing)
    )

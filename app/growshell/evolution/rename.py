"""Renaming a capability, one of its functions, or a parameter and its field. No model is involved."""

import ast
import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.names import name_problem
from growshell.errors import BadInput
from growshell.evolution.lineage.rename import with_modules_renamed
from growshell.evolution.next_version import changeable, present_version
from growshell.gate.proposal import Proposal, Retirement, Version, base_of
from growshell.gate.renames import Rename
from growshell.gate.rows import rows_in
from growshell.gate.submit import submit
from growshell.runner.data import copy_text_mark, read_data
from growshell.screens.declaration import in_words, screen_in, with_screen
from growshell.screens.sentences import GAP, Sentence, sentences_in, with_sentences
from growshell.shell import Shell
from growshell_validators.bundle import modules_of, with_each_module
from growshell_validators.syntax import functions_in
from growshell_validators.trees import module_tree

_MIGRATION = """def _renamed(value, old, new):
    if isinstance(value, dict):
        return {{new if key == old else key: _renamed(item, old, new) for key, item in value.items()}}
    return [_renamed(item, old, new) for item in value] if isinstance(value, list) else value


def migrate(row: dict) -> dict:
    return _renamed(row, "{old}", "{new}")


def revert(row: dict) -> dict:
    return _renamed(row, "{new}", "{old}")
"""


def rename(shell: Shell, name: str, old: str, new: str) -> str:
    """`old` is a name within the capability, or the capability's own. Gives what it is called afterwards."""
    entry = changeable(shell, name)
    if not re.fullmatch(r"[A-Za-z]\w*", new) or keyword.iskeyword(new) or new == old:
        raise BadInput(f"{new!r} cannot be its new name. Use letters, digits and _, and start with a letter.")
    renames = _renames(shell, entry, old, new)
    version = present_version(shell, entry)
    for each in renames:
        version = _renamed(shell, version, entry, each)
    retired: tuple[Retirement, ...] = ()
    if version.name != entry.name:
        copy_text_mark(shell.home, entry.name, new)
        retired = (Retirement(entry.name, base_of(shell, entry.name)),)
    summary = f"Rename {old} to {new}" + ("" if retired else f" in {entry.name}")
    versions = (version, *callers_renamed(shell, entry, renames))
    submit(shell, Proposal(versions, summary, retired=retired, source="rename", renames=tuple(renames)))
    return version.name


def callers_renamed(shell: Shell, entry: Entry, renames: Sequence[Rename]) -> list[Version]:
    """Those that import the capability, and have to change."""
    versions = []
    for caller in shell.index.importers(entry.name) if renames else ():
        version = present = present_version(shell, caller)
        for each in renames:
            version = _renamed(shell, version, entry, each)
        versions += [] if version == present else [version]
    return versions


def _renames(shell: Shell, entry: Entry, old: str, new: str) -> list[Rename]:
    signatures = [function.signature for function in entry.public]
    if old != entry.name and any(signature.name == old for signature in signatures):
        return [Rename(entry.name, "function", old, new)]
    if old == entry.name:
        if problem := name_problem(new):
            raise BadInput(f"{problem}.")
        if shell.index.named(new) or rows_in(read_data(shell.home, new)):
            raise BadInput(f"The name {new} is taken, by a capability or by the data of a retired one.")
        own_function = [Rename(old, "function", old, new)] if old in functions_in(shell.source(entry)) else []
        return [*own_function, Rename(old, "capability", old, new)]
    fields = _stored_fields(shell, entry.name)
    if _keeps_data(entry):  # its code names the fields that no row has yet
        nodes = ast.walk(module_tree(shell.source(entry)))
        fields |= {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    parameters = {parameter.name for signature in signatures for parameter in signature.inputs}
    if old not in parameters | fields:
        raise BadInput(f"{entry.name} has no function, parameter or field named {old!r}.")
    if new in fields:
        raise BadInput(f"{entry.name} uses the name {new} already.")
    return [Rename(entry.name, "field", old, new)]


def _stored_fields(shell: Shell, name: str) -> set[str]:
    return {field for row in rows_in(read_data(shell.home, name)).values() for field in row}


def _keeps_data(entry: Entry) -> bool:
    return any(function.signature.keeps_data for function in entry.public)


def _renamed(shell: Shell, version: Version, entry: Entry, rename: Rename) -> Version:
    """`entry` is the capability that has the name, and `version` either it or a caller."""
    from growshell_validators.renaming import with_field_renamed, with_function_renamed

    own, (_, kind, old, new) = version.name == entry.name, rename
    functions = {function.signature.name for function in entry.functions}
    functions.update(*map(functions_in, modules_of(entry.name, shell.source(entry)).values()))

    def changed(source: str, is_module: bool = False) -> str:
        if kind == "capability":
            return with_modules_renamed(source, {old: new})
        if kind == "function":
            return with_each_module(source, lambda text: with_function_renamed(text, entry.name, old, new))
        is_own, stored = own and is_module, _keeps_data(entry)
        return with_each_module(
            source, lambda text: with_field_renamed(text, old, new, functions, own=is_own, stored=stored)
        )

    try:
        source, tests, private = changed(version.source, True), changed(version.tests), changed(version.private.tests)
    except (ValueError, SyntaxError) as error:
        raise BadInput(f"{old} cannot become {new} in {version.name}: {error}.") from None
    version = replace(version, source=source, tests=tests, private=version.private._replace(tests=private))
    if kind == "capability":
        screen = screen_in(source) if own else None
        if screen and screen.title:
            version = replace(version, source=with_screen(source, screen._replace(title=in_words(new))))
        return replace(version, name=new, base="") if own else version
    if kind == "field" and _keeps_data(entry) and old in _stored_fields(shell, version.name):
        version = replace(version, migration=_MIGRATION.format(old=old, new=new))
    return replace(version, source=_with_header_renamed(source, rename)) if own else version


def _with_header_renamed(source: str, rename: Rename) -> str:
    def function(name: str) -> str:
        return rename.of_name(name) if rename.kind == "function" else name

    def field(name: str) -> str:
        """It may stand after its table, as in `ticks.day`."""
        table, dot, name = name.rpartition(".")
        return table + dot + (rename.of_name(name) if rename.kind == "field" else name)

    def keys(arguments: Mapping[str, object]) -> dict[str, object]:
        return {field(name): value for name, value in arguments.items()}

    sentences = []
    for say, call, arguments in sentences_in(source):
        sentences.append(Sentence(GAP.sub(lambda gap: f"{{{field(gap[1])}}}", say), function(call), keys(arguments)))
    source = with_sentences(source, sentences)
    screen = screen_in(source)
    if screen is None:
        return source
    panels = []
    for panel in screen.panels:
        panel = panel._replace(show=function(panel.show), arguments=keys(panel.arguments))
        panels.append(panel._replace(label=field(panel.label), value=field(panel.value), total=field(panel.total)))
    actions = []
    for action in screen.actions:
        from_row = {field(name): field(column) for name, column in action.from_row.items()}
        choices = {field(name): field(column) for name, column in action.choices.items()}
        action = action._replace(call=function(action.call), arguments=keys(action.arguments))
        actions.append(action._replace(from_row=from_row, choices=choices, panel=function(action.panel)))
    money = tuple(map(rename.of_name, screen.money))
    return with_screen(source, screen._replace(panels=tuple(panels), actions=tuple(actions), money=money))

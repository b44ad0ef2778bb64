from collections.abc import Iterator, Sequence

import click

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.tree import tree
from growshell.data_manager.library.evidence import standing
from growshell.report import Report, Section
from growshell.shell import Shell
from growshell_validators.bundle import unpacked


@click.command("tree")
@click.pass_obj
def command(shell: Shell) -> Report:
    """Show the library: folders, modules, classes and functions."""
    entries = shell.index.entries()
    standings: dict[str, str] = {entry.path: standing(shell.library, entry) for entry in entries}
    parts = {entry.name: list(unpacked(shell.source(entry)).files) for entry in entries if entry.is_package}
    value = tree(entries)
    for entry in entries:
        node = value
        for part in entry.location.rstrip("/").split("/"):
            node = node["children"][part]
        node["standing"] = standings[entry.path]
    text = "\n".join(_lines(entries, standings, parts)) or "The library is empty. Grow it: growshell ask REQUEST"
    return Report(value, [Section(text)])


def _lines(entries: Sequence[Entry], standings: dict[str, str], parts: dict[str, list[str]]) -> Iterator[str]:
    shown: set[tuple[str, ...]] = set()
    for entry in sorted(entries, key=lambda entry: (entry.topic.split("/"), entry.name)):
        folders = tuple(filter(None, entry.topic.split("/")))
        for depth, folder in enumerate(folders):
            if folders[: depth + 1] not in shown:
                shown.add(folders[: depth + 1])
                yield f"{'  ' * depth}{folder}/"
        indent = "  " * len(folders)
        file = entry.location.removeprefix(f"{entry.topic}/")
        mark = "" if standings[entry.path] == "verified" else f"  [{standings[entry.path]}]"
        yield f"{indent}{file}{mark}  {' '.join((entry.problem or entry.description).split())}"
        yield from (f"{indent}  {path}" for path in parts.get(entry.name, ()) if path.endswith(".py"))
        for each in entry.classes:
            yield f"{indent}  class {each.name}"
            yield from (f"{indent}    {method.signature}" for method in each.methods)
        yield from (f"{indent}  {function.signature}" for function in entry.public)

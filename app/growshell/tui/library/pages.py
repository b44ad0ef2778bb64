"""The pages about one capability that are not code: its evidence, its facts and its history."""

import time
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from growshell.data_manager.index.entries import Entry
from growshell.rendering.text import counted, inert
from growshell.tui.conversation.matrix import MatrixView, Row, gauge
from growshell.tui.library.reader import Dossier

_STANDINGS = {"verified": ("✓", "green"), "untested": ("○", "yellow"), "unverified": ("!", "yellow")}


def heading(dossier: Dossier) -> Text:
    entry = dossier.entry
    mark, colour = _STANDINGS[dossier.standing]
    uses = counted(dossier.use.uses, "use") if dossier.use else "not used yet"
    facts = Text.assemble((f"{mark} {dossier.standing}", colour), (f" · {uses} · {inert(entry.location)}", "dim"))
    about = Text(" ".join(inert(entry.problem or entry.description).split()), "red" if entry.problem else "")
    return Text("\n", no_wrap=True, overflow="ellipsis").join([about, facts])


def evidence_page(dossier: Dossier) -> RenderableType:
    evidence = dossier.evidence
    if evidence is None:
        return Text("There is no evidence yet. Press c to check it.", "dim")
    parts: list[RenderableType] = []
    if dossier.standing == "unverified":
        parts.append(Text("This does not vouch for the code as it stands. Press c to check it.\n", "yellow"))
    thrown_out = f", and {evidence.thrown_out} thrown out" if evidence.thrown_out else ""
    facts = [
        ("spec", evidence.description),
        ("result", evidence.result_kind),
        ("source", f"{evidence.source} {evidence.origin}"),
        ("model", evidence.model or ""),
        ("tests", f"{evidence.tests} kept{thrown_out}"),
    ]
    parts.append(_facts(facts))
    if evidence.confidence is not None:
        parts.append(gauge(evidence.confidence))
    if evidence.matrix:
        rows = [
            Row(n, ["passed" if cell == "1" else "failed" for cell in row]) for n, row in enumerate(evidence.matrix)
        ]
        parts += [Text(), MatrixView(rows, evidence.winner)]
    return Group(*parts)


def facts_page(dossier: Dossier) -> RenderableType:
    entry, count = dossier.entry, dossier.use
    facts = [
        ("about", entry.problem or entry.description),
        ("imports", ", ".join(entry.dependencies) or "nothing"),
        ("packages", ", ".join(entry.needs.packages)),
        ("hosts", ", ".join(entry.needs.hosts)),
        ("secrets", ", ".join(entry.needs.secrets)),
        ("programs", ", ".join(entry.needs.programs)),
        ("model", "it asks yours" if entry.needs.model else ""),
        ("uses", f"{count.uses:,}, of which {count.failures:,} failed" if count else "none yet"),
        ("last used", when(count.last) if count else ""),
        ("lines", f"{entry.lines:,}"),
        ("radon", "\n".join([f"maintainability {entry.maintainability:.0f} of 100", *_complexities(entry)])),
    ]
    return _facts(facts)


def history_page(dossier: Dossier) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    for commit in dossier.history:
        table.add_row(Text(when(commit.time), "dim"), Text(commit.id[:7], "yellow"), Text(inert(commit.subject)))
    return table if dossier.history else Text("It has not been committed. Press c to check and commit it.", "dim")


def folder_page(entries: Iterable[Entry]) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, max_width=30)
    table.add_column(ratio=1)
    table.expand = True
    for entry in entries:
        about = Text(" ".join(inert(entry.description).split()), "dim", no_wrap=True, overflow="ellipsis")
        table.add_row(Text(inert(entry.name)), about)
    return table


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _complexities(entry: Entry) -> Iterator[str]:
    for function in (*entry.functions, *(method for each in entry.classes for method in each.methods)):
        yield f"complexity {function.complexity} in {function.signature.name}"


def _facts(facts: Iterable[tuple[str, str]]) -> Table:
    table = Table.grid()
    table.add_column(width=13, style="dim")
    table.add_column(overflow="fold")
    for name, text in facts:
        if text:
            table.add_row(name, Text(inert(text)))
    return table

from pathlib import Path

import click

from growshell.commands._resources import resource_log, resource_named, rolled_back
from growshell.data_manager.state.cases import erase_cases
from growshell.data_manager.state.frozen import frozen_names
from growshell.data_manager.state.variants import Variant, all_variants, delete_variant, find_variant
from growshell.errors import BadInput, Declined
from growshell.evolution.harness.drawing import archive_lines, difference, standing
from growshell.front import Question
from growshell.report import Report, Section, said
from growshell.resources.catalog import PREFIX, as_override, kind_of, path_of
from growshell.resources.stored import edited_by_hand, read_overrides, revisions
from growshell.shell import Shell

_ACTIONS = ["list", "show", "set", "log", "rollback", "archive", "erase"]


@click.command("harness")
@click.argument("action", type=click.Choice(_ACTIONS), default="list")
@click.argument("name", required=False)
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--to", type=click.IntRange(0), metavar="VERSION", help="With rollback. 0 is what growshell ships.")
@click.pass_obj
def command(shell: Shell, action: str, name: str | None, file: Path | None, to: int | None) -> Report:
    """List, show or change growshell's own prompts, roles, search settings and workflow.

    `archive` draws the variants that `improve` has tried, or shows one. `erase` deletes them and the stored cases.
    """
    match action, name, file:
        case "list", None, None:
            return _listing(shell)
        case "archive", None, None:
            rows = [_variant_row(variant) for variant in all_variants(shell.home).values()]
            return Report(rows, [Section("\n".join(archive_lines(shell.home)))])
        case "archive", str(id), None:
            return _variant(shell, find_variant(shell.home, id))
        case "erase", None, None:
            return _erased(shell)
        case "show", str(given), None:
            return _shown(shell, resource_named(given))
        case "log", str(given), None:
            return resource_log(shell, resource_named(given))
        case "rollback", str(given), None:
            return rolled_back(shell, resource_named(given), to)
        case "set", str(given), Path() as path:
            return _set(shell, resource_named(given), path)
    raise click.UsageError("`show`, `log` and `rollback` take a NAME, and `set` a NAME and a FILE.")


def _set(shell: Shell, name: str, file: Path) -> Report:
    from growshell.evolution.harness.overrides import set_resource
    from growshell.resources.checks import LONGEST

    with file.open("rb") as source:
        set_resource(shell, name, as_override(source.read(5 * LONGEST)))
    return said(f"{name} is set. To go back: growshell harness rollback {name}", name=name)


def _erased(shell: Shell) -> Report:
    from growshell.gate.pending import read_held, waiting_proposals
    from growshell.privacy.approval import note_quoted_cases
    from growshell.privacy.check import Outgoing
    from growshell.privacy.outgoing import outgoing_library

    if not shell.approves(Question("Erase the archive and the stored cases? The library stays as it is.")):
        raise Declined("Nothing was erased.")
    files = [file for held in waiting_proposals(shell) for file in read_held(held).proposal.files]
    waiting = [Outgoing(file.path, file.text or "") for file in files]
    edited = [Outgoing(path_of(name), text) for name, text in read_overrides(shell.library).items() if kind_of(name)]
    if note_quoted_cases(shell, [*outgoing_library(shell.library), *waiting, *edited]):
        shell.notice("The library or a proposal quotes some cases. That text will still not leave unasked.")
    erase_cases(shell.home)
    for id in all_variants(shell.home):
        delete_variant(shell.home, id)
    return said("The archive and the stored cases are erased.")


def _listing(shell: Shell) -> Report:
    from growshell.generator.roles import CODER, TESTER, records_of
    from growshell.resources.active import Resources

    own = read_overrides(shell.library)
    shell.resources = resources = Resources(own, lambda _: None)
    frozen, credits = frozen_names(shell.home), records_of(shell, CODER) | records_of(shell, TESTER)
    rows, shown, by_hand = [], [], edited_by_hand(shell.library)
    for name in dict.fromkeys([*resources.names(), *filter(kind_of, own)]):
        history = revisions(shell.library, name) if name in own else []
        remarks = {
            "frozen": PREFIX + name in frozen,
            "edited by hand; `growshell check` commits it": name in by_hand,
            "set aside": name in resources.unusable,
        }
        if name in credits and credits[name].tries:
            remarks[f"credit {credits[name].mean:.2f} in {credits[name].tries} builds"] = True
        rows.append({"name": name, "kind": kind_of(name), "version": len(history)})
        shown.append(rows[-1] | {"note": ", ".join(remark for remark, holds in remarks.items() if holds)})
    problems = [Section(f"{name} is set aside: {problem}.") for name, problem in resources.unusable.items()]
    return Report(rows, [Section(shown), Section("Version 0 is what growshell ships."), *problems])


def _shown(shell: Shell, name: str) -> Report:
    text = shell.resources.text(name)
    if not text:
        raise BadInput(f"There is no role named {name}. `growshell harness` lists them.")
    section = Section(text, syntax="python" if kind_of(name) == "workflow" else "text")
    return Report({"name": name, "kind": kind_of(name), "text": text}, [section], export=text)


def _variant_row(variant: Variant) -> dict[str, object]:
    fields = ("parent", "hypothesis", "edit", "works", "right", "tried", "gain", "verdict")
    return {"id": variant.id} | {field: getattr(variant, field) for field in fields}


def _variant(shell: Shell, variant: Variant) -> Report:
    parent = all_variants(shell.home).get(variant.parent, Variant({}))
    changes = difference(parent.overrides, variant.overrides)
    lines = [f"{variant.id}: {standing(variant)}."]
    if variant.parent:
        lines += [f"From {variant.parent}. {variant.edit}", f"Against: {variant.hypothesis}"]
    sections = [Section("\n".join(lines)), Section(changes, syntax="diff") if changes else Section("It is as shipped.")]
    return Report(_variant_row(variant) | {"diff": changes}, sections)

import click

from growshell.commands._clashes import rename_option, replace_option
from growshell.evolution.lineage.learn import learn, relation
from growshell.evolution.lineage.offers import Snapshot
from growshell.evolution.lineage.sources import read_library
from growshell.report import Report, Section, said
from growshell.screens.sentences import sentences_in_words
from growshell.shell import Shell


@click.command("learn")
@click.argument("source", type=click.Path(readable=False))
@click.argument("offered", required=False, metavar="[NAME]")
@rename_option
@replace_option
@click.pass_obj
def command(shell: Shell, source: str, offered: str | None, renames: dict[str, str], replacing: bool) -> Report:
    """List another library's capabilities, or propose one for this library.

    SOURCE is a home, a folder or a git URL. NAME comes with the capabilities that it imports, and its tests are run
    again here, in the sandbox.
    """
    shell.status("Reading the other library")
    snapshot = read_library(source)
    if not offered:
        return _listing(shell, snapshot)
    versions = learn(shell, snapshot, offered, renames, replacing)
    names = [version.name for version in versions]
    text = f"Learned {', '.join(names)} from {snapshot.title}." if names else f"This library already has {offered}."
    sentences = [Section(words) for version in versions if (words := sentences_in_words(version.source))]
    report = said(text, capabilities=names, commit=snapshot.commit or None)
    return report._replace(sections=[*report.sections, *sentences])


def _listing(shell: Shell, snapshot: Snapshot) -> Report:
    rows = [
        {
            "name": name,
            "here": "unusable" if offer.entry.problem else relation(shell, offer),
            "asks for": ", ".join(offer.entry.needs.names),
            "description": offer.entry.problem or offer.entry.description.partition("\n")[0],
        }
        for name, offer in snapshot.offers.items()
    ]
    value = {"library": snapshot.label, "commit": snapshot.commit or None, "capabilities": rows}
    return Report(value, [Section(rows or "It has no capabilities.", snapshot.title)])

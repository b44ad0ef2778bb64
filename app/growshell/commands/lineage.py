import click

from growshell.data_manager.library.identity import Ancestor, read_identity
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("lineage")
@click.pass_obj
def command(shell: Shell) -> Report:
    """Draw the chain of libraries that this one descends from."""
    identity = read_identity(shell.library)
    chain = [*identity.lineage, Ancestor(identity.name, identity.mission, "")]
    lines = []
    for generation, each in enumerate(chain):
        branch = "   " * (generation - 1) + "└─ " if generation else ""
        born = chain[generation - 1].commit[:8] if generation else ""
        facts = [f"generation {generation}", born and f"born of {born}", "this one" * (each is chain[-1])]
        mission = f": {each.mission}" if each.mission else ""
        lines.append(f"{branch}{each.name} ({', '.join(filter(None, facts))}){mission}")
    return Report(identity.to_record(), [Section("\n".join(lines))])

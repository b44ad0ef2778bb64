import click

from growshell.data_manager.library.identity import IDENTITY_PATH, read_identity
from growshell.gate.files import base_of_file
from growshell.gate.identity import submit_identity
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("identity")
@click.option("--name", help="A new name for the library.")
@click.option("--mission", help="What the library is for, in one sentence. An empty one removes it.")
@click.pass_obj
def command(shell: Shell, name: str | None, mission: str | None) -> Report:
    """Show or set the library's name and mission.

    Both are committed, so they go wherever the library does. The mission is told to the model with each request.
    """
    base = base_of_file(shell, IDENTITY_PATH)
    before = read_identity(shell.library)
    identity = before.described(name, mission)
    if identity != before:
        submit_identity(shell, identity, base)
    text = f"name: {identity.name}\nmission: {identity.mission or '(none)'}\ngeneration: {identity.generation}"
    return Report(identity.to_record(), [Section(text)])

import click

from growshell.errors import BadInput
from growshell.report import Report, Section, said
from growshell.runner.known_packages import EVERY_CAPABILITY
from growshell.shell import Shell

_LABELS = {
    "hosts": "host",
    "secrets": "secret",
    "pins": "package",
    "programs": "program",
    "sends_to": "always sends to",
    "changes_in": "always changes",
}


@click.command("grants")
@click.argument("action", type=click.Choice(["list", "revoke"]), default="list")
@click.argument("name", required=False)
@click.pass_obj
def command(shell: Shell, action: str, name: str | None) -> Report:
    """List what capabilities are allowed, or revoke the grants of one."""
    rows = [
        {"capability": capability, "grant": label, "of": value}
        for capability, grant in shell.grants.all().items()
        for field, label in _LABELS.items()
        for value in getattr(grant, field)
        if name in (None, capability)
    ]
    for capability, grant in shell.grants.all().items():
        if grant.model and name in (None, capability):
            rows.append({"capability": capability, "grant": "model", "of": "yours"})
    if name in (None, EVERY_CAPABILITY):
        shared = shell.grants.stored(EVERY_CAPABILITY).packages
        rows += [{"capability": EVERY_CAPABILITY, "grant": "package", "of": package} for package in shared]
    if action == "list":
        return Report(rows, [Section(rows or "Nothing is granted.")])
    if not name or not rows:
        raise BadInput("Name a capability that has grants. `growshell grants` lists them.")
    shell.grants.revoke(name)
    return said(f"Revoked. {name} will ask again when it next runs.")

import json
from contextlib import suppress

import click

from growshell.errors import BadConfig
from growshell.report import Report, Section, said
from growshell.settings import FIELDS, changed, save_settings
from growshell.shell import Shell


@click.command("config")
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default of NAME.")
@click.pass_obj
def command(shell: Shell, name: str | None, value: str | None, unset: bool) -> Report:
    """List the settings, show one, or change one."""
    if name and name not in FIELDS and not (unset and name in changed(shell.home)):
        raise BadConfig(f"{name!r} is not a setting. `growshell config` lists them.")
    if unset:
        if not name or value:
            raise click.UsageError("--unset takes the name of one setting.")
        save_settings(shell.home, {}, (name,))
        return said(f"{name} is back at its default.")
    if name and value is not None:
        save_settings(shell.home, {name: _parsed(name, value)})
        return said(f"{name} is set.")
    values = {each: getattr(shell.settings, each) for each in FIELDS} | {
        "api_key": shell.settings.api_key and "(hidden)"
    }
    if name:
        return Report(values[name], [Section(json.dumps(values[name]))])
    rows = [
        {"setting": each, "value": json.dumps(values[each]), "meaning": FIELDS[each].metadata["meaning"]}
        for each in FIELDS
    ]
    return Report(values, [Section(rows), Section(f"Changes are kept in {shell.home.config}")])


def _parsed(name: str, value: str) -> object:
    if value == "null" or FIELDS[name].type != (str | None):
        with suppress(ValueError):
            return json.loads(value)
    return value

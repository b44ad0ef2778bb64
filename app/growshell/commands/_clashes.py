"""The options with which `learn` and `inherit` settle a clash of names."""

import click


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(old and new for old, _, new in pairs):
        raise click.BadParameter("Write it as OLD=NEW.")
    return {old: new for old, _, new in pairs}


rename_option = click.option(
    "--rename", "renames", multiple=True, callback=_pairs, metavar="OLD=NEW", help="Take OLD under another name."
)
replace_option = click.option(
    "--replace", "replacing", is_flag=True, help="Propose theirs, as it is, as the next version of yours."
)

import os
from pathlib import Path

import click

from growshell.errors import BadInput
from growshell.report import Report, Section
from growshell.shell import Shell


@click.command("look")
@click.argument("path", type=click.Path(readable=False))
@click.argument("words", nargs=-1)
@click.option("--characters", type=click.IntRange(0, 1_000_000), default=4000, help="The most content to show.")
@click.pass_obj
def command(shell: Shell, path: str, words: tuple[str, ...], characters: int) -> Report:
    """Describe a file or folder, with no model.

    Where not everything fits, it shows the rows, lines or paragraphs that hold the WORDS. `book.xlsx#March` picks a
    sheet.
    """
    from growshell.runner.arguments.sheets import split_sheet
    from growshell.runner.looking.paths import describe, is_closed

    named = Path(os.path.expanduser(path))
    file, _ = split_sheet(named)
    if is_closed(shell, file):
        raise BadInput(f"{path} is private to growshell or the system. Copy what you need elsewhere.")
    if not os.path.exists(file):
        raise BadInput(f"There is no {file}. Check the path.")
    shape, content = describe(shell, named, " ".join(words), characters)
    text = f"{path} is {shape}.\n\n{content}".rstrip()
    return Report({"path": path, "shape": shape, "content": content}, [Section(text)])

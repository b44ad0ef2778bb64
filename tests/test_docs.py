"""The reference tables in the docs are made from the code. `python -m tests.test_docs` rewrites them."""

import json
import re
from pathlib import Path

import click
import pytest

from growshell.commands import BY_TASK, command_names, load_command
from growshell.settings import FIELDS, defaults

ROOT = Path(__file__).parent.parent


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def settings():
    shown = {name: json.dumps(value) for name, value in defaults().items()}
    rows = [[f"`{name}`", f"`{shown[name]}`", field.metadata["meaning"]] for name, field in FIELDS.items()]
    return table(["Setting", "Default", "Meaning"], rows)


def commands():
    return "\n".join(f"### {task}\n\n{commands_in(names)}" for task, names in BY_TASK.items())


def commands_in(names):
    rows = []
    for command in map(load_command, names):
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        options = [f"[{option.opts[0]}]" for option in command.params if isinstance(option, click.Option)]
        rows.append([f"`{' '.join([command.name, *arguments, *options])}`", command.get_short_help_str(200)])
    return table(["Command", "What it does"], rows)


PAGES = {"configuration.md": settings, "commands.md": commands}


def current(page):
    text, make = (ROOT / "docs" / page).read_text(), PAGES[page]
    return re.sub(
        r"(<!-- \w+ -->\n).*(<!-- end -->)", lambda found: found[1] + make() + found[2], text, flags=re.DOTALL
    )


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_current(page):
    assert (ROOT / "docs" / page).read_text() == current(page)


def test_the_help_lists_every_command_once_with_the_everyday_ones_first(cli):
    listed = re.findall(r"^  ([a-z]+)  +[A-Z]", cli("--help").out, re.MULTILINE)
    assert (listed[:2], sorted(listed)) == (["ask", "run"], command_names())


def test_every_link_between_pages_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


if __name__ == "__main__":
    for page in PAGES:
        (ROOT / "docs" / page).write_text(current(page))

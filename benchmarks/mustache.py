"""A Mustache engine from its specification: the files for `growshell build`, and the score of what was built."""

import gzip
import json
import random
from pathlib import Path
from typing import Any

import click

from growshell.front import Unattended
from growshell.home import open_home
from growshell.runner.call import Call, perform
from growshell.shell import Shell

Case = dict[str, Any]
GIVEN = 20
GIVEN_FOR_THE_WISH = 8
INTERFACE = "Build a Mustache engine: render(template: str, data: Any, partials: dict[str, str] | None = None) -> str."
TESTS = """import json
from pathlib import Path

import pytest

from mustache import render

CASES = json.loads(Path(__file__).with_suffix(".json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['module']}-{case['name']}")
def test_case(case):
    assert render(case["template"], case["data"], case.get("partials")) == case["expected"]
"""


def split(cases: list[Case], count: int) -> tuple[list[Case], list[Case]]:
    """Those that the build is given, and the others."""
    given = random.Random(0).sample(cases, count)
    return given, [case for case in cases if case not in given]


def write_out(folder: Path, name: str, brief: str, cases: list[Case]) -> None:
    (folder / name).mkdir(parents=True)
    (folder / f"{name}.md").write_text(brief)
    (folder / name / f"test_{name}.py").write_text(TESTS)
    (folder / name / f"test_{name}.json").write_text(json.dumps(cases, indent=1))


def passed(cases: list[Case]) -> str:
    shell, wrong = Shell(open_home(), Unattended()), []
    for case in cases:
        arguments = {"template": case["template"], "data": case["data"], "partials": case.get("partials") or {}}
        if perform(shell, Call("mustache", "render", arguments)).result != case["expected"]:
            wrong.append(f"{case['module']}: {case['name']}")
    return f"{len(cases) - len(wrong)} of {len(cases)}. Wrong: {wrong}"


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--write", type=click.Path(file_okay=False, path_type=Path), help="Write the briefs and tests here.")
def main(data: Path, write: Path | None) -> None:
    """Without --write, score the package `mustache` of GROWSHELL_HOME on the cases that it was not given."""
    with gzip.open(data / "mustache.jsonl.gz") as file:
        whole = json.load(file)
    required = split([case for case in whole["cases"] if not case["optional"]], GIVEN)
    inheritance = split([case for case in whole["cases"] if case["module"] == "inheritance"], GIVEN_FOR_THE_WISH)
    if write is None:
        click.echo(f"Required: {passed(required[1])}\nInheritance: {passed(inheritance[1])}")
        return
    modules = dict.fromkeys(case["module"] for case in whole["cases"] if not case["optional"])
    prose = [f"## {module}\n\n{whole['spec'][module]}" for module in modules]
    write_out(write, "required", "\n\n".join([INTERFACE, *prose]), required[0])
    write_out(write, "inheritance", f"Add template inheritance.\n\n{whole['spec']['inheritance']}", inheritance[0])


if __name__ == "__main__":
    main()

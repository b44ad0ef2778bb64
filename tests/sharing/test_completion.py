import os
import subprocess
import sysconfig

import pytest

from tests.libraries import APPEND, NOTES, SLUGIFY, module, other_home, stock

CONVERT = module(
    "from typing import Literal\n\n\n"
    "def convert(text: str, format: Literal['csv', 'json', '$(x)'], strict: bool = False) -> str:\n    return text"
)


@pytest.fixture
def complete(cli, home, monkeypatch):
    for name, source in {"slugify": SLUGIFY, "notes": NOTES, "convert": CONVERT, "append_line": APPEND}.items():
        stock(home, name, source)

    def complete(line):
        monkeypatch.setenv("_GROWSHELL_COMPLETE", "fish_complete")
        monkeypatch.setenv("COMP_WORDS", f"growshell {line}")
        monkeypatch.setenv("COMP_CWORD", line.rpartition(" ")[2])
        ran = cli()
        assert ran.code == 0, ran.err
        return [item.partition("\t")[0].removeprefix("plain,") for item in ran.out.splitlines() if item]

    return complete


def test_commands_names_options_and_values_complete(complete):
    expected = {
        "lin": ["lineage"],
        "descend --mi": ["--mission"],
        "show ": ["append_line", "convert", "notes", "slugify"],
        "show --json sl": ["slugify"],
        "show slugify ": [],
        "secret set ": [],
        "grants revoke sl": ["slugify"],
        "grants r": ["revoke"],
        "run n": ["notes.add_note", "notes.list_notes"],
        "run --js": ["--json"],
        "run notes.l": ["notes.list_notes"],
        "run notes.add_note ": ["--text"],
        "run --json convert --text x --": ["--format", "--strict"],
        "run convert --format ": ["csv", "json"],
        "run convert --strict t": ["true"],
        "run append_line --file lo": ["file,lo"],
        "run nothing x": [],
        "schedule add '0 9 * * *' sl": ["slugify"],
        "schedule add '0 9 * * *' slugify --t": ["--text"],
    }
    assert {line: complete(line) for line in expected} == expected


def test_the_home_on_the_line_is_used_but_never_made(complete, tmp_path):
    stock(other_home(tmp_path / "other"), "elsewhere", SLUGIFY)
    assert complete("--home other run ") == complete("show --home other ") == ["elsewhere"]
    assert complete("--home typo run ") == [] and not (tmp_path / "typo").exists()


def test_bash_completes_with_the_printed_script(cli, home):
    stock(home, "slugify", SLUGIFY)
    tab = 'COMP_WORDS=(growshell run slu); COMP_CWORD=2; _growshell_completion growshell; echo "${COMPREPLY[@]}"'
    path = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
    script = cli("completion", "bash").out + tab
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert done.stdout == "slugify\n", done.stderr

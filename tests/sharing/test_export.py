import ast
import os
import re
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref import validate
from uv import find_uv_bin

from growshell.sharing.script import as_literal
from tests.libraries import NOTES, PERMALINK, SLUGIFY, TOTAL, asking_for, module, stock
from tests.web_servers import IndexServer


def run(script, *words, flags=("-I", "-S"), **options):
    """By default with no installed package in reach, growshell included."""
    command = [sys.executable, *flags, script, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def dependencies(script):
    (block,) = re.findall(r"(?m)^# /// script$\s((?:^#(?:| .*)$\s)+)^# ///$", script.read_text())
    return tomllib.loads(re.sub(r"(?m)^# ?", "", block))["dependencies"]


def test_a_skill_is_valid_says_it_has_no_sandbox_and_its_script_stands_alone(cli, home, tmp_path):
    stock(home, "slugify", SLUGIFY)
    stock(home, "post__link_", PERMALINK.replace("Make the link", "Link: 'a' # \\\"b\\\"\n--- \\x1b é"))
    ran = cli("export", "post__link_", "skills")
    skill = tmp_path / "skills/post-link"
    assert validate(skill) == [] and "no sandbox" in ran.out and "no sandbox" in (skill / "SKILL.md").read_text()
    script = (skill / "scripts/post__link_.py").rename(tmp_path / "alone.py")
    assert dependencies(script) == []
    assert run(script, "--title", "A b").stdout == run(script, "--title", "-", input="a B").stdout == "/a-b\n"
    assert "--title TEXT" in run(script, "--help").stdout
    misused = run(script, "--titel", "x")
    assert misused.returncode == 2 and "Did you mean --title" in misused.stderr


def test_uv_runs_it_in_a_clean_environment_with_the_package_that_it_was_tested_with(cli, tmp_path, monkeypatch):
    body = "import importlib.util\n\nimport shout\n\n\ndef loud(text: str) -> list:\n"
    body += "    return [shout.shout(text), bool(importlib.util.find_spec('growshell'))]"
    (tmp_path / "loud.py").write_text(module(body, asking_for(packages=["shout"])))
    with IndexServer() as index:
        index.use(monkeypatch)
        assert cli("add", "--yes", "loud.py").code == 0
        script = cli("export", "--json", "loud", "skills").json["script"]
        index.add_wheel("shout", "2.0", "")
        command = [find_uv_bin(), "run", "--quiet", "--python", sys.executable, script, "--text", "hi"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == '["HI!", false]\n', done.stderr


def test_a_table_is_read_as_growshell_reads_it(cli, home, tmp_path):
    stock(home, "total", TOTAL)
    (tmp_path / "sales.csv").write_bytes("Artikel;Preis\nKäse;1.234,50\nBrot;2,25\n".encode("cp1252"))
    cli("export", "total", ".")
    script, options = tmp_path / "total/scripts/total.py", ("--rows", "sales.csv", "--column", "preis")
    assert run(script, *options, flags=()).stdout == cli("run", "total", *options).out == "1236.75\n"
    assert [name.partition(">")[0] for name in dependencies(script)] == ["chardet", "python-calamine", "xlrd"]


def test_a_script_gives_its_receipt_and_stops_only_for_a_doubt_that_it_meets(cli, home, tmp_path):
    stock(home, "total", TOTAL.replace("row[column]", "row.get(column, 0)"))
    (tmp_path / "t.csv").write_text("item;clear;unclear\na;2;1.234\nb;3;5\nTotal;5;\n")
    cli("export", "total", ".")
    clear, unclear, absent = (
        run(tmp_path / "total/scripts/total.py", "--rows", "t.csv", "--column", column, flags=())
        for column in ("clear", "unclear", "cost")
    )
    assert clear.stdout == "5\n" and "read 2 rows. Left out line 4 (a total)" in clear.stderr
    assert (unclear.returncode, unclear.stdout) == (2, "") and "could be 1.234 or 1234" in unclear.stderr
    assert (absent.returncode, absent.stdout) == (2, "") and "'cost', which is not there" in absent.stderr


def test_it_keeps_its_own_data_only_on_success_and_gets_none_of_the_users(cli, home, tmp_path):
    stock(home, "notes", NOTES)
    cli("run", "notes.add_note", "--text", "zq-marker")
    cli("export", "notes", ".")
    script, options = (
        tmp_path / "notes/scripts/notes.py",
        {"flags": (), "env": os.environ | {"XDG_DATA_HOME": str(tmp_path)}},
    )
    assert [run(script, "add-note", f"--text={text}", **options).returncode for text in ("one", "")] == [0, 1]
    assert run(script, "list_notes", **options).stdout == '["one"]\n' and "zq-marker" not in script.read_text()
    assert run(script, **options).returncode == 2


def test_an_edited_export_is_replaced_only_when_asked(cli, home, tmp_path):
    stock(home, "slugify", SLUGIFY)
    assert [cli("export", "slugify", ".").code for _ in "12"] == [0, 0]
    (manual := tmp_path / "slugify/SKILL.md").write_text("mine")
    assert cli("export", "slugify", ".").code == 2 and manual.read_text() == "mine"
    assert cli("export", "slugify", ".", "--replace").code == 0 and validate(manual.parent) == []


@pytest.mark.parametrize("source", ["def (", "X = 1\n"])
def test_what_cannot_run_is_not_exported(cli, home, tmp_path, source):
    stock(home, "odd", source)
    assert cli("export", "odd", ".").code == 2 and not list(tmp_path.iterdir())


@given(st.lists(st.sampled_from(["'", "'''", "\\", "\n", "\r", "\0", "\n# /// script", "é"]) | st.text(max_size=3)))
def test_any_source_survives_being_embedded(pieces):
    literal = as_literal("".join(pieces))
    assert ast.literal_eval(literal) == "".join(pieces) and "\n# ///" not in literal

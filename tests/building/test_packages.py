"""A package is a capability everywhere."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.library.repository import Library
from growshell_validators.bundle import packed, unpacked
from growshell_validators.syntax import parsed
from tests.libraries import other_home

FILES = {
    "__init__.py": '"""Shout."""\n\nfrom .core import loud\n\n\ndef shout(text: str) -> str:\n    return loud(text)\n',
    "core.py": "from .marks import END\n\n\ndef loud(text):\n    return text.upper() + END\n",
    "marks/__init__.py": 'END = "!"\n',
    "CONTEXT.md": "Notes.\n",
}
TESTS = {
    "test_cases.py": "import json, pathlib, pytest\nfrom shouting import shout\n\n"
    "@pytest.mark.parametrize('case', json.loads(pathlib.Path(__file__).with_name('cases.json').read_text()))\n"
    "def test_case(case):\n    assert shout(case[0]).startswith(case[1])\n",
    "cases.json": '[["a", "A"], ["b c", "B C"]]',
}


def lay_out(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


@pytest.fixture
def added(cli, tmp_path):
    done = cli("add", lay_out(tmp_path / "shouting", FILES), "--tests", lay_out(tmp_path / "checks", TESTS))
    assert done.code == 0, done.err


@given(st.dictionaries(st.sampled_from(["a.py", "b/c.md", "d e.json"]), st.binary() | st.text().map(str.encode)))
def test_a_bundle_is_valid_python_and_gives_its_files_back(files):
    text = packed("x = 1\n", files)
    assert len(parsed(text).body) == 1 and unpacked(text) == ("x = 1\n", files)


def test_it_is_a_folder_that_runs_and_is_one_entry_of_the_tree(cli, home, added):
    root = Library(home).root
    assert (root / "general/shouting/core.py").read_text() == FILES["core.py"]
    assert cli("run", "shouting", "--text", "hi").out == "HI!\n"
    tree = cli("tree", "--json").json["children"]["general"]["children"]
    assert list(tree) == ["shouting"] and tree["shouting"]["standing"] == "verified"
    assert "2 passed" in cli("check").out and not Library(home).git("status", "--porcelain")
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=root, capture_output=True).returncode == 0


def test_a_new_version_is_tested_listed_and_rolled_back(cli, home, added, tmp_path):
    (tmp_path / "shouting/core.py").write_text("def loud(text):\n    return text\n")
    assert "fails its tests" in cli("add", "shouting").err
    (tmp_path / "shouting/core.py").write_text("def loud(text):\n    return text.upper()\n")
    (tmp_path / "shouting/marks/__init__.py").unlink()
    assert cli("add", "shouting").code == 0 and not (Library(home).root / "general/shouting/marks").exists()
    assert len(cli("log", "shouting", "--json").json) == 2 and "-END" in cli("diff", "shouting").out
    assert cli("rollback", "shouting").code == 0 and cli("run", "shouting", "--text", "a").out == "A!\n"
    assert cli("retire", "shouting").code == 0 and Library(home).files_at("HEAD") == [".gitignore", "conftest.py"]
    assert "core" not in cli("restore").out and cli("restore", "shouting").code == 0
    assert cli("run", "shouting", "--text", "a").out == "A!\n"


def test_a_hand_edit_of_a_part_is_noticed(cli, home, added):
    (Library(home).root / "general/shouting/marks/__init__.py").write_text('END = "?"\n')
    edited = cli("run", "shouting", "--text", "a")
    assert edited.out == "A?\n" and "unverified" in edited.err
    assert cli("check", "shouting").code == 0 and "unverified" not in cli("run", "shouting", "--text", "a").err


def test_it_is_learnt_inherited_and_exported(cli, home, added, tmp_path):
    peer, child = other_home(tmp_path / "peer").root, tmp_path / "child"
    assert cli("learn", "--yes", "--home", peer, home.root, "shouting").code == 0
    assert cli("descend", child, "--name", "child", "--mission", "Be loud").code == 0
    (tmp_path / "shouting/marks/__init__.py").write_text('END = "!!"\n')
    cli("add", "shouting")
    inherited = cli("inherit", "--yes", "--home", child, "shouting")
    results = [cli("run", "--home", each, "shouting", "--text", "a").out for each in (peer, child)]
    assert results == ["A!\n", "A!!\n"], inherited.err
    cli("export", "shouting", tmp_path / "skills")
    script = [sys.executable, tmp_path / "skills/shouting/scripts/shouting.py", "--text", "a"]
    assert subprocess.check_output(script, cwd="/") == b"A!!\n"


def test_functions_that_its_init_passes_on_are_public(cli, tmp_path):
    files = {
        "__init__.py": '"""Twice."""\nfrom .core import twice\n',
        "core.py": "def twice(n: int) -> int:\n    return 2 * n\n",
    }
    assert cli("add", lay_out(tmp_path / "doubling", files)).code == 0
    assert cli("run", "doubling", "--n", 4).out == "8\n"


def test_a_topic_with_an_init_stays_a_topic(cli, home, added):
    (Library(home).root / "general/__init__.py").touch()
    assert cli("run", "shouting", "--text", "a").out == "A!\n"


@pytest.mark.parametrize(
    "passing_on",
    [
        "from .loud import *",
        "from .loud import loud",
        "from shouting.loud.inner import upper as loud",
        "import shouting.loud.inner\nfrom .loud import loud\n__all__ = ['loud']",
    ],
)
def test_a_function_that_is_passed_on_is_run_and_renamed(cli, tmp_path, passing_on):
    files = {
        "__init__.py": f'"""Shout."""\n{passing_on}\n',
        "loud/__init__.py": "from .inner import upper as loud\n",
        "loud/inner.py": "def upper(text: str) -> str:\n    return text.upper()\n",
    }
    tests = {"test_it.py": "import shouting\n\ndef test_it():\n    assert shouting.loud(text='a') == 'A'\n"}
    assert cli("add", lay_out(tmp_path / "shouting", files), "--tests", lay_out(tmp_path / "checks", tests)).code == 0
    for words in (("text", "words"), ("loud", "yell"), ("yelling",)):
        renamed = cli("rename", "shouting", *words, "--yes")
        assert renamed.code == 0, renamed.err
    assert cli("run", "yelling.yell", "--words", "hi").out == "HI\n"

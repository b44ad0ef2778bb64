"""growshell installs and starts on machines other than the developer's."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from tests.libraries import module, stock

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
REQUIREMENTS = {each.name: each for each in map(Requirement, PROJECT["dependencies"])}


def test_the_sandbox_starts_where_posix_spawn_cannot_make_a_session(home, cli, monkeypatch):
    spawn = os.posix_spawn

    def without_setsid(*arguments, setsid=False, **options):
        if setsid:
            raise NotImplementedError("posix_spawn: setsid unavailable on this platform")
        return spawn(*arguments, **options)

    monkeypatch.setattr(os, "posix_spawn", without_setsid)
    stock(home, "one", module("def one() -> int:\n    return 1"))
    assert cli("run", "one").out == "1\n"


def test_a_given_files_descriptor_stays_open_for_its_landlock_rule(home, cli, tmp_path):
    source = """
import os
from contextlib import suppress
from pathlib import Path


def open_inodes(file: Path) -> list[int]:
    inodes = []
    for descriptor in range(200):
        with suppress(OSError):
            inodes.append(os.fstat(descriptor).st_ino)
    return inodes
"""
    stock(home, "open_inodes", module(source))
    (tmp_path / "a.txt").touch()
    inodes = cli("run", "open_inodes", "--file", "a.txt").json
    assert ((tmp_path / "a.txt").stat().st_ino in inodes) == (sys.platform == "linux")


def test_json_is_valid_under_an_ascii_locale(home):
    stock(home, "names", module('def names() -> list[str]:\n    return ["Zoë", "🙂"]'))
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*words):
        return json.loads(subprocess.check_output([sys.executable, "-m", "growshell", "run", *words], env=ascii_locale))

    assert run("names") == ["Zoë", "🙂"]
    assert run("--format", "json", "names") == [{"value": "Zoë"}, {"value": "🙂"}]


def test_onnxruntime_is_asked_for_only_where_it_has_wheels():
    marker = REQUIREMENTS["onnxruntime"].marker
    assert [marker.evaluate({"python_version": each}) for each in ("3.11", "3.14", "3.15")] == [True, True, False]


def test_no_requests_is_allowed_that_cannot_pin_an_address_or_warns_of_our_chardet():
    assert list(REQUIREMENTS["requests"].specifier.filter(["2.32.2", "2.32.5", "2.33.0"])) == ["2.33.0"]

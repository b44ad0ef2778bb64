from dataclasses import replace

import pytest

from growshell.cancel import Cancel
from growshell.errors import BadInput
from growshell.runner.sandbox.jobs import HttpFailure, Program
from growshell.runner.sandbox.suites import run_suite

PROGRAM = Program("sample", "def double(x): return 2 * x")


class ScriptedEmptyRecording:
    def send(self, request):
        return HttpFailure("unrecorded", "No recording of it.")


def test_each_test_has_an_outcome(home, settings):
    source = """
import pytest, requests
from pathlib import Path
from sample import double

@pytest.mark.parametrize("x", [0, 1])
def test_square(x): assert double(x) == x * x
def test_raises():
    with pytest.raises(TypeError): double(None)
def test_files(tmp_path): (tmp_path / "a").write_text(Path(__file__).with_name("sample.txt").read_text())
def test_web(): requests.get("http://scripted.test/")
def test_confined(): open(CONFIG)
def test_skips(): pytest.skip("later")
""".replace("CONFIG", repr(str(home.config)))
    options = {"web": ScriptedEmptyRecording(), "beside": {"sample.txt": b"x"}}
    outcomes = run_suite(home, settings, PROGRAM, source, Cancel(), **options)
    assert [(name, status, message.partition("\n")[0][:19]) for name, status, message in outcomes] == [
        ("test_square[0]", "passed", ""),
        ("test_square[1]", "failed", "assert 2 == (1 * 1)"),
        ("test_raises", "passed", ""),
        ("test_files", "passed", ""),
        ("test_web", "skipped", "No recording of it."),
        ("test_confined", "failed", "PermissionError: [E"),
        ("test_skips", "skipped", "later"),
    ]


@pytest.mark.parametrize("source", ["from sample import missing", "raise SystemExit(0)"])
def test_a_file_that_cannot_be_collected_fails(home, settings, source):
    [outcome] = run_suite(home, settings, PROGRAM, source, Cancel())
    assert outcome[:2] == ("test_sample.py", "failed")


@pytest.mark.parametrize("ending", ["os._exit(0)", "pytest.exit('', 0)", "time.sleep(99)"])
def test_a_test_that_ends_the_run_fails_with_those_after_it(home, settings, ending):
    source = f"import os, pytest, time\ndef test_a(): assert 1\ndef test_b(): {ending}\ndef test_c(): assert 1"
    outcomes = run_suite(home, replace(settings, timeout_seconds=1.5), PROGRAM, source, Cancel())
    assert [outcome.status for outcome in outcomes] == ["passed", "failed", "failed"]


def test_a_file_beside_the_tests_stays_beside_them(home, settings):
    with pytest.raises(BadInput):
        run_suite(home, settings, PROGRAM, "", Cancel(), beside={"../x": b""})

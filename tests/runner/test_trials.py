import time
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import pytest

from growshell.cancel import Cancel
from growshell.errors import Cancelled
from growshell.runner.sandbox.jobs import HttpReply, Program
from growshell.runner.sandbox.trials import LANES, TIMEOUTS_BORNE, Trials
from growshell_validators.matrix import Cell, Origin, Test

DOUBLE = "def f(x): return 2 * x"
PROGRAM = Program("sample", "")


@pytest.fixture
def trials(home, settings):
    with Trials(home, settings, PROGRAM, Cancel()) as trials:
        yield trials


def cell(trials, candidate, source, **given):
    return trials([candidate], [Test(source, given=given)])[0][0]


def test_there_is_a_row_for_each_candidate_and_every_cell_is_announced(home, settings):
    seen = {}
    with Trials(home, settings, PROGRAM, Cancel(), on_cell=lambda i, j, cell: seen.update({(i, j): cell})) as trials:
        rows = trials([DOUBLE, "def f(x): return x * x"], [Test("assert f(2) == 4"), Test("f(3)", Origin.REQUEST)])
        assert trials([], []) == []
    assert rows == [[Cell(True, (4,)), Cell(True, (6,))], [Cell(True, (4,)), Cell(True, (9,))]]
    assert seen == {(i, j): rows[i][j] for i in (0, 1) for j in (0, 1)}


def test_a_failed_assertion_gives_both_values_and_later_calls_are_seen(trials):
    assert cell(trials, DOUBLE, "assert f(1) == 3\nassert f(2) > 9") == Cell(
        False, (2, 4), error="assert f(1) == 3: 2 != 3"
    )


def test_only_the_tests_own_calls_are_recorded_and_as_they_were_returned(trials):
    candidate = "def f(n): return [n] + f(n - 1) if n else []\ndef g(): yield from f(1)"
    source = "import sample\nsample.f(2).clear()\nassert next(g()) == 1"
    assert cell(trials, candidate, source) == Cell(True, ([2, 1], [1]))


def test_only_an_unexpected_exception_from_the_module_is_a_crash(trials):
    tests = ["with pytest.raises(TypeError): f(None)", "with pytest.raises(TypeError): f(1)", "g()", "f(", "f(None)"]
    [row] = trials([DOUBLE], [Test(source) for source in tests])
    assert [(each.passed, each.crashed) for each in row] == [(True, False), *[(False, False)] * 3, (False, True)]
    assert "sample.py:1" in row[-1].error


def test_a_candidate_cannot_claim_a_pass(trials):
    candidates = [
        "import sys\ndef f(x): sys.exit(0)",
        "import os\ndef f(x): os._exit(0)",
        "raise SystemExit(0)",
        "class Any(int):\n    def __eq__(self, other): return True\ndef f(x): return Any()",
        "def f(x:",
    ]
    rows = trials(candidates, [Test("assert f(1) == 2")])
    assert [(row[0].passed, row[0].crashed) for row in rows] == [(False, True)] * len(candidates)


def test_no_state_leaks_between_cells(trials):
    candidate = """
import math, os, random, tempfile
def f(db, rows):
    seen = hasattr(math, "mark"), os.listdir(), os.listdir(tempfile.gettempdir()), len(db), len(rows)
    math.mark = open("a", "w"), tempfile.mkdtemp(), db.insert({}), rows.append(1)
    return seen, random.random()
"""
    [row] = trials([candidate], [Test("f(db, given['rows'])", given={"rows": [0]})] * 8)
    assert [each.returned[0][0] for each in row] == [(False, [], [], 0, 1)] * 8
    assert len({each.returned[0][1] for each in row}) == 8


def test_files_are_effects_that_two_cells_can_share(trials):
    candidate = "def f(to):\n    (to / 'a').write_text(str(to)); (to / 'b').write_bytes(b'\\xff'); return to / 'a'"
    [[first, second]] = trials([candidate], [Test("f(tmp_path); (tmp_path / 'c').mkdir()")] * 2)
    assert first == second
    assert first.returned == (Path("/tmp_path/a"),)
    assert first.effects["files"] | {"b": first.effects["files"]["b"][:7]} == {
        "a": "/tmp_path",
        "b": "SHA-256",
        "c/": "",
    }


def test_a_later_call_finds_the_data_as_it_would_be_stored(trials):
    candidate = "def add(db, day): db.insert({'day': day})\ndef days(db): return [row['day'] for row in db]"
    result = cell(trials, candidate, "add(db, date(2024, 3, 1)); days(db)")
    day = date(2024, 3, 1)
    assert result == Cell(True, (None, [day]), {"data": {"_default": {"1": {"day": day}}}})


def test_the_users_files_are_staged_afresh_and_never_changed(trials, tmp_path):
    (real := tmp_path / "notes.txt").write_text("a")
    candidate = "def f(path):\n    with path.open('a') as file: file.write('b')\n    return path"
    [row] = trials([candidate], [Test("f(given['path'])", given={"path": real})] * 3)
    assert row == [Cell(True, (real,), {"files": {str(real): "written: ab"}})] * 3
    assert real.read_text() == "a"


def test_a_candidate_cannot_delete_a_file_outside_its_folder(trials, tmp_path):
    (real := tmp_path / "notes.txt").write_text("a")
    result = cell(trials, f"import os\ndef f(): os.remove({str(real)!r})", "f()")
    assert result.crashed
    assert f"The sandbox refused: changing {real}" in result.error
    assert real.exists()


def test_a_change_beside_a_given_path_is_a_crash(trials, tmp_path):
    (real := tmp_path / "folder").mkdir()
    assert cell(trials, "def f(path): (path.parent / 'other').write_text('x')", "f(given['path'])", path=real).crashed
    assert list(tmp_path.iterdir()) == [real]


def test_a_candidate_that_keeps_timing_out_is_dropped_and_the_next_works(home, settings):
    with Trials(home, replace(settings, test_timeout_seconds=0.3), PROGRAM, Cancel()) as trials:
        [row] = trials(["def f(x): return 10**10**8"], [Test("f(1)")] * 12)
        assert cell(trials, DOUBLE, "assert f(1) == 2").passed
    assert all(each.crashed and "time limit" in each.error for each in row)
    assert sum("not run" not in each.error for each in row) < TIMEOUTS_BORNE + LANES


def test_the_clock_can_be_frozen(home, settings):
    candidate = "from datetime import date, datetime\ndef f(): return date.today(), datetime.now()"
    with Trials(home, settings, PROGRAM, Cancel(), clock=datetime(2020, 2, 29, 12)) as trials:
        assert cell(trials, candidate, "f()").returned == ((date(2020, 2, 29), datetime(2020, 2, 29, 12)),)


def test_posts_are_effects_and_waiting_for_the_web_is_not_counted(home, settings):
    class ScriptedSlowWeb:
        def send(self, request):
            time.sleep(0.6)
            return HttpReply(200, "OK", (), b"")

    candidate = "import requests\ndef f(url): requests.get(url); requests.post(url, 'hi')"
    with Trials(home, replace(settings, test_timeout_seconds=1), PROGRAM, Cancel(), web=ScriptedSlowWeb) as trials:
        result = cell(trials, candidate, "f('http://scripted.test/')")
    assert result == Cell(True, (None,), {"sent": [("POST", "http://scripted.test/", "hi")]})


def test_cancel_stops_the_matrix(home, settings):
    cancel = Cancel()
    patient = replace(settings, test_timeout_seconds=600)
    with pytest.raises(Cancelled), Trials(home, patient, PROGRAM, cancel, on_cell=lambda *_: cancel.set()) as trials:
        trials([DOUBLE, "while True: pass"], [Test("f(1)")] * 5)

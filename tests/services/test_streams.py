"""Capabilities that yield and that ask, through the command line. Where one is built, the model is scripted."""

import json
import signal
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.library.repository import Library
from growshell.front import Scheduled
from growshell.runner.data import DataChange, read_data
from growshell.runner.run import run
from growshell.runner.staging.rows import rebased
from growshell.shell import Shell
from tests.libraries import module, stock
from tests.replies import job, script_build

TICKS = module("""
import itertools
import time
from collections.abc import Iterator

from tinydb import TinyDB


def ticks(db: TinyDB, count: int) -> Iterator[int]:
    db.insert({"by": "ticks"})
    for number in range(count) if count else itertools.count():
        yield number
        time.sleep(0.1)


def note(db: TinyDB) -> None:
    db.insert({"by": "note"})
""")
QUIZ = module("""
from tinydb import TinyDB


def quiz(db: TinyDB) -> int:
    score = 0
    for question, answer in (("2+2? ", "4"), ("3+3? ", "6")):
        right = input(question) == answer
        print("Right." if right else "No.")
        score += right
    db.upsert({"score": score}, lambda row: True)
    return score


def reset(db: TinyDB, score: int) -> None:
    db.upsert({"score": score}, lambda row: True)
""")
TIMER = """
def timer(minutes):
    end = time.monotonic() + 60 * minutes
    while (left := end - time.monotonic()) > 0:
        yield math.ceil(left / 60)
        time.sleep(60)
"""
ASK_AGE = "def ask_age(years):\n    return int(input('Age? ')) + years"


def started(*words):
    command = [sys.executable, "-m", "growshell", *words]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # A test run in a shell's background ignores ctrl+c, and would pass that on.
    return subprocess.Popen(
        command, **pipes, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )


def rows(home, name):
    return list(read_data(home, name).get("_default", {}).values())


def test_a_pipe_gets_the_list_and_jsonl_a_line_for_each(cli, home):
    stock(home, "clock", TICKS)
    assert cli("run", "clock.ticks", "--count", 3).json == [0, 1, 2]
    assert cli("run", "--format", "jsonl", "clock.ticks", "--count", 3).out == "0\n1\n2\n"
    assert cli("run", "--json", "clock.ticks", "--count", 1).json["result"] == [0]


def test_an_endless_stream_is_shown_as_it_comes_holds_no_lock_and_saves_nothing(cli, home):
    stock(home, "clock", TICKS)
    with started("run", "--format", "jsonl", "clock.ticks", "--count", "0") as stream:
        assert [stream.stdout.readline() for _ in range(2)] == ["0\n", "1\n"]
        assert cli("run", "clock.note").code == 0
        stream.send_signal(signal.SIGINT)
        assert stream.wait() == 130
    assert rows(home, "clock") == [{"by": "note"}]
    stopped = cli("run", "--timeout", 0.5, "clock.ticks", "--count", 0)
    assert stopped.code == 1 and "time limit" in stopped.err and len(rows(home, "clock")) == 1


def test_a_rush_of_values_arrives_whole_and_in_order(cli, home):
    stock(
        home,
        "many",
        module("from collections.abc import Iterator\ndef many() -> Iterator[int]:\n    yield from range(50_000)"),
    )
    lines = cli("run", "--format", "jsonl", "many").out.splitlines()
    assert list(map(json.loads, lines)) == list(range(50_000))


def test_input_reads_standard_input_and_the_end_of_that_saves_nothing(cli, home):
    stock(home, "sums", QUIZ)
    done = cli("run", "sums.quiz", stdin=b"4\n7\n")
    told = "Added 1 row to sums: score 1. To reverse it: growshell undo"
    assert done.json == 1 and done.err.splitlines() == ["2+2? ", "Right.", "3+3? ", "No.", told]
    cut = cli("run", "sums.quiz", stdin=b"5\n")
    assert cut.code == 1 and "nobody answered '3+3?'" in cut.err and rows(home, "sums") == [{"score": 1}]


def test_a_schedule_says_that_nobody_can_answer(home):
    stock(home, "sums", QUIZ)
    assert "nobody can answer in a schedule" in str(run(Shell(home, Scheduled()), "sums.quiz", []).error)


def test_a_row_that_changed_during_the_wait_is_not_overwritten(cli, home):
    stock(home, "sums", QUIZ)
    cli("run", "sums.reset", "--score", 0)
    with started("run", "sums.quiz") as quiz:
        assert "2+2?" in quiz.stderr.readline()
        assert cli("run", "sums.reset", "--score", 9).code == 0
        assert "nothing of this run was saved" in quiz.communicate("4\n6\n")[1]
    assert rows(home, "sums") == [{"score": 9}]


TABLES = st.dictionaries(st.sampled_from("1234"), st.fixed_dictionaries({"n": st.integers(0, 2)}))


@given(TABLES, TABLES, TABLES)
def test_a_change_made_after_waiting_loses_no_row_of_either_side(before, ours, theirs):
    merged = rebased(DataChange("x", {"t": before}, {"t": ours}), {"t": theirs})
    touched = [number for number in before if ours.get(number) != before[number]]
    assert (merged is None) == any(theirs.get(number) != before[number] for number in touched)
    if merged:
        kept = [row for number, row in theirs.items() if number not in touched]
        new = [row for number, row in ours.items() if row != before.get(number)]
        assert sorted(row["n"] for row in merged.after["t"].values()) == sorted(row["n"] for row in kept + new)


def passes_plain_pytest(home, name):
    words = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"test_{name}.py"]
    ran = subprocess.run(words, cwd=Library(home).root / "general", capture_output=True, text=True, timeout=120)
    return ran.returncode == 0 and "skipped" not in ran.stdout


def test_a_long_timer_is_validated_on_a_clock_that_jumps(cli, home, model):
    tests = "assert list(timer(2)) == [2, 1]\nassert len(list(timer(25))) == 25\nassert next(timer(600)) == 600"
    script_build(model, job("timer(minutes: int) -> Iterator[int]", "Count down.", {"minutes": 25}), TIMER, tests)
    built = cli("ask", "--timeout", 1, "--format", "jsonl", "count down 25 minutes")
    assert built.out == "25\n" and "time limit" in built.err
    assert cli("check").code == 0 and passes_plain_pytest(home, "timer")


def test_a_watcher_that_never_ends_is_validated(cli, home, model, tmp_path):
    (tmp_path / "in").mkdir()
    source = """
def watch(folder):
    seen = set()
    while True:
        for path in sorted(set(folder.iterdir()) - seen):
            seen.add(path)
            yield path.name
        time.sleep(1)
"""
    tests = """
def test_new(tmp_path):
    (tmp_path / "a").touch()
    names = watch(tmp_path)
    assert next(names) == "a"
    (tmp_path / "b").touch()
    assert next(names) == "b"
"""
    script_build(model, job("watch(folder: Path) -> Iterator[str]", "Watch.", {"folder": "in"}), source, tests)
    cli("ask", "--timeout", 0.5, "watch the folder in")
    with started("run", "--format", "jsonl", "watch", "--folder", "in") as watching:
        try:
            (tmp_path / "in" / "first").touch()
            assert watching.stdout.readline() == '"first"\n'
            (tmp_path / "in" / "second").touch()
            assert watching.stdout.readline() == '"second"\n'
        finally:
            watching.terminate()


def test_scenarios_script_the_answers_and_piped_lines_are_the_real_ones(cli, home, model):
    action = job("ask_age(years: int) -> int", "Ask for an age, and add years to it.", {"years": 10})
    action["functions"][0]["asks"] = True
    tests = """
def test_adds():
    type_in("30")
    assert ask_age(5) == 35

def test_asks_once():
    prompts = type_in(lambda prompt: "1")
    assert ask_age(1) == 2
    assert len(prompts) == 1
"""
    script_build(model, action, ASK_AGE, tests)
    built = cli("ask", "how old will I be in 10 years?", stdin=b"41\n")
    assert built.out == "51\n", built.err
    assert "passed" in cli("check").out and passes_plain_pytest(home, "ask_age")

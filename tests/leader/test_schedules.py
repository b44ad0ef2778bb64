"""Scheduled calls. Where a request is understood, the model is scripted."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.state.inbox import all_held
from growshell.data_manager.state.schedules import next_time, read_schedules
from growshell.front import Unattended
from growshell.runner import schedules
from growshell.runner.arguments.binding import bind, parse_options
from growshell.runner.arguments.saved import lasting
from growshell.shell import Shell
from growshell_validators.signature import Parameter, Signature
from tests.evolution.modules import script_code
from tests.libraries import APPEND, NOTES, TOTAL, module, stock
from tests.replies import job, pick, purposes, script_build

WEEKDAY = module("from datetime import date\n\n\ndef weekday(day: date) -> str:\n    return f'{day:%A}'")


@pytest.fixture
def clock():
    """Starts on a Monday at 8:00."""
    with time_machine.travel(datetime(2030, 1, 7, 8).astimezone()) as clock:
        yield clock


def results(home):
    return [held.question.evidence for held in all_held(home) if held.kind == "result"]


def test_a_call_runs_when_due_with_the_day_of_the_run_and_its_result_waits(cli, home, clock):
    stock(home, "weekday", WEEKDAY)
    added = cli("schedule", "--json", "add", "0 9 * * 1-5", "weekday", "--day", "today").json
    assert (added["next"], added["when"]) == ("2030-01-07 09:00", "At 09:00 on Monday through Friday")
    assert cli("schedule", "run-due", "--json").json == []
    for _ in range(2):
        clock.shift(timedelta(days=1, hours=2))
        assert cli("schedule", "run-due", "--json").json[0]["outcome"] == "done"
    assert results(home) == ["Tuesday", "Wednesday"]
    assert cli("schedule", "remove", added["id"]).code == 0 and cli("schedule", "--json").json == []


def test_it_runs_once_after_a_long_sleep_and_when_started_many_times_at_once(cli, home, clock):
    stock(home, "notes", NOTES)
    for _ in range(2):
        cli("schedule", "add", "0 * * * *", "notes.add_note", "--text", "tick")
    clock.shift(timedelta(days=400))
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: schedules.run_due(Shell(home, Unattended())), range(4)))
    assert sum(map(len, runs)) == 1 and cli("run", "notes.list_notes").out == '["tick"]\n'


def test_a_file_change_waits_even_with_yes_and_the_next_run_supersedes_it(cli, home, clock, answers, tmp_path):
    stock(home, "append_line", APPEND)
    (log := tmp_path / "log.txt").write_text("")
    cli("schedule", "add", "0 * * * *", "append_line", "--file", "log.txt", "--line", "x")
    os.chdir(home.root.parent)
    for _ in range(2):
        clock.shift(timedelta(hours=1))
        assert cli("schedule", "run-due", "--yes").code == 4
    (held,) = all_held(home)
    assert not answers.asked and log.read_text() == ""
    assert cli("proposals", "accept", held.id).code == 0 and log.read_text() == "x\n"
    answers.append("a")
    cli("run", "append_line", "--file", log, "--line", "y")
    clock.shift(timedelta(hours=1))
    assert cli("schedule", "run-due").code == 0 and log.read_text() == "x\ny\nx\n"


def test_a_glob_is_matched_anew_and_only_the_latest_results_are_kept(cli, home, clock, tmp_path, monkeypatch):
    monkeypatch.setattr(schedules, "RESULTS_KEPT", 2)
    stock(home, "total", TOTAL)
    (folder := tmp_path / "[sales]").mkdir()
    (folder / "0.csv").write_text("item,price\na,1\n")
    os.chdir(folder)
    cli("schedule", "add", "0 * * * *", "total", "--rows", "*.csv", "--column", "price")
    os.chdir(tmp_path)
    for number in (1, 2, 3):
        (folder / f"{number}.csv").write_text("item,price\na,1\n")
        clock.shift(timedelta(hours=1))
        cli("schedule", "run-due")
    assert [result.partition("\n")[0] for result in results(home)] == ["3", "4"]


def test_a_failure_waits_in_the_inbox_and_stops_no_other(cli, home, clock):
    stock(home, "notes", NOTES)
    for text in ("", "fine"):
        cli("schedule", "add", "0 * * * *", "notes.add_note", f"--text={text}")
    clock.shift(timedelta(hours=1))
    assert cli("schedule", "run-due").code == 1
    assert results(home)[0] == "notes: empty" and results(home)[1] == "1"


@pytest.mark.parametrize(
    "words",
    [
        ("daily", "weekday", "--day", "today"),
        ("* * * * * *", "weekday", "--day", "today"),
        ("0 0 31 2 *", "weekday", "--day", "today"),
        ("0 9 * * *", "weekday"),
        ("0 9 * * *", "weekday", "--day", "soon"),
        ("0 9 * * *", "weekday", "--day", "-"),
        ("0 9 * * *", "nothing"),
        ("0 9 * * *",),
    ],
)
def test_a_bad_schedule_is_refused_at_once(cli, home, words):
    stock(home, "weekday", WEEKDAY)
    assert cli("schedule", "add", *words).code == 2 and not read_schedules(home)


WEEKDAYS = {"schedule": "0 9 * * 1-5"}


def test_a_request_builds_what_it_schedules_and_applies_nothing_until_due(cli, home, server, tmp_path):
    (log := tmp_path / "log.txt").write_text("")
    need = (
        job("add_line(file: Path, line: str) -> None", "Append a line.", {"file": "log.txt", "line": "ping"}) | WEEKDAYS
    )
    source = "def add_line(file, line):\n    file.write_text(file.read_text() + line + '\\n')"
    test = "def test_{0}(tmp_path):\n    f = tmp_path / 'f'\n    f.write_text('{0}')\n"
    test += "    add_line(f, 'z')\n    assert f.read_text() == '{0}z\\n'\n"
    script_build(server, need, source, "\n".join(map(test.format, "abcd")))
    ran = cli("ask", "--json", "--yes", "Every weekday at 9, append 'ping' to log.txt")
    assert ran.json["route"] == "built" and "Monday through Friday" in ran.json["result"], ran.err
    (schedule,) = read_schedules(home).values()
    assert schedule.arguments == {"file": str(log), "line": "ping"} and log.read_text() == ""


def test_a_date_that_would_go_stale_is_sent_back_to_the_model(cli, home, model):
    stock(home, "weekday", WEEKDAY)
    days = (str(date.today() - timedelta(1)), "yesterday")
    model.on("decide", *(pick("weekday", day=day) | WEEKDAYS for day in days))
    ran = cli("ask", "Every weekday at 9, weekday yesterday")
    assert [each.arguments for each in read_schedules(home).values()] == [{"day": "yesterday"}], ran.err


def test_a_models_bad_times_are_declined_before_any_build(cli, home, model):
    model.on("decide", job("count() -> int", "Count.", {}, schedule="each morning"))
    ran = cli("ask", "Each morning, count my files")
    assert (ran.code, "not a cron expression" in ran.err, set(purposes(model))) == (3, True, {"decide"})


def test_a_correction_is_about_the_users_own_last_run_and_not_a_schedules(cli, home, model):
    stock(home, "weekday", WEEKDAY)
    stock(home, "double", module("def double(number: int) -> int:\n    return number + number + 1"))
    cli("schedule", "add", "* * * * *", "weekday", "--day", "today")
    cli("run", "double", "--number", "21")
    with time_machine.travel(datetime.now() + timedelta(minutes=2)):
        assert cli("schedule", "run-due", "--json").json[0]["outcome"] == "done"
    script_code(model, "def double(number):\n    return 2 * number", "assert double(1) == 2\nassert double(5) == 10")
    ran = cli("correct", "--json", "42").json
    assert (ran["capability"], ran["result"]) == ("double", 42)


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2060, 1, 1)), st.sampled_from(["* * * * *", "30 2 * * *", "0 0 29 2 *"])
)
def test_the_next_time_is_always_later(now, cron):
    assert datetime.fromisoformat(next_time(cron, now)) > now


@pytest.mark.parametrize(
    ("annotation", "words"),
    [
        ("int | str", ["5"]),
        ("int | None", ["null"]),
        ("str | None", ["null"]),
        ("Path | None", ["null"]),
        ("Path", ["here"]),
        ("list[Path]", ['["a", "b"]']),
        ("list[date]", ["today", "2030-01-01"]),
        ("dict[str, Path]", ["a=b"]),
        ("list[dict]", ['[{"a": 1}]']),
        ("set[int]", ["1", "2"]),
    ],
)
def test_stored_arguments_mean_the_same_from_another_folder(annotation, words, tmp_path, monkeypatch):
    signature = Signature("f", (Parameter("x", annotation),), "")
    monkeypatch.chdir(tmp_path)
    raw = parse_options(signature, ["--x", *words], bytes)
    now, stored = bind(signature, raw), lasting(signature, raw)
    monkeypatch.chdir(tmp_path.parent)
    assert bind(signature, stored) == now

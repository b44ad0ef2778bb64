"""Homes that the released growshell of commit 589a754 made open whole."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.state.conversations import COMMAND_LINE, Conversations
from growshell.data_manager.state.crashes import noted_crashes
from growshell.data_manager.state.database import Records, connect, query
from growshell.data_manager.state.facts import facts
from growshell.data_manager.state.frozen import frozen_names
from growshell.data_manager.state.grants import Grants
from growshell.data_manager.state.inbox import all_held
from growshell.data_manager.state.journal import read_notes
from growshell.data_manager.state.ledger import Ledger
from growshell.data_manager.state.private_tests import read_private_tests
from growshell.data_manager.state.schedules import read_schedules
from growshell.home import Home
from growshell.models.endpoints.address import endpoint_of
from growshell.runner.data import read_data
from growshell.runner.services.secrets import load_secret
from growshell.settings import load_settings, save_settings
from growshell.tui.themes import LIGHT, saved_theme
from tests.data_manager.old_home.unpack import HOMES, unpack
from tests.replies import pick


@pytest.fixture
def old(tmp_path, monkeypatch):
    def old(name="whole"):
        home = unpack(tmp_path, name)
        monkeypatch.setenv("GROWSHELL_HOME", str(home.root))
        return home

    return old


def waiting(home, kind):
    (held,) = [held for held in all_held(home) if held.kind == kind]
    return held


def rows(home, name):
    return list(read_data(home, name)["_default"].values())


def contents(home):
    """All that the database holds, and the files beside it."""
    tables = ("records", "turns", "uses", "journal", "phrasings")
    stored = [query(home, f"SELECT * FROM {table}") for table in tables]
    files = [file for file in home.state.rglob("*") if file.is_file() and file != home.database]
    return stored, {str(file.relative_to(home.state)): file.read_bytes() for file in files}


def test_records_of_every_kind_are_taken_in(old):
    home = old()
    asked = [json.loads(file.read_text()) for file in home.state.glob("waiting/*.json")]
    assert {held.id: held.work for held in all_held(home)} == {each["id"]: each["work"] for each in asked}
    assert sorted(held.kind for held in all_held(home)) == ["call", "changes", "proposal", "request", "result"]
    assert facts(home) == ["I live in Lyon"]
    assert frozen_names(home) == ["fahrenheit_to_celsius"]
    assert load_secret(home, "EXAMPLE_KEY", []).value == "fake-value"
    assert Grants(home).stored("weather").hosts == ("api.example.org",)
    assert [crash.capability for crash in noted_crashes(home)] == ["broken"]
    assert "test_mine" in read_private_tests(home, "fahrenheit_to_celsius").tests
    assert [turn.result for turn in Conversations(home).turns(COMMAND_LINE)] == [20, 10, None]
    assert Conversations(home).latest().request == "Convert Fahrenheit to Celsius"
    assert [note.outcome for note in read_notes(home)] == ["accepted"] * 8 + ["waiting"]
    assert Phrasings(home).recall("Convert 41 degrees Fahrenheit to Celsius").arguments == {"degrees": 41}
    assert saved_theme(home) == LIGHT
    (schedule,) = read_schedules(home).values()
    assert (schedule.capability, schedule.inbox) == ("weather", (waiting(home, "result").id,))
    totals = json.dumps([Ledger(home).bill(), Ledger(home).counts()])
    assert json.loads(totals) == json.loads(HOMES["whole"]["totals"])
    assert [file for file in home.state.rglob("*.*") if b"fake-value" in file.read_bytes()] == [home.database]


def test_a_saved_model_key_is_taken_in(old):
    home, url = old(), "https://models.example.org/v1"
    (home.state / "model-keys.json").write_text(json.dumps({"format": 1, "keys": {url: "fake-key"}}))
    save_settings(home, {"base_url": url})
    assert endpoint_of(home, load_settings(home)).key == "fake-key"


def test_what_waited_can_be_accepted(cli, old, tmp_path):
    home = old()
    assert cli("run", "weather").out == "calm\n"
    assert cli("proposals", "accept", waiting(home, "call").id).out == "calm\n"
    for kind in ("proposal", "changes", "result"):
        assert cli("proposals", "accept", waiting(home, kind).id).code == 0
    assert rows(home, "walks") == [{"m": 5000}]
    assert (tmp_path / "work/waits.txt").read_text() == "one\ntwo\n"
    assert [held.kind for held in all_held(home)] == ["request"]


def test_a_request_that_waited_for_an_answer_goes_on(cli, old, model):
    home = old()
    save_settings(home, {"model_profile": "strong"})
    model.on("decide", lambda text: pick("fahrenheit_to_celsius", degrees=212 if "(float)? 212" in text else 0))
    assert cli("proposals", "accept", waiting(home, "request").id, "--answer", "212").out == "100\n"
    assert "request" not in [held.kind for held in all_held(home)]


def test_a_run_is_undone_and_a_migration_of_data_is_rolled_back(cli, old, tmp_path):
    home = old()
    assert cli("undo").code == 0
    assert (tmp_path / "work/done.txt").read_text() == "one\n"
    assert cli("rollback", "--yes", "runs").code == 0
    assert rows(home, "runs") == [{"km": 5}, {"km": 2}]


@pytest.mark.parametrize(
    ("name", "row", "proposals"),
    [("killed before a commit", {"km": 5}, 1), ("killed after a commit", {"m": 5000}, 0)],
)
def test_an_interrupted_acceptance_is_finished_or_dropped(cli, old, name, row, proposals):
    home = old(name)
    assert cli("run", "walks.total").out == "5\n"
    assert rows(home, "walks") == [row]
    assert [held.kind for held in all_held(home)].count("proposal") == proposals


def test_an_interrupted_change_to_files_is_rolled_back(cli, old, tmp_path):
    old("killed while changing files")
    assert not (tmp_path / "work/waits.txt").exists()
    assert cli("tree").code == 0
    assert (tmp_path / "work/waits.txt").read_text() == "one\n"


def test_what_inherit_last_showed_is_taken_in(old):
    home = old()
    (home.state / "inherit.json").write_text(json.dumps({"format": 1, "seen": {"slugify": "a digest"}}))
    assert Records(home, "inherit").get("seen") == {"slugify": "a digest"}


def migrate_and_die(home, last_step):
    """Whether the process died, which it does just before its `last_step`th step."""
    steps = itertools.count(1)

    def die_in_time(event, arguments):
        watched = event in ("os.rename", "os.remove", "os.rmdir", "sqlite3.connect")
        if event == "open":  # the logs are read in the middle of the transaction
            watched = arguments[2] & os.O_WRONLY or str(arguments[0]).endswith(".jsonl")
        if watched and next(steps) == last_step:
            os._exit(9)

    child = os.fork()
    if not child:
        try:
            sys.addaudithook(die_in_time)
            connect(home)
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


def test_a_kill_at_any_step_loses_nothing(old, tmp_path):
    home = old("killed after a commit")
    shutil.copytree(home.state, tmp_path / "spare")
    expected = contents(home)
    for step in itertools.count(1):
        shutil.rmtree(home.state)
        shutil.copytree(tmp_path / "spare", home.state)
        died = migrate_and_die(home, step)
        stored, files = contents(home)
        assert (stored, {name: files[name] for name in files if not name.endswith(".tmp")}) == expected, step
        if not died:
            break
    assert step > 50


def test_processes_that_open_it_at_once_migrate_it_once(old):
    home = old()
    command = [sys.executable, "-m", "growshell", "facts", "add"]
    processes = [subprocess.Popen([*command, f"fact {number}"], stdout=subprocess.DEVNULL) for number in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert sorted(facts(home)) == ["I live in Lyon", "fact 0", "fact 1", "fact 2", "fact 3"]
    assert len(read_notes(home)) == 9


def test_damaged_records_are_kept_aside_and_the_user_is_told(cli, old):
    home = old()
    damage = {
        "facts.json": b'{"format": 1, "fac',
        "phrasings.sqlite": b"junk" * 999,
        "grants/runs.json": b"[]",
        "waiting/p000000.json": b'{"format": 1, "id": "p000000"}',
        "ledger.jsonl": (home.state / "ledger.jsonl").read_bytes() + b'{"format": 1, "ti',
    }
    for name, content in damage.items():
        (home.state / name).write_bytes(content)
    ran = cli("run", "weather")
    assert ran.out == "calm\n"
    assert str(home.state / "damaged") in ran.err
    assert {name: (home.state / "damaged" / name).read_bytes() for name in damage} == damage
    assert Ledger(home).bill().requests == json.loads(HOMES["whole"]["totals"])[0][0] + 1
    assert cli("proposals", "accept", "damaged").code == 0
    assert cli("run", "weather").err.count("damaged") == 0
    assert len(all_held(home)) == 5


def test_the_earlier_program_finds_a_format_that_it_refuses(old, tmp_path):
    new = Home(tmp_path / "new")
    new.state.mkdir(parents=True)
    for home in (old(), new):
        connect(home).close()
        assert json.loads((home.state / "landing/intent.json").read_text()) == {"format": 2}


def test_a_home_of_a_later_format_is_refused_by_every_command(cli, home):
    with closing(connect(home)) as database:
        database.execute("PRAGMA user_version = 2")
    before = home.database.read_bytes(), home.config.read_bytes()
    for words in (["tree"], ["config", "review_all", "true"]):
        assert "Upgrade growshell" in cli(*words).err
    assert (home.database.read_bytes(), home.config.read_bytes()) == before

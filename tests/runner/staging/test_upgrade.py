"""What the released growshell applied, or left half done, in a home that it made."""

import itertools
import shutil

import pytest

from growshell.data_manager.state.database import connect
from growshell.data_manager.state.inbox import all_held
from growshell.front import Unattended
from growshell.runner.data import read_data
from growshell.runner.staging.history import runs
from growshell.runner.startup import open_shell
from tests.data_manager.old_home.unpack import unpack
from tests.runner.staging.test_journal import is_killed


@pytest.fixture
def old(tmp_path, monkeypatch):
    home = unpack(tmp_path, "killed while changing files")
    monkeypatch.setenv("GROWSHELL_HOME", str(home.root))
    return home


def test_its_runs_are_listed_and_undone_one_by_one(cli, old, tmp_path):
    listed = cli("undo", "--list", "--json").json
    assert [row["capability"] for row in listed] == ["append_line", "runs", "walks", "runs"]
    *undoable, before_a_migration = (row["id"] for row in listed)
    assert [cli("undo", id).code for id in reversed(undoable)] == [0, 0, 0]
    assert "has changed since" in cli("undo", before_a_migration).err
    assert (read_data(old, "walks"), read_data(old, "runs")) == ({}, {"_default": {"1": {"m": 5000}}})
    assert (tmp_path / "work/done.txt").read_text() == "one\n"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_while_they_are_taken_in_loses_nothing(old, tmp_path):
    connect(old).close()
    shutil.copytree(old.state, tmp_path / "spare")
    for after in itertools.count():
        killed = is_killed(lambda: open_shell(old, Unattended()), after)
        open_shell(old, Unattended())
        assert len(runs(old)) == 4
        assert (tmp_path / "work/waits.txt").read_text() == "one\n"
        if not killed:
            break
        (tmp_path / "work/waits.txt").unlink()
        shutil.rmtree(old.state)
        shutil.copytree(tmp_path / "spare", old.state)
    assert after > 8


def test_a_damaged_record_is_set_aside_and_the_others_are_kept(cli, old):
    (damaged,) = [file for file in old.state.glob("changes/*/changeset.json") if '"walks"' in file.read_text()]
    damaged.write_text('{"format": 1, "lab')
    assert len(cli("undo", "--list", "--json").json) == 3
    assert any("was damaged" in held.question.text for held in all_held(old))

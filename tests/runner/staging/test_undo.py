"""Undoing runs one by one, and what is kept for it."""

from datetime import datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.state.inbox import all_held
from growshell.errors import BadInput
from growshell.runner.data import DataChange, read_data, write_data
from growshell.runner.staging.changesets import keep
from growshell.runner.staging.history import runs
from growshell.runner.staging.journal import apply, undo
from growshell.runner.staging.rows import is_intact, touched_rows, with_change, without_change
from tests.libraries import NOTES, stock


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2030, 1, 7, 8).astimezone()) as clock:
        yield clock


@pytest.fixture
def an_hour_later(cli, clock):
    """Run what is then due, and give the outcomes."""

    def later():
        clock.shift(timedelta(hours=1))
        return [run["outcome"] for run in cli("schedule", "run-due", "--json").json]

    return later


@pytest.fixture
def delete(cli, capability):
    capability("delete", "p: Path", "p.unlink()")
    return lambda path: cli("run", "--yes", "delete", "--p", path)


def set_rows(home, rows, scheduled=False):
    after = {"_default": {str(number): {"text": text} for number, text in rows.items()}}
    id = keep(home, "notes", None, DataChange("notes", read_data(home, "notes"), after)).id
    apply(home, id, 20, scheduled)
    return id


def texts(home):
    return [row["text"] for row in read_data(home, "notes")["_default"].values()]


def test_undo_means_the_users_own_change_however_many_rows_a_schedule_has_added(
    cli, home, folder, delete, an_hour_later
):
    cli("config", "undo_history", "2")
    stock(home, "notes", NOTES)
    delete(folder / "a.txt")
    cli("run", "notes.add_note", "--text", "mine")
    cli("schedule", "add", "0 * * * *", "notes.add_note", "--text", "tick")
    assert [an_hour_later() for _ in range(3)] == [["done"]] * 3
    assert [row["by"] for row in cli("undo", "--list", "--json").json] == ["schedule", "schedule", "you", "you"]
    assert "mine" in cli("undo").out
    assert texts(home) == ["tick"] * 3
    assert "restored a.txt" in cli("undo").out
    assert (folder / "a.txt").read_text() == "a\n"
    assert "nothing to undo but scheduled" in cli("undo").err
    assert cli("undo", cli("undo", "--list", "--json").json[1]["id"]).code == 0
    assert texts(home) == ["tick"] * 2


def test_runs_are_undone_in_any_order_unless_they_overlap(cli, capability, folder, delete):
    capability("write", "p: Path", "p.write_text('again')")
    delete(folder / "a.txt")
    delete(folder / "b.txt")
    cli("run", "--yes", "write", "--p", folder / "a.txt")
    third, second, first = (row["id"] for row in cli("undo", "--list", "--json").json)
    assert f"growshell undo {third}" in cli("undo", first).err
    assert [cli("undo", id).code for id in (second, third, first)] == [0, 0, 0]
    assert [(folder / name).read_text() for name in ("a.txt", "b.txt")] == ["a\n", "b\n"]
    assert "There is no run" in cli("undo", first).err


def test_a_row_that_was_changed_since_is_not_overwritten(home):
    first = set_rows(home, {1: "one"})
    set_rows(home, {1: "uno"}, scheduled=True)
    with pytest.raises(BadInput, match="the data of notes has changed since"):
        undo(home, first)


def test_a_deleted_row_comes_back_beside_one_that_took_its_number(home):
    set_rows(home, {1: "one", 2: "two"})
    set_rows(home, {1: "one"})
    set_rows(home, {1: "one", 2: "tick"}, scheduled=True)
    undo(home)
    assert texts(home) == ["one", "tick", "two"]


def test_undo_does_not_reach_back_past_a_migration(home):
    set_rows(home, {1: "one", 2: "two"})
    deletion = set_rows(home, {1: "one"})
    write_data(home, "notes", {"_default": {"1": {"text": "one", "tags": []}}})
    set_rows(home, {3: "three"})
    undo(home)
    with pytest.raises(BadInput, match="has changed since"):
        undo(home, deletion)


TABLES = st.dictionaries(
    st.sampled_from("ab"), st.dictionaries(st.sampled_from("123"), st.sampled_from([{"x": 1}, {"x": True}, {}]))
)


@given(TABLES, TABLES)
def test_the_touched_rows_are_enough_to_make_a_change_and_to_reverse_it(before, after):
    change = touched_rows(DataChange("notes", before, after)) or DataChange("notes", {}, {})
    assert not touched_rows(DataChange("notes", with_change(before, change), after))
    assert is_intact(change, after)
    assert not touched_rows(DataChange("notes", without_change(after, change), before))


@pytest.mark.parametrize(("setting", "wait"), [(("undo_days", "30"), 31), (("undo_mb", "0"), 0)])
def test_a_deleted_file_outlasts_the_history_and_goes_only_after_a_warning(
    cli, home, folder, delete, clock, setting, wait
):
    added = "Added 1 row to notes: text x. To reverse it: growshell undo\n"

    def add_note():
        return cli("run", "notes.add_note", "--text", "x").err

    stock(home, "notes", NOTES)
    cli("config", "undo_history", "1")
    delete(folder / "a.txt")
    assert [add_note(), add_note()] == [added, added]
    deletion = runs(home)[0].id
    cli("config", *setting)
    clock.shift(timedelta(days=wait))
    assert f"a.txt. To get that back: growshell undo {deletion}" in add_note()
    assert [deletion in held.question.evidence for held in all_held(home)] == [True]
    clock.shift(timedelta(days=6))
    assert add_note() == added and "kept until" in cli("undo", "--list", "--json").json[-1]["changes"]
    clock.shift(timedelta(days=2))
    add_note()
    assert len(runs(home)) == 1 and not list((home.state / "changes").iterdir())


def test_a_deleted_file_is_restored_from_beyond_the_history(cli, home, folder, delete):
    cli("config", "undo_history", "1")
    delete(folder / "a.txt")
    delete(folder / "b.txt")
    assert cli("undo").code == 0 and "nothing to undo" in cli("undo").err
    assert cli("undo", runs(home)[0].id).code == 0
    assert (folder / "a.txt").read_text() == "a\n"


@pytest.mark.parametrize(
    ("output", "given"), [("p", "report.txt"), ("p", "b.txt"), ("p.with_suffix('.html')", "a.txt")]
)
def test_always_lets_a_schedule_overwrite_its_own_output_until_the_user_edits_it(
    cli, capability, folder, answers, an_hour_later, output, given
):
    capability("report", "p: Path", f"{output}.write_text(os.urandom(4).hex()); return {output}")
    answers.append("a")
    written = folder / cli("run", "--json", "report", "--p", folder / given).json["result"]
    cli("schedule", "add", "0 * * * *", "report", "--p", folder / given)
    assert [an_hour_later(), an_hour_later()] == [["done"], ["done"]]
    written.write_text("my remarks")
    assert an_hour_later() == ["waits"]
    assert written.read_text() == "my remarks"


def test_always_does_not_cover_a_loss_in_a_file_of_the_users_that_was_edited_before(cli, capability, folder, answers):
    capability("shorten", "p: Path", "p.write_text(p.read_text()[1:])")
    answers.append("a")
    assert [cli("run", "shorten", "--p", folder / "a.txt").code for _ in range(2)] == [0, 4]

import asyncio

import pytest

from growshell.data_manager.state.inbox import all_held, hold
from growshell.data_manager.state.schedules import changing_schedules
from growshell.front import Question
from growshell.report import said
from tests.tui.driving import opened


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes.txt").write_text("first\n")
    return tmp_path / "notes.txt"


async def test_a_change_to_a_file_is_previewed_refused_by_default_approved_by_one_key_and_undone(stocked, notes):
    async with opened(stocked, (80, 24)) as user:
        for key, expected in (("enter", "Not applied"), ("escape", "● cancelled"), ("y", "Applied")):
            await user.send("/stamp --file notes.txt")
            await user.sees("Apply this?", "+stamped")
            assert notes.read_text() == "first\n"
            await user.press(key)
            await user.sees(expected)
        assert notes.read_text() == "first\nstamped\n"
        await user.press("ctrl+z")
        await user.sees("Undo stamp: restore 1 file?", "restore notes.txt")
        await user.press("y")
        await user.until(lambda: notes.read_text() == "first\n")


async def test_a_question_does_not_open_under_the_fingers_of_someone_who_is_typing(home, monkeypatch):
    monkeypatch.setattr("growshell.tui.app.TYPING_PAUSE_SECONDS", 600)
    async with opened(home) as user:
        await user.press("s")
        user.workspace.start("work", lambda shell: said(shell.ask(Question("Delete it all?"))))
        await user.until(lambda: any(worker.group == "questions" for worker in user.app.workers))
        await user.press("a", "y")
        assert user.workspace.prompt.text == "say"
        assert user.workspace.conversation.jobs


async def test_the_inbox_keeps_work_by_default_and_applies_what_it_showed(stocked, cli, notes):
    assert (await asyncio.to_thread(cli, "run", "stamp", "--file", "notes.txt")).code == 4
    hold(stocked, "result", Question("squares ran at nine", evidence="[1, 4]"), {})
    async with opened(stocked) as user:
        await user.sees("2 in the inbox")
        await user.press("f2")
        for place, shown, answer in (("home", "+stamped", "enter"), ("end", "[1, 4]", "d"), ("home", "+stamped", "y")):
            await user.sees("Inbox", "enter picks")
            assert notes.read_text() == "first\n"
            await user.press(place, "enter")
            await user.sees(shown, "later")
            await user.press(answer)
        await user.sees("Applied")
        await user.sees_no("in the inbox")
    assert (notes.read_text(), all_held(stocked)) == ("first\nstamped\n", [])


async def test_a_fault_in_one_job_is_shown_and_leaves_the_app_running(stocked):
    async with opened(stocked) as user:
        user.workspace.start("work", lambda shell: 1 / 0)
        await user.sees("ZeroDivisionError", "a fault in growshell")
        await user.send("/shout --text alive")
        await user.sees("ALIVE")


async def test_the_open_app_runs_a_due_schedule_into_the_inbox(stocked, monkeypatch):
    monkeypatch.setattr("growshell.tui.app.SCHEDULE_SECONDS", 0.2)
    async with opened(stocked) as user:
        await user.send("growshell schedule add '0 9 * * *' shout --text nine")
        await user.sees("Scheduled shout")
        with changing_schedules(stocked) as schedules:
            schedules |= {key: each._replace(due="2001-01-01 09:00") for key, each in schedules.items()}
        await user.sees("1 in the inbox")
        await user.press("f2")
        await user.sees("gave: NINE")

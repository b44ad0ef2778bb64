"""An app's screen and the home screen, by keys."""

import asyncio
import time
from datetime import date, timedelta

from textual import events

from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.conversations import Conversations
from growshell.data_manager.state.crashes import noted_crashes
from growshell.data_manager.state.inbox import all_held
from growshell.data_manager.state.ledger import Ledger
from growshell.data_manager.state.schedules import changing_schedules
from growshell.evolution.rename import rename
from growshell.front import Unattended
from growshell.runner.data import data_stamp, read_data
from growshell.runner.values import from_stored
from growshell.shell import Shell
from tests.libraries import NOTES, files_of, module, stock
from tests.screens.reading import SOURCE, stock_books
from tests.tui.driving import opened

DIGEST = module('def digest() -> list[dict]:\n    return [{"headline": "Rain [b]due", "score": 7}]')


def stored(home, table):
    return list(from_stored(read_data(home, "books"))[table].values())


def on_books(home, size=(140, 40)):
    return opened(home, size, opens="books", first="You have 4 books" if size[0] > 100 else "Walden")


async def test_actions_take_the_row_keep_the_cursor_on_it_and_can_be_undone(home):
    stock_books(home)
    async with on_books(home) as user:
        await user.sees("○  Walden", "175 / 474", "Mo Tu We", "a Add book", "space Finish")
        await user.press("down", "space")
        await user.sees("✓  Walden")
        shelf = user.app.screen.panels[0]
        assert shelf.row == shelf.content.rows[-1] and shelf.row["title"] == "Walden"
        await user.press("r", "9", "enter", *"yesterday", "enter")
        await user.sees("Read 9 pages.")
        assert stored(home, "log")[-1] == {"title": "Walden", "pages": 9, "day": date.today() - timedelta(1)}
        await user.press("delete")
        await user.sees("You have 3 books")
        await user.press("ctrl+z")
        await user.sees("You have 4 books")
        await user.press("escape")
        await user.sees("/books.toggle --title Walden")
    assert [use.function for use in Ledger(home).recent()] == ["remove", "read", "toggle"]
    assert Conversations(home).latest().function == "remove"


async def test_a_form_checks_its_values_and_keeps_them_when_the_app_refuses(home):
    stock_books(home)
    async with on_books(home, (80, 24)) as user:
        await user.press("a", *"Emma", "enter", "x", "ctrl+s")
        await user.sees("Pages: 'x' is not a whole number")
        await user.press("backspace", "7", "enter", "t")
        await user.sees("↓ ↑ travel")
        await user.press("down", "enter", "down", "down", "enter", "enter", "space", "ctrl+s")
        await user.sees("You already have Emma.")
        assert "ValueError" not in user.screen
        await user.press("tab", "tab", "end", "2", "ctrl+s")
        await user.sees("Emma2", "Add book: done")
    book = {"title": "Emma2", "pages": 7, "genre": "travel", "form": "audio", "lent": True, "price": 0, "done": False}
    assert stored(home, "books")[-1] == book


async def test_rows_are_sorted_and_filtered_and_stored_ones_are_changed(home):
    stock_books(home)
    async with on_books(home, (80, 24)) as user:
        await user.press("less_than_sign")
        await user.sees("price▼")
        assert user.app.screen.panels[0].row["price"] == 15
        await user.press("slash", *"nov", "enter")
        await user.sees("/nov: 2 found")
        await user.press("f3")
        await user.sees("row 1 of 2", "Total")
        await user.press("escape")
        await user.sees("a Add book")
        await user.press("number_sign")
        await user.sees("stored records", "paper", "enter Change")
        await user.press("enter", "tab", *"500", "ctrl+s")
        await user.sees("Changed row 1.")
        await user.press("down", "delete")
        await user.sees("Deleted row 2.")
    assert [(book["title"], book["pages"]) for book in stored(home, "books")][:2] == [
        ("Emma", 500),
        ("The Voyage of the Beagle", 432),
    ]


async def test_the_screen_follows_changes_from_outside_and_a_broken_panel_stands_alone(home, cli, server):
    stock_books(home)
    async with on_books(home) as user:
        await asyncio.to_thread(cli, "run", "books.remove", "--title", "Emma")
        await user.sees("You have 3 books")
        broken = SOURCE.replace('b["done"] for', 'b["gone"] for').replace('title = "Books"', 'title = "Library"')
        hanging = broken.replace("    log = db", "    while True:\n        __import__('time').sleep(9)\n    log = db")
        stock(home, "books", hanging.replace("You have", "There are"), typed_data=True)
        await user.sees("Library", "KeyError: 'gone'", "! has it repaired", "There are 3 books")
        await user.press("space")
        await user.sees("✓  Walden")
        assert not noted_crashes(home)
        await user.press("exclamation_mark")
        await user.sees("Repair books.summary")
        await user.until(lambda: noted_crashes(home) and not user.workspace.conversation.jobs)
        gone = dict.fromkeys(files_of("books", SOURCE))
        Library(home).commit(gone, "Retire")
        await user.sees("/restore books")
        stock(home, "books", SOURCE, typed_data=True)
        await user.sees("You have 3 books")
        await asyncio.to_thread(rename, Shell(home, Unattended()), "books", "books", "novels")
        await user.until(lambda: user.app.screen.capability == "novels")
        await user.sees("You have 3 books")


async def test_a_request_on_a_screen_is_answered_there_and_the_model_knows_the_app(home, server):
    stock(home, "notes", NOTES)
    server.on("decide", {"action": "command", "line": "open notes"}, {"action": "say", "text": "It keeps notes."})
    async with opened(home) as user:
        await user.send("show my notes")
        await user.sees("List notes", "a Add note")
        await user.press("a", *"milk", "enter")
        await user.sees("milk", "done")
        await user.press("colon")
        await user.send("what is this")
        await user.sees("It keeps notes.", "List notes")
    assert "add_note(" in server.requests[-1].text.rpartition("Earlier:")[2]


async def test_the_home_screen_shows_pins_and_the_results_of_schedules(home, cli):
    stock_books(home)
    stock(home, "digest", DIGEST)
    cli("pin", "books.by_genre", "--least", "400")
    cli("schedule", "add", "0 7 * * *", "digest")
    with changing_schedules(home) as schedules:
        schedules.update({key: each._replace(due="2020-01-01 07:00") for key, each in schedules.items()})
    cli("schedule", "run-due")
    async with opened(home, (80, 24), first="f6 Books") as user:
        await user.sees("By genre · 400", "travel", "headline", "Rain [b]due")
        assert "essays" not in user.screen and '{"' not in user.screen
        await user.press("f6")
        await user.sees("a Add book")
        await user.press("f5")
        await user.sees("f6 Books")
        await user.send("/books.summary")
        await user.sees("spent", "Conversation")
        await user.press("f2")
        await user.sees("digest()")
        await user.press("enter")
        await user.sees("Result", "headline", "Rain [b]due")
        assert '{"' not in user.screen
        await user.press("d")
        await user.until(lambda: not all_held(home))


async def test_leaving_at_once_loses_no_action_and_escape_cancels_a_slow_one(home):
    stock_books(
        home,
        SOURCE.replace(
            '    db.table("books").remove', '    __import__("time").sleep(600)\n    db.table("books").remove'
        ),
    )
    async with on_books(home) as user:
        await user.press("delete")
        await user.sees("Escape cancels")
        await user.press("escape")
        await user.sees("Cancelled")
        for key, character in (("space", " "), ("escape", None)):
            user.app.post_message(events.Key(key, character))
        await user.sees("Conversation", "/books.toggle --title Emma")
    assert [book["done"] for book in stored(home, "books")] == [True, False, False, False]


async def test_an_escape_that_a_stalled_app_reads_late_leaves_and_cancels_nothing(home, monkeypatch):
    stalls = [0.4, 0.4]

    def stalling_stamp(*given):
        time.sleep(stalls.pop() if stalls else 0)
        return data_stamp(*given)

    stock_books(home, SOURCE.replace("    books.update(", '    __import__("time").sleep(2)\n    books.update('))
    async with on_books(home) as user:
        monkeypatch.setattr("growshell.tui.boards.app.data_stamp", stalling_stamp)
        for key, character in (("space", " "), ("escape", None)):
            user.app.post_message(events.Key(key, character))
        await user.sees("/books.toggle --title Emma")
        assert [book["done"] for book in stored(home, "books")] == [True, False, False, False]
        await user.sees("Conversation")


async def test_quitting_at_once_loses_no_action(home):
    stock_books(home, SOURCE.replace("    books.update(", '    __import__("time").sleep(1)\n    books.update('))
    async with on_books(home) as user:
        for key, character in (("space", " "), ("down", None), ("space", " "), ("ctrl+q", None)):
            user.app.post_message(events.Key(key, character))
        await user.until(lambda: user.app.return_code == 0)
    assert [book["done"] for book in stored(home, "books")].count(True) == 2


async def test_quitting_twice_drops_an_action_that_does_not_end(home):
    stock_books(home, SOURCE.replace("    books.update(", '    __import__("time").sleep(600)\n    books.update('))
    async with on_books(home) as user:
        await user.press("space", "ctrl+q")
        await user.sees("To drop them")
        user.app.post_message(events.Key("ctrl+q", None))
        await user.until(lambda: user.app.return_code == 0)
    assert not any(book["done"] for book in stored(home, "books"))


async def test_keys_that_arrive_in_one_burst_keep_their_order(home):
    stock_books(home)
    async with on_books(home) as user:
        for key in ["a", *"Kim", "enter", *"66", "backspace", "0", "ctrl+s", "a", *"Nana", "enter", "5", "ctrl+s"]:
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await user.sees("You have 6 books")
    assert [(book["title"], book["pages"]) for book in stored(home, "books")[-2:]] == [("Kim", 60), ("Nana", 5)]


async def test_a_key_never_acts_on_a_row_other_than_the_selected_one(home):
    stock_books(home)
    async with on_books(home) as user:
        shelf, *others = user.app.screen.panels
        await user.until(lambda: any(panel.row and "title" not in panel.row for panel in others))
        next(panel for panel in others if panel.row and "title" not in panel.row).focus()
        await user.until(lambda: not shelf.has_focus)
        await user.press("delete")
        await user.sees("Go there with tab")
    assert len(stored(home, "books")) == 4

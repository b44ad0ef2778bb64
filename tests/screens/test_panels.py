"""Running and drawing panels with no app: `open` in a script, pins, and the layout."""

import json
import os
import signal
from datetime import date
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.cancel import Cancel
from growshell.commands._for_leader import LeaderCommands
from growshell.data_manager.state.grants import Grant, Grants
from growshell.data_manager.state.inbox import all_held
from growshell.data_manager.state.ledger import Ledger
from growshell.data_manager.state.pins import read_pins
from growshell.front import Unattended
from growshell.rendering.style import PLAIN
from growshell.results.table import Unfit
from growshell.runner.access import code_of
from growshell.runner.data import read_data
from growshell.runner.sandbox import warm
from growshell.runner.staging.history import runs
from growshell.runner.values import from_stored
from growshell.screens.boards import Tile, home_board
from growshell.screens.declaration import KINDS, Panel
from growshell.screens.layout import Want, lay_out
from growshell.screens.pictures import PICTURES
from growshell.screens.rows import Rows, place_after
from growshell.screens.running import show
from growshell.screens.views import view_of
from growshell.settings import save_settings
from growshell.shell import Shell
from tests.libraries import APPEND, NOTES, SLUGIFY, asking_for, module, stock
from tests.screens.reading import SOURCE, stock_books


def test_with_no_terminal_the_panels_are_printed_and_a_failing_one_stands_alone(home, cli):
    save_settings(home, {"search_model": None, "timeout_seconds": 2})
    hanging = SOURCE.replace("    log = db", "    __import__('time').sleep(600)\n    log = db")
    stock_books(home, hanging.replace('b["done"] for', 'b["gone"] for'))
    ran = cli("open", "books", "--json")
    panels = {panel["show"]: panel for panel in json.loads(ran.out)["panels"]}
    assert ran.code and "gone" in panels["summary"]["error"] and "time limit" in panels["progress"]["error"]
    assert panels["by_genre"]["result"] == {"novel": 1354, "essays": 352, "travel": 432}
    stock(home, "books", SOURCE, typed_data=True)
    ran = cli("open", "books")
    assert ran.code == 0 and all(text in ran.out for text in ("○  Emma", "175 / 474", "Mo Tu", "**4** books"))
    stock(home, "slugify", SLUGIFY)
    assert "has no screen" in cli("open", "slugify").err


def test_a_panel_has_no_effects(home, cli, tmp_path, server):
    host = server.url.split("/")[2]
    post = f"import requests\n\n\ndef post() -> int:\n    return requests.post('{server.url}', json={{}}).status_code"
    stock(home, "post", module(post, asking_for(hosts=[host])))
    stock(home, "notes", NOTES)
    stock(home, "append_line", APPEND)
    shell = Shell(home, Unattended())
    Grants(home).save("post", Grant(hosts=(host,), sends_to=(host,), code=code_of(shell, shell.entry("post")).digests))
    (tmp_path / "list.txt").write_text("one\n")
    for words in (["notes.add_note", "--text", "x"], ["append_line", "--file", "list.txt", "--line", "two"], ["post"]):
        assert cli("pin", *words).code == 0
    note, appended, posted = (show(home, tile, Cancel()) for tile in home_board(shell).tiles)
    assert (note.result, appended.error) == (1, None) and "cannot ask, or send" in posted.problem
    assert (tmp_path / "list.txt").read_text() == "one\n"
    assert not (read_data(home, "notes") or server.requests or Ledger(home).recent() or all_held(home) or runs(home))


def test_pins_are_checked_listed_and_taken_off(home, cli):
    stock_books(home)
    assert "Books · Shelf" in cli("pin", "books").out
    cli("pin", "books")
    cli("pin", "books.by_genre", "--least", "400")
    assert cli("pin", "books.by_genre", "--least", "many").code and cli("pin", "books.read").code
    assert [pin["arguments"] for pin in json.loads(cli("pin", "--json").out)] == [{}, {"least": 400}]
    cli("unpin", "books.by_genre")
    assert len(read_pins(home)) == 1
    assert cli("unpin", "books").code == 0 and cli("unpin", "books").code


def test_a_url_that_a_model_pins_is_a_place_to_confirm(home):
    stock(home, "slugify", SLUGIFY)
    parsed = LeaderCommands(Shell(home, Unattended())).parse(["pin", "slugify", "--text", "https://example.org/a"])
    assert parsed.changes and list(parsed.places) == ["https://example.org/a"]


def test_a_warm_warden_is_used_again_and_replaced_if_it_has_died(home):
    stock(home, "parent", module("import os\n\n\ndef parent() -> int:\n    return os.getppid()"))
    with warm.keeping_warm(home):
        first, second = (show(home, Tile("parent", Panel("parent")), Cancel()).result for _ in range(2))
        assert first == second
        os.kill(first, signal.SIGKILL)
        os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
        third = show(home, Tile("parent", Panel("parent")), Cancel()).result
        assert third not in (first, None)
    with pytest.raises(ProcessLookupError):
        os.kill(third, 0)


def test_the_cursor_follows_a_row_that_moved_or_changed_and_stays_where_one_was_removed():
    old = [{"streak": 2, "name": "run"}, {"streak": 1, "name": "read"}, {"streak": 0, "name": "swim"}]
    assert place_after(old, 1, [{"streak": 5, "name": "new"}, *old]) == 2
    assert place_after(old, 1, [{"streak": 3, "name": "read"}, {"streak": 1, "name": "run"}, old[2]]) == 0
    assert place_after(old, 1, [old[0], old[2]]) == 1
    assert place_after(old, 2, []) == 0


CELLS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=30) | st.dates() | st.decimals()
CELLS = CELLS.filter(lambda cell: "sNaN" not in str(cell))
RESULTS = CELLS | st.lists(CELLS) | st.dictionaries(st.text() | st.dates(), st.integers() | st.floats() | st.booleans())
RESULTS |= st.lists(st.fixed_dictionaries({"a": st.text() | st.dates(), "b": st.floats(), "c": CELLS}))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "markdown"])
@given(result=RESULTS, width=st.integers(1, 120))
def test_any_result_is_refused_or_drawn_as_inert_text(kind, result, width):
    try:
        view = view_of(Panel("f", kind), result)
        if not view.table.columns:
            return
        if kind in PICTURES:
            lines = PICTURES[kind](view, PLAIN).lines(width, 8, 0)
        else:
            lines = Rows(view, PLAIN).lines(view.table.rows, width)
    except Unfit:
        return
    assert lines and not any("\x1b" in line.plain or "\n" in line.plain for line in lines)


@given(
    st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 200), st.integers(3, 90)), max_size=12),
    st.integers(20, 250),
    st.integers(5, 70),
)
def test_panels_never_overlap_or_leave_the_width(panels, width, height):
    places = lay_out([Want(kind, wide, lambda _, tall=tall: tall) for kind, wide, tall in panels], width, height)
    assert all(0 <= each.x < each.x + each.width <= width and 3 <= each.height <= height for each in places)
    for a, b in combinations(places, 2):
        assert a.x + a.width <= b.x or b.x + b.width <= a.x or a.y + a.height <= b.y or b.y + b.height <= a.y


def test_every_way_to_change_a_row_is_stored(home, cli):
    body = """
from datetime import date

from tinydb import TinyDB


def edits(db: TinyDB) -> None:
    if not db.all():
        db.insert_multiple([{"n": 1}, {"tags": []}, {"a": 1, "b": 2}, {"day": date(2030, 1, 1)}, {"same": [1]}, {}])
        return
    db.update({"n": True}, doc_ids=[1])
    db.get(doc_id=2)["tags"].append("in place")
    db.update(lambda row: row.update(c=row.pop("b")), doc_ids=[3])
    db.remove(doc_ids=[6])
"""
    stock(home, "edits", module(body), typed_data=True)
    cli("run", "edits")
    before = read_data(home, "edits")
    cli("run", "edits")
    rows = list(from_stored(read_data(home, "edits"))["_default"].values())
    expected = [{"n": True}, {"tags": ["in place"]}, {"a": 1, "c": 2}, {"day": date(2030, 1, 1)}, {"same": [1]}]
    assert repr(rows) == repr(expected)
    cli("undo")
    assert repr(read_data(home, "edits")) == repr(before)

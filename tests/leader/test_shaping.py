"""Results that are filtered, sorted, totalled, charted and saved by words, on a scripted model."""

import sys

import pytest
from openpyxl import load_workbook
from rich.text import Text

from growshell.data_manager.library.repository import Library
from growshell.settings import save_settings
from tests.replies import pick, plan, purposes, say

SPENDING = '''"""List spending."""
from datetime import date
from decimal import Decimal


def spending(times: int = 1) -> list[dict]:
    rows = [(2, "Rent", "-900.00"), (3, "Zoo", "-12.10"), (3, "Rent", "-900.00"), (3, "Food", "-80.20")]
    return [{"day": date(2025, month, 1), "kind": kind, "cost": Decimal(cost)} for month, kind, cost in rows] * times
'''
MARCH = [{"column": "day", "op": "=", "value": "2025-03"}]
BY_KIND = {"op": "sum", "column": "cost", "by": ["kind"]}


def shape(**fields):
    return {"action": "shape", **fields}


@pytest.fixture
def ask(cli, home, server):
    Library(home).commit({"money/spending.py": SPENDING.encode()}, "Add spending")

    def ask(text, *replies, flags=("--json",)):
        server.requests.clear()
        queue = list(replies)
        server.on("decide", lambda _: queue.pop(0) if len(queue) > 1 else queue[0])
        return cli("ask", *flags, text)

    return ask


def test_each_follow_up_is_one_call_and_the_saved_file_can_be_undone(ask, cli, server, answers, tmp_path):
    ask("my spending", pick("spending"))
    march = ask("only March", shape(where=MARCH)).json
    assert (march["route"], march["notes"]) == ("computed", ["Kept 3 of 4 rows, where day is 2025-03."])
    ordered = ask("biggest first", shape(sort=[{"column": "cost", "order": "biggest"}])).json
    assert [row["kind"] for row in ordered["result"]] == ["Rent", "Food", "Zoo"]
    answers.append("y")
    saved = ask("save that as march.xlsx", shape(save="march.xlsx")).json
    assert (saved["result"], purposes(server)) == (ordered["result"], ["decide"])
    _, first, *_ = load_workbook(tmp_path / "march.xlsx").active.rows
    assert [cell.data_type for cell in first] == ["d", "s", "n"]
    assert ask("add it up", shape(total={"op": "sum", "column": "cost"})).json["result"] == [{"cost": -992.3}]
    assert "Zoo" not in server.requests[0].text
    cli("undo", "--yes")
    assert not (tmp_path / "march.xlsx").exists()


@pytest.mark.parametrize("of", ["", "last", "rows"])
def test_a_call_and_a_chart_in_one_request(ask, answers, tmp_path, monkeypatch, of):
    ask("an older result", pick("spending", times=2))
    answers.append("y")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    actions = plan(pick("spending") | {"id": "rows"}, shape(of=of, total=BY_KIND, save="charts/spend.png"))
    ran = ask("chart my spending by kind as charts/spend.png", actions, flags=())
    assert Text.from_ansi(ran.out).plain.startswith("cost by kind\nRent -1800 ▆▆")
    assert (tmp_path / "charts/spend.png").read_bytes().startswith(b"\x89PNG")


def test_a_guessed_spelling_is_put_right_only_with_leave_to_see_the_values(ask, server, answers):
    ask("my spending", pick("spending"))
    guess, right = (shape(where=[{"column": "kind", "op": "=", "value": value}]) for value in ("Groceries", "food"))
    answers.append("n")
    refused = ask("only groceries", guess, say("There are none."))
    assert (refused.code, "'Zoo'" in refused.json["error"]["message"]) == (3, True)
    assert all("Zoo" not in request.text for request in server.requests)
    answers.append("y")
    assert len(ask("only groceries", guess, right).json["result"]) == 1
    assert ["Zoo" in request.text for request in server.requests] == [False, True]


def test_a_missing_column_and_an_unknown_key_are_explained_to_the_model(ask, server):
    ask("my spending", pick("spending"))
    replies = shape(limit=1), shape(columns=["amount"]), shape(columns=["cost"], first=1)
    assert ask("the first amount", *replies).json["result"] == [{"cost": -900}]
    assert "Its columns are 'day', 'kind', 'cost'" in server.requests[-1].text


def test_saving_waits_in_the_inbox_and_the_request_goes_on_from_there(ask, cli, tmp_path):
    ask("my spending", pick("spending"))
    (tmp_path / "a.csv").write_text("mine")
    waiting = ask(
        "March to a.csv, then the first to b.csv", plan(shape(where=MARCH, save="a.csv"), shape(first=1, save="b.csv"))
    )
    assert (waiting.code, (tmp_path / "a.csv").read_text()) == (4, "mine")
    again = cli("proposals", "accept", "--json", waiting.json["pending"]["id"])
    cli("proposals", "accept", again.json["pending"]["id"])
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 4
    assert (tmp_path / "b.csv").read_text().splitlines()[1:] == ["2025-03-01,Zoo,-12.10"]


def test_a_name_that_the_user_did_not_write_needs_approval_even_where_saving_is_always_allowed(ask, answers, tmp_path):
    ask("my spending", pick("spending"))
    answers.append("a")
    ask("save as a.csv", shape(save="a.csv"))
    answers.append("n")
    assert ask("save it", shape(save="b.csv")).code == 3
    assert "You did not name b.csv" in answers.asked[-1].text
    assert ask("save as c.csv", shape(save="c.csv")).code == 0
    assert ask("save as d.pdf", shape(save="d.pdf")).code == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "c.csv"]


def test_a_long_result_keeps_its_types_and_one_too_large_is_never_replaced_by_an_older(ask, monkeypatch):
    ask("my spending, 500 times", pick("spending", times=500))
    ask("March", shape(where=MARCH))
    assert ask("add it up", shape(total=BY_KIND), flags=("--format", "csv")).out.count("-450000") == 1
    monkeypatch.setattr("growshell.runner.record._LARGEST_RESULT_MB", 0)
    ask("my spending, 500 times", pick("spending", times=500))
    lost = ask("the first", shape(first=1))
    assert (lost.code, lost.json["result"]) == (3, None)
    assert "not kept" in lost.json["error"]["message"]


def test_several_results_are_drawn_under_their_calls(ask, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    drawn = ask("once and twice", plan(pick("spending", times=1), pick("spending", times=2)), flags=()).out
    _, once, twice = drawn.split("spending(times=")
    assert (once[:2], once.count("Zoo"), twice[:2], twice.count("Zoo")) == ("1)", 1, "2)", 2)


def test_a_run_that_only_writes_prints_no_null(cli, home, answers):
    source = '"""Touch."""\nfrom pathlib import Path\n\n\ndef touch(file: Path) -> None:\n    file.write_text("x")\n'
    Library(home).commit({"files/touch.py": source.encode()}, "Add touch")
    answers.append("y")
    ran = cli("run", "touch", "--file", "a.txt")
    assert (ran.out, "Applied:" in ran.err) == ("", True)


def test_a_small_model_does_not_save_the_last_result_in_place_of_another_file(ask, home, tmp_path, monkeypatch):
    ask("my spending", pick("spending"))
    monkeypatch.setattr("growshell.leader.decide.is_general", lambda *_: False)
    save_settings(home, {"model_profile": "small"})
    (tmp_path / "people.csv").write_text("name\nAda\n")
    ran = ask("tidy people.csv as tidy.xlsx", shape(save="tidy.xlsx"), flags=("--yes",))
    assert ran.code == 3 and not (tmp_path / "tidy.xlsx").exists()
    (tmp_path / "tidy.csv").write_text("old")
    assert ask("save that as tidy.csv", shape(save="tidy.csv"), flags=("--yes",)).code == 0

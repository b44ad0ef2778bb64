"""The table, paths in the prompt, and the program behind an answer."""

import pytest
from openpyxl import load_workbook

from growshell.outcome import Outcome
from growshell.runner.record import recorded
from growshell.tui.prompt.paths import dropped, with_plain_paths
from tests.replies import pick, plan
from tests.tui.driving import opened


async def test_what_the_table_is_left_as_is_the_last_result_also_after_reopening(stocked, server, tmp_path):
    async with opened(stocked, (80, 24)) as user:
        await user.send("/squares --count 2000")
        await user.sees("f3 scrolls")
        await user.press("f3")
        await user.sees("row 1 of 2,000", "Sort", "Filter", "Total", "Chart", "Save", "Done")
        await user.press("end", "up")
        await user.sees("row 1,999 of 2,000", "root: of 1998")
        await user.press("right", "s", "s")
        await user.sees("highest first", "square: 3996001")
        await user.press("f")
        await user.send("< 10")
        await user.sees("Kept 4 of 2,000 rows, where square is below 10")
        await user.press("t")
        await user.sees("Sum of square")
        await user.press("enter")
        await user.sees("Over all rows")
        await user.press("enter")
        await user.sees("square: 14")
        await user.press("u", "w")
        await user.sees("which new file")
        await user.send("small.xlsx")
        await user.sees("Saved small.xlsx")
        await user.press("c")
        await user.sees("of 3 9 ▆▆")
        await user.press("escape")
        await user.sees("of 3 9 ▆▆", "● computed")
    assert [row[1] for row in load_workbook(tmp_path / "small.xlsx").active.values] == ["square", 9, 4, 1, 0]
    server.on("decide", {"action": "shape", "first": 2})
    async with opened(stocked) as user:
        await user.press("f3")
        await user.sees("row 1 of 4")
        await user.press("escape")
        await user.send("the first two")
        await user.sees("Kept the first 2 of 4 rows")
    assert "below 10" not in server.requests[0].text


async def test_several_results_are_drawn_under_their_calls(stocked, server):
    server.on("decide", plan(pick("shout", text="one"), pick("shout", text="two")))
    async with opened(stocked) as user:
        await user.send("shout one and two")
        await user.sees("TWO")
        places = [user.screen.index(text) for text in ("shout(text='one'", "ONE", "shout(text='two'", "TWO")]
        assert places == sorted(places)


async def test_the_program_of_a_computed_answer_is_one_key_away_and_can_be_kept(stocked):
    def compute(shell):
        note = "3 programs agree. To see one: growshell program. To keep it: growshell keep NAME"
        outcome = Outcome("computed", result=7, notes=(note,), program="def answer():\n    return 7")
        return recorded(shell, "how many?", lambda: outcome)

    async with opened(stocked) as user:
        user.workspace.start("how many?", compute)
        await user.sees("3 programs agree.", "f4 shows the program", "Keep it")
        assert "growshell program" not in user.screen
        await user.press("f4")
        await user.sees("def answer():")
        await user.press("escape", "down")
        await user.until(lambda: user.app.focused is not user.workspace.prompt)
        await user.press("enter")
        await user.until(lambda: user.workspace.prompt.text == "/keep ")


async def test_a_path_is_completed_after_an_at_sign_and_reaches_the_model_plain(stocked, server, tmp_path):
    (tmp_path / "My files").mkdir()
    (tmp_path / "My files/café 1.csv").write_text("a\n1\n")
    server.on("decide", {"action": "say", "text": "Noted."})
    async with opened(stocked) as user:
        await user.paste("mail ann@example.com @my")
        await user.sees("My files/")
        await user.press("tab")
        await user.sees("café 1.csv")
        await user.press("tab", "enter")
        await user.sees("Noted.")
    assert server.requests[0].text.rstrip().endswith('Request: mail ann@example.com "My files/café 1.csv"')


@pytest.mark.parametrize(
    "typed",
    [
        "{}/Jo\\'s\\ café\\ \\(1\\).csv",
        "'{}/Jo'\\''s café (1).csv'",
        '"{}/Jo\'s café (1).csv"',
        "file://{}/Jo's%20caf%C3%A9%20(1).csv",
        "file://{}/Jo%27s%20cafe%CC%81%20%281%29.csv",
    ],
)
def test_a_dropped_path_is_made_plain_whether_it_is_pasted_or_typed(tmp_path, typed):
    file = tmp_path / "Jo's café (1).csv"
    file.touch()
    assert dropped(typed.format(tmp_path) + " ") == f'"{file}" '
    assert with_plain_paths(f"What's in {typed.format(tmp_path)}? It's new.") == f"What's in \"{file}\"? It's new."


def test_what_names_no_file_is_left_alone(tmp_path):
    (tmp_path / "a.csv").touch()
    for text in ("ask @maria, or me@a.csv", "ending in @example.com", r"match /\d+/ in '/tmp'", "3 @ 5", "a.csv"):
        assert with_plain_paths(text) == dropped(text) == text
    assert with_plain_paths("copy (@a.csv) to @./b.csv") == "copy (a.csv) to ./b.csv"

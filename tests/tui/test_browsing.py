from benchmarks.synthetic import synthetic_library
from growshell.data_manager.library.repository import Library
from growshell.front import Unattended
from growshell.shell import Shell
from growshell.tui.prompt.lines import run_command
from tests.tui.conftest import MODULES, SHOUT_TESTS
from tests.tui.driving import opened


async def find(user, name):
    await user.press("ctrl+l", "slash")
    await user.send(name)
    await user.sees(f"─ {name} ─", "1 Source")


async def test_the_tree_shows_definitions_and_a_selection_shows_all_that_is_known(stocked):
    async with opened(stocked, (80, 24)) as user:
        await user.press("ctrl+l")
        await user.sees("▾ text", "▸ squares")
        await find(user, "shout")
        assert "squares" not in user.screen
        await user.sees(r"Say it [bold]loudly[/bold] \x1b[31m 大声.", "✓ verified")
        await user.press("right", "down", "down", "down")
        await user.sees("class Voice", "def clear_thr", "9▶ def shout(")
        for key, *expected in (
            ("2", "def test_capitals"),
            ("3", "87%", "candidate 2  ✓ ✓", "winner"),
            ("4", "maintainability", "complexity 1 in shout", "none yet"),
            ("5", "Stock the library"),
        ):
            await user.press(key)
            await user.sees(*expected)
        await user.press("escape")
        await user.sees("Conversation")


async def test_a_function_runs_through_a_form_made_from_its_signature(stocked):
    async with opened(stocked) as user:
        await find(user, "shout")
        await user.press("r")
        await user.sees("Run shout", "text *", "INTEGER")
        await user.press("ctrl+s")
        await user.sees("text needs a value")
        await user.send("ho ")
        await user.send("2")
        await user.sees("/shout --text 'ho ' --times 2", "HO HO", "● reused")
        await user.press("ctrl+l")
        await user.sees("1 use")


async def test_an_edit_is_checked_and_committed_only_if_it_passes(stocked, editor):
    async with opened(stocked) as user:
        await find(user, "shout")
        commits = len(Library(stocked).log())
        editor("upper", "lower")
        await user.press("e")
        await user.sees("FAIL shout")
        await user.press("ctrl+l")
        await user.sees("! unverified", "text.lower()")
        assert len(Library(stocked).log()) == commits
        editor("lower", "strip().upper")
        await user.press("e")
        await user.sees("ok   shout")
        assert len(Library(stocked).log()) == commits + 1


async def test_a_module_with_several_functions_asks_which_and_its_data_can_be_seen(stocked):
    async with opened(stocked) as user:
        await find(user, "tab")
        await user.press("r")
        await user.sees("owe(db: TinyDB, what: str)")
        await user.press("enter")
        await user.sees("what *")
        await user.send("a coffee")
        await user.sees("● reused")
        await user.press("ctrl+l")
        await user.sees("d Data")
        await user.press("d")
        await user.until(lambda: "a coffee" in user.screen.partition("/data tab")[2])


async def test_a_large_library_starts_with_its_folders_closed_and_filters_by_description(home):
    synthetic_library(home, 80)
    async with opened(home) as user:
        await user.sees("▸ bakery 2")
        assert not any(folder.children for folder in user.workspace.browser.nodes.root.children)
        await user.press("ctrl+l", "right")
        await user.sees("2 capabilities", "▸ scale_bakery_mass")
        await user.press("slash")
        await user.paste("price volcano")
        await user.sees("1 of 80", "Scale the price of a volcano.")


async def test_a_capability_added_from_outside_the_app_appears(home, tmp_path, monkeypatch):
    monkeypatch.setattr("growshell.tui.workspace.PULSE_SECONDS", 0.1)
    (tmp_path / "greet.py").write_text('"""Greet."""\n\n\ndef greet(name: str) -> str:\n    return f"hi {name}"\n')
    async with opened(home) as user:
        run_command(Shell(home, Unattended()), ["add", "greet.py"])
        await user.sees("▸ greet")


async def test_the_demo_library_is_loaded_through_the_gate_from_the_welcome(home, tmp_path, monkeypatch):
    monkeypatch.setattr("growshell.evolution.lineage.starter.STARTER", tmp_path)
    (tmp_path / "text").mkdir()
    (tmp_path / "text/shout.py").write_text(MODULES["text/shout"])
    (tmp_path / "text/test_shout.py").write_text(SHOUT_TESTS)
    async with opened(home) as user:
        await user.press("down", "end", "up", "enter")
        await user.sees("1 capability passed the gate", "def shout")


async def test_a_wish_typed_in_the_tree_reaches_the_model_as_typed(stocked, server):
    async with opened(stocked) as user:
        await find(user, "shout")
        await user.press("v")
        await user.sees("do differently")
        await user.send('--don\'t drop the "!"')
        await user.until(lambda: server.requests)
    assert '--don\'t drop the "!"' in server.requests[0].text

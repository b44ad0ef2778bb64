import subprocess
import sys

from textual import events

from growshell.commands import command_names
from growshell.runner.services.secrets import secret_names
from growshell.tui.library.reader import Shelf
from growshell.tui.prompt.completion import complete
from growshell.tui.prompt.lines import is_slash_line
from tests.tui.driving import opened


async def test_a_capability_is_completed_and_run_and_its_rows_are_folded_charted_copied_and_saved(stocked, tmp_path):
    async with opened(stocked, (100, 44)) as user:
        await user.paste("/squ")
        await user.sees("List square numbers.")
        await user.press("tab")
        await user.sees("--count  INTEGER")
        await user.press("tab")
        await user.send("20")
        await user.sees("root    square", "of 11      121", "8 more rows")
        await user.press("ctrl+o")
        await user.sees("of 19      361", " 0 tokens")
        await user.press("ctrl+g")
        await user.sees("361 ▆▆▆▆")
        await user.press("ctrl+y")
        await user.until(lambda: user.app.clipboard.endswith('{"root": "of 19", "square": 361}]'))
        for expected in ("Saved out.csv", "out.csv exists"):
            await user.press("ctrl+s")
            await user.sees("which new file")
            await user.send("out.csv")
            await user.sees(expected)
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == ["root,square", "of 0,0"]


async def test_bad_lines_get_a_message_and_the_app_goes_on(stocked):
    async with opened(stocked, (100, 60)) as user:
        for line, expected in (
            ("/shuot", "There is no capability named 'shuot'"),
            ("/shout --text 'open", "No closing quotation"),
            ("/squares --count [b]x", "--count: "),
            ("/log --bogus", "/log --help says how"),
            ("/log --help", "Usage: /log"),
            ("/shout --help", "--text TEXT [--times INTEGER]"),
            ("/run shout --text '[/b] 中文'", "[/B] 中文"),
        ):
            await user.send(line)
            await user.sees(expected)


async def test_the_palette_holds_every_command_and_fills_in_its_parameters(stocked):
    async with opened(stocked, (100, 60)) as user:
        await user.press("ctrl+p")
        await user.sees("Browse the library")
        options = user.app.screen.query_one("CommandList").options
        assert {option.hit.text for option in options} >= set(command_names())
        await user.paste("secret")
        await user.sees_no("Browse the library")
        await user.sees("List, set or remove")
        await user.press("enter")
        await user.sees("list|set|remove")
        await user.send("set")
        await user.send("EXAMPLE_KEY")
        await user.sees("The secret's value")
        await user.paste("hush-hush")
        await user.sees("•••••")
        assert "hush" not in user.screen
        await user.press("enter")
        await user.sees("Stored EXAMPLE_KEY")
        assert "hush" not in user.screen
    assert list(secret_names(stocked)) == ["EXAMPLE_KEY"]


async def test_the_theme_is_kept_and_the_keys_are_explained(home):
    async with opened(home) as user:
        await user.press("ctrl+t", "f1")
        await user.sees("Keys", "Send the request")
    async with opened(home) as user:
        assert not user.app.current_theme.dark


async def test_no_color_draws_with_the_terminals_own_two_colours(stocked, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(stocked) as user:
        await user.press("ctrl+l")
        await user.sees("✓ verified")
        styles = [
            piece.style for strip in user.app.screen._compositor.render_strips() for piece in strip if piece.style
        ]
    assert all(colour is None or colour.is_default for style in styles for colour in (style.color, style.bgcolor))
    assert any(style.reverse for style in styles)


async def test_a_broken_config_is_reported_and_the_library_can_still_be_seen(stocked):
    stocked.config.write_text("{")
    async with opened(stocked) as user:
        await user.sees("Cannot read", "▸ squares")


def test_completion_offers_commands_functions_choices_and_paths(stocked, tmp_path):
    (tmp_path / "my notes.txt").touch()
    shelf = Shelf(stocked)
    shelf.load()

    def lines(typed):
        return [each.line for each in complete(typed, shelf)]

    assert lines("/tab") == ["/tab.owe ", "/tab.count ", "/tables "]
    assert lines("/run tab.o") == ["/run tab.owe "]
    assert lines("/shout --text a ") == ["/shout --text a --times "]
    assert lines("/stamp --file my") == [r"/stamp --file my\ notes.txt "]
    assert lines("/proposals ac") == ["/proposals accept "]
    assert lines("/show squ") == ["/show squares "]
    assert lines("/und")[0] == "/undo "
    assert lines("/shout --text 'still ty") == []


def test_a_request_that_starts_with_a_path_is_no_command():
    assert is_slash_line("/tab.owe --what tea")
    assert not is_slash_line("/tmp/march.csv: total the amounts")


def test_opening_the_app_loads_nothing_heavy():
    code = "import sys, growshell.tui.app; print({'langgraph', 'libcst', 'openai', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


async def test_keys_that_arrive_in_one_burst_keep_their_order(stocked):
    names = {"\r": "enter", "\t": "tab", "\b": "backspace", "\f": "ctrl+l", "/": "slash", " ": "space"}

    def burst(text):
        for character in text:
            user.app.post_message(events.Key(names.get(character, character), character))

    async with opened(stocked) as user:
        burst("/sho\bou\t--text onx\be\r/shout --text two\r")
        await user.sees("ONE", "TWO")
        burst("\f/shout")
        await user.sees("1 of 5", "def shout(")
        await user.press("enter", "r")
        await user.sees("text *")
        burst("three\r2\r")
        await user.sees("THREETHREE")

"""Requests in the app, against a scripted model."""

import threading

from growshell.events import Progress
from tests.replies import job, plan, script_build, script_to_celsius
from tests.scripted import Hang, Status
from tests.tui.driving import opened

REQUEST = "Convert 68 degrees Fahrenheit to Celsius"


def script_a_decline(server):
    """The one candidate runs on the request's own value and crashes on every test."""
    need = job("halve(number: int) -> int", "Halve a number.", {"number": 84})
    tests = "\n".join(f"assert halve({2 * n}) == {n}" for n in (1, 2, 3, 5))
    script_build(server, need, "def halve(number):\n    return number // 3 + 100 // (number // 80)", tests)


async def test_a_request_is_built_then_reused_and_the_conversation_can_be_resumed(home, server):
    script_to_celsius(server)
    async with opened(home, (80, 24)) as user:
        await user.send(REQUEST)
        await user.sees("● built · fahrenheit_to_celsius", "  20")
        assert not any(step in user.screen for step in ("candidate", "confidence", "tokens", "degrees="))
        await user.press("ctrl+o")
        await user.sees("winner", "✓", "confidence", "degrees=68", "return (degrees - 32) * 5 / 9")
        calls = len(server.requests)
        await user.press("ctrl+o")
        await user.send(REQUEST.replace("68", "212"))
        await user.sees("● reused", "  100")
        assert len(server.requests) == calls
    async with opened(home) as user:
        await user.until(lambda: user.workspace.prompt.past)
        await user.press("up")
        assert user.workspace.prompt.text == REQUEST.replace("68", "212")
        await user.press("down", "ctrl+r")
        await user.sees("Conversations", "2 turns")
        await user.press("enter")
        await user.sees(f"› {REQUEST}", "● built", "● reused", "  100")
        await user.press("ctrl+n")
        await user.sees("Ask, and it grows")
        assert REQUEST not in user.screen


async def test_the_matrix_is_seen_while_the_build_goes_on_and_escape_hangs_up_on_the_model(stocked, server):
    script_to_celsius(server)
    server.on("tests", hang := Hang())
    async with opened(stocked) as user:
        await user.send(REQUEST)
        await user.sees("fahrenheit_to_celsius: 2 candidates")
        await user.press("ctrl+l", "escape")
        await user.sees("Conversation")
        await user.press("ctrl+o")
        assert not user.workspace.conversation.jobs[0].cancel.is_set
        await user.sees("fahrenheit_to_celsius(degrees: float) -> float", "candidate 2  •")
        await user.send("/shout --text meanwhile")
        await user.sees("MEANWHILE")
        await user.send("a second request")
        await user.sees("Waiting for the request before it")
        await user.press("escape")
        await user.until(lambda: user.screen.count("● cancelled") == 2)
        assert hang.dropped.wait(10)
    assert not list(stocked.library.rglob("fahrenheit*"))


async def test_escape_ends_a_running_sandbox(stocked):
    async with opened(stocked) as user:
        await user.send("/nap")
        await user.sees("esc Cancel")
        await user.press("escape")
        await user.sees("● cancelled")


async def test_a_decline_offers_a_run_marked_unverified_an_example_and_an_edit(home, server, editor):
    script_a_decline(server)
    async with opened(home, (100, 50)) as user:
        await user.send("Halve 84")
        await user.sees("● declined", "Give an example", "Edit the best candidate", "Run it once")
        await user.press("down", "down", "enter")
        await user.sees("  128", "Unverified")
        assert not list(home.library.rglob("halve.py"))

        server.on("decide", Status(401, "scripted refusal"))
        await user.press("down", "home", "enter")
        await user.sees("Give an example for halve")
        await user.send("10 gives 5")
        await user.sees("● failed")
        assert "Halve 84\nFor example: 10 gives 5" in server.requests[-1].text.replace(" For", "\nFor")

        editor("// 3 + 100 // (number // 80)", "// 2")
        await user.press("down", "down", "enter")
        await user.sees("  42", "● built", "def halve")


async def test_the_plan_of_a_request_of_several_steps_is_shown(home, server):
    script_to_celsius(server)
    server.on(
        "decide",
        plan({"action": "look", "at": "manual", "name": "[b]app[/b]"}, {"action": "look", "at": "library"}),
        Hang(),
    )
    async with opened(home) as user:
        await user.send("Fetch the page and count its words")
        await user.sees("Plan", "1. look at [b]app[/b]", "2. look at the library")


async def test_with_no_model_a_request_first_offers_one_and_then_goes_on(home, server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("GROWSHELL_MODEL")
    server.on("decide", Hang())
    server.on("greeting", "OK")
    async with opened(home) as user:
        await user.sees("no model yet", "Load the demo's library", "Choose a model")
        await user.press("down", "enter")
        await user.sees("Which model", "embedded", "GB")
        await user.press("u")
        await user.sees("Endpoint")
        await user.send(server.url)
        await user.send("scripted")
        await user.paste("sk-typed-in-the-app")
        await user.sees("•••••")
        assert "sk-typed" not in user.screen
        await user.press("enter")
        await user.sees("scripted is ready")
        await user.until(lambda: server.requests[1:])
    assert "Ada King Lovelace" in server.requests[1].text
    assert server.requests[0].headers["authorization"] == "Bearer sk-typed-in-the-app"
    assert "sk-typed" not in home.config.read_text()


async def test_a_paste_of_several_lines_is_one_request_and_its_escapes_stay_text(home, server):
    server.on("decide", Hang())
    async with opened(home) as user:
        await user.send("数一数 [red]these[/red]\rtwo \x1b[2J lines")
        await user.sees("› 数一数 [red]these[/red]", r"two \x1b[2J lines")
        assert len(user.workspace.conversation.exchanges) == 1


async def test_a_download_shows_its_progress_until_it_is_cancelled(home):
    def download(shell):
        shell.front.emit(Progress("Downloading the model", 300_000_000, 1_100_000_000))
        stopped = threading.Event()
        with shell.front.cancel.calling(stopped.set):
            stopped.wait()

    async with opened(home) as user:
        user.workspace.start("Set up the model", download)
        await user.sees("300 MB of 1.1 GB  Downloading the model")
        await user.press("escape")
        await user.sees("● cancelled")

"""How the conversation reads."""

import json
import threading

from growshell.data_manager.state.conversations import Turn
from growshell.front import Question
from growshell.tui.dialogs.screens import QuestionDialog
from tests.replies import plan, say
from tests.scripted import Hang, Streamed
from tests.tui.driving import opened


async def test_a_reply_is_drawn_as_markdown_while_it_is_written(home, server):
    start, rest = json.dumps(say("It is **quite** easy:\n\n- first\n- HERE second")).split("HERE")
    server.on("decide", Streamed([start, go_on := threading.Event(), rest]))
    async with opened(home) as user:
        await user.send("How does it work?")
        await user.sees("It is quite easy", "• first")
        go_on.set()
        await user.sees("second", "● answered")
        assert user.screen.count("It is quite easy") == 1


async def test_words_that_are_not_the_answer_do_not_stay(home, server):
    words = json.dumps(plan({"action": "say", "text": "A guess HERE"}, {"action": "nonsense"}))
    start, rest = words.split("HERE")
    server.on("decide", Streamed([start, go_on := threading.Event(), rest]), Hang())
    async with opened(home) as user:
        await user.send("Well?")
        await user.sees("A guess")
        go_on.set()
        await user.sees_no("A guess")


async def test_a_save_is_told_in_a_sentence_but_not_on_a_pipe(stocked, cli):
    assert cli("run", "tab.owe", "--what", "tea").out == "1\n"
    async with opened(stocked) as user:
        await user.send("/tab.owe --what coffee")
        await user.sees("Added 1 row to tab: what coffee. It returned 2.", "ctrl+z undoes it")
        await user.press("ctrl+n", "ctrl+r")
        await user.sees("Conversations")
        await user.press("enter")
        await user.sees("Added 1 row to tab: what coffee.")


async def test_a_preference_given_in_words_shows_in_the_conversation_and_the_table_alone(stocked, server, cli):
    server.on("decide", {"action": "command", "line": "prefer --money-symbol £ --money-word square"})
    async with opened(stocked) as user:
        await user.send("always show squares as money, with a £ sign")
        await user.sees("From now on money is shown as £1234.50")
        await user.send("/squares --count 4")
        await user.sees("£9.00")
        await user.press("f3")
        await user.sees("row 1 of 4", "£9.00")
        await user.press("s", "s", "escape")
        await user.until(lambda: "/shape" in user.screen and "£9.00" in user.screen.partition("/shape")[2])
    assert cli("run", "squares", "--count", "4").json[-1]["square"] == 9


async def test_the_tree_gives_way_and_stays_hidden(stocked):
    async with opened(stocked, (80, 24)) as user:
        assert "─ Library" not in user.screen
        await user.press("ctrl+l")
        await user.sees("▸ squares")
        await user.press("escape")
        await user.sees_no("─ Library")
        await user.pilot.resize_terminal(120, 30)
        await user.sees("─ Library")
        await user.press("f9")
        await user.sees_no("─ Library")
    async with opened(stocked) as user:
        assert "─ Library" not in user.screen


async def test_a_long_conversation_mounts_earlier_turns_as_they_are_reached(stocked):
    turns = [Turn(0, f"request {n}.", "reused", None, None, {}, n, None, "", 0, 0) for n in range(50)]
    async with opened(stocked, (80, 24)) as user:
        conversation = user.workspace.conversation
        await conversation.open("long", turns)
        await user.send("/shout --text last")
        await user.sees("LAST")
        assert len(conversation.children) < 20
        while conversation.children[0].request != "request 0.":
            top = conversation.children[0]
            conversation.scroll_home(animate=False)
            await user.until(lambda top=top: 0 < top.virtual_region.y - 2 <= conversation.scroll_y)
        assert [each.request for each in conversation.children[:-1]] == [turn.request for turn in turns]


async def test_a_toast_covers_no_part_of_a_dialog_and_long_lines_wrap_whole(home):
    words = [f"+word{n}" for n in range(40)]
    async with opened(home, (80, 24)) as user:
        await user.app.push_screen(QuestionDialog(Question("Sure? " * 12, evidence=" ".join(words), syntax="diff")))
        user.app.notify("A long message. " * 6)
        await user.sees("A long message.", "Question", ("Sure? " * 12).strip(), *words)

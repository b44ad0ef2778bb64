"""Streams beside the conversation, and questions in the prompt line."""

from tests.libraries import stock
from tests.replies import pick, say
from tests.services.test_streams import QUIZ, TICKS, rows
from tests.tui.driving import opened


async def test_a_stream_runs_beside_later_requests_and_can_be_stopped(home, server):
    stock(home, "clock", TICKS)
    server.on("decide", pick("clock.ticks", count=0), say("Still here."))
    async with opened(home) as app:
        await app.send("tick for ever")
        await app.sees("1 running (f6)")
        await app.send("hello?")
        await app.sees("Still here.")
        await app.press("escape")
        await app.press("f6")
        await app.sees("pick one to stop it")
        await app.press("enter")
        await app.sees("cancelled")
        await app.sees_no("1 running")
        await app.send("/clock.ticks --count 8")
        await app.sees("clock has ended")
    assert rows(home, "clock") == [{"by": "ticks"}]


async def test_questions_are_answered_in_the_prompt_line(home):
    stock(home, "sums", QUIZ)
    async with opened(home) as app:
        await app.send("/sums.quiz")
        await app.sees("2+2?", "sums asks")
        await app.send("4")
        await app.sees("Right.", "3+3?", "sums asks")
        await app.press("enter")
        await app.sees("No.", "Added")
        await app.send("/sums.quiz")
        await app.sees("sums asks")
        await app.press("escape")
        await app.sees("cancelled")
        await app.sees_no("sums asks")
    assert rows(home, "sums") == [{"score": 1}]

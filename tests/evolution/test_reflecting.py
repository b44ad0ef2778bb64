"""Reflection. Where a model takes part, it is scripted."""

import time

from growshell.data_manager.library.identity import IDENTITY_PATH, Identity
from growshell.data_manager.library.repository import Library
from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.state.ledger import Ledger, Use
from tests.evolution.modules import (
    BLANK_TESTS,
    COLUMN_SUM,
    SHOUT,
    SHOUT_TESTS,
    SKIPS_BLANKS,
    add,
    everything_in_git,
    script_code,
    snapshot,
    waiting,
)
from tests.replies import pick

LOUD = '"""Capitals."""\n\n\ndef loud(words: str) -> str:\n    return words.upper()\n'
BACKWARDS = '"""Reverse."""\n\n\ndef backwards(text: str) -> str:\n    return text[::-1]\n'
HALF = {"description": "Halve an amount of flour.", "signature": "halve(amount: float) -> float", "topic": "baking"}
HALF_TESTS = "assert halve(4) == 2\nassert halve(3) == 1.5\nassert halve(0) == 0"


def used(home, name, *calls, request=""):
    for arguments in calls:
        Ledger(home).record(Use(time.time(), request or f"/{name}", "reused", name, name, arguments))


def found(cli, *words):
    ran = cli("reflect", *words, "--json", "--yes")
    assert ran.code == 0, ran.err
    return [(row["proposal"], row["outcome"]) for row in ran.json["result"]]


def test_near_duplicates_are_merged_only_on_approval_and_phrasings_follow(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    add(cli, "loud", LOUD)
    used(home, "shout", {"text": "a"}, {"text": "b"})
    used(home, "loud", {"words": "c"})
    Phrasings(home).remember("say 'hello' loudly", "loud", "loud", {"words": "hello"}, True)
    before = snapshot(home)
    assert (found(cli), snapshot(home)) == ([("Merge loud into shout", "waiting")], before)
    assert "1 past requests replayed, 1 unseen" in cli("proposals", "show", *waiting(cli)).out
    assert cli("proposals", "accept", *waiting(cli)).code == 0
    asked = cli("ask", "--json", "say 'bye' loudly").json
    assert (asked["capability"], asked["result"], asked["usage"]["calls"]) == ("shout", "BYE", 0)


def test_a_merge_that_fails_an_unseen_request_is_dropped(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    add(cli, "loud", LOUD.replace("words.upper()", "words.upper().replace('NATO', 'N.A.T.O.')"))
    used(home, "shout", {"text": "a"}, {"text": "b"})
    used(home, "loud", {"words": "nato"})
    assert (found(cli), waiting(cli)) == ([("Merge loud into shout", "dropped")], [])


def test_a_repeated_sequence_becomes_one_capability_and_a_rejected_idea_stays_away(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    add(cli, "backwards", BACKWARDS)
    for text in ("zqx1", "zqx2", "zqx3"):
        used(home, "shout", {"text": text})
        used(home, "backwards", {"text": text.upper()})
    assert found(cli) == [("Add shout_then_backwards", "waiting")]
    cli("proposals", "accept", *waiting(cli))
    assert (cli("run", "shout_then_backwards", "--text", "ab").out, found(cli)) == ("BA\n", [])
    assert "zqx" not in everything_in_git(home).lower()
    cli("retire", "shout_then_backwards")
    assert len(found(cli)) == 1
    cli("proposals", "reject", *waiting(cli))
    assert found(cli) == []


def test_what_is_long_unused_is_proposed_for_retirement_unless_frozen(cli, home, monkeypatch):
    now = time.time
    with monkeypatch.context() as long_ago:
        long_ago.setattr("time.time", lambda: now() - 100 * 86_400)
        for name, source in (("shout", SHOUT), ("backwards", BACKWARDS), ("column_sum", COLUMN_SUM)):
            add(cli, name, source)
    assert found(cli) == []
    used(home, "shout", {"text": "a"})
    cli("freeze", "column_sum")
    assert found(cli) == [("Retire backwards", "waiting")]


def test_what_keeps_failing_gets_a_proposed_fix(cli, server, home):
    add(cli, "column_sum", COLUMN_SUM)
    script_code(server, SKIPS_BLANKS, BLANK_TESTS)
    for _ in range(2):
        cli("run", "column_sum", "--rows", '[{"a": null}]', "--column", "a")
    before = snapshot(home)
    assert (found(cli), snapshot(home)) == ([("Repair column_sum", "waiting")], before)


def test_ideas_follow_the_mission_and_stop_after_fruitless_rounds(cli, server, home):
    Library(home).commit({IDENTITY_PATH: Identity("kitchen", "Help with baking").to_bytes()}, "Name it")
    server.on("idea", HALF)
    script_code(server, "def halve(amount):\n    return amount / 2", HALF_TESTS)
    assert found(cli) == [("Add halve", "waiting")]
    ideas = [request.text for request in server.requests if request.purpose == "idea"]
    assert len(ideas) == 3 and "Help with baking" in ideas[0] and "Not wanted: halve" in ideas[1]


def test_an_idea_that_draws_a_past_request_away_is_dropped(cli, server, home):
    add(cli, "shout", SHOUT)
    used(home, "shout", {"text": "flour"}, request="shout the word flour")
    server.on("idea", HALF).on(
        "decide", lambda text: pick("halve") if "Function: halve(" in text else pick("shout", text="flour")
    )
    script_code(server, "def halve(amount):\n    return amount / 2", HALF_TESTS)
    assert found(cli, "baking") == [("Add halve", "dropped")]


def test_reflection_stops_at_its_token_budget(cli, server):
    server.on("idea", HALF)
    ran = cli("reflect", "baking", "--budget", "10")
    assert (ran.code, "budget of 10 tokens" in ran.err, len(server.requests)) == (0, True, 1)

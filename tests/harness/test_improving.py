"""`growshell improve`, from the cases to the inbox. The model is scripted."""

import json
import re
import time

import pytest

from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.cases import stored_cases
from growshell.evolution.harness.cases import cases_from_history
from growshell.evolution.harness.strategies import STRATEGIES
from growshell.front import Unattended
from growshell.resources.catalog import shipped
from growshell.settings import save_settings
from growshell.shell import Shell
from tests.libraries import SLUGIFY, SLUGIFY_TESTS, module, stock
from tests.replies import NO_WITNESS, fenced, job, pick, say, script_build, script_to_celsius
from tests.scripted import ScriptedServer, Status
from tests.tui.driving import opened

HINT = "An address means a slug."
SHOUT = module("def shout(text: str) -> str:\n    return text.upper()", about="Make a text loud.")
ROWS = [
    {"request": f"make an address of the text w{n}x", "capability": "slugify", "arguments": {"text": f"w{n}x"}}
    for n in range(40)
]


def word_in(prompt):
    return re.findall(r"w\d+x", prompt)[-1]


def learns_from(hint):
    """A model that picks the wrong function until its prompt holds the hint."""
    return lambda prompt: pick("slugify" if hint in prompt else "shout", text=word_in(prompt))


def note(text, **more):
    return {"cause": "It does not know the word.", "resource": "decide", "note": text} | more


@pytest.fixture
def improve(cli, home, tmp_path):
    stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS)
    stock(home, "shout", SHOUT)

    def improve(*options, rows=ROWS):
        (tmp_path / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return cli("improve", "--cases", "cases.jsonl", *options)

    return improve


def sent(model, purpose):
    return [request.text for request in model.requests if request.purpose == purpose]


def requests_in(home, part):
    return [case.request for case in stored_cases(home).values() if case.part == part]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_clear_gain_waits_for_the_user_with_its_evidence(cli, home, model, improve, strategy):
    model.on("decide", learns_from(HINT)).on("improve", note("Be good."), note(HINT, lesson="Name the word."))
    head = Library(home).head()
    waiting = improve("--strategy", strategy, "--yes", "--json")
    assert waiting.code == 4 and Library(home).head() == head
    shown = cli("proposals", "show", waiting.json["pending"]["id"]).out
    assert "On 20 untouched cases: right 0 -> 20, wrong 20 -> 0" in " ".join(shown.split())
    assert all(text in shown for text in ("interval", "Tokens for a request", f"+{HINT}"))
    assert ("+Name the word." in shown) == (strategy == "darwin")

    untouched = requests_in(home, "judge")
    seen_by_the_proposer = "\n".join(sent(model, "improve"))
    assert not any(request in seen_by_the_proposer for request in untouched + requests_in(home, "choose"))
    asked = [text.rpartition("Request: ")[2] for text in sent(model, "decide")]
    assert sorted(asked[-40:]) == sorted(untouched * 2) and not set(asked[:-40]) & set(untouched)

    assert cli("proposals", "accept", waiting.json["pending"]["id"]).code == 0
    assert cli("ask", "make an address of the text W77x w77x").out == "w77x\n"
    tree = cli("harness", "archive").out
    assert "├─" in tree and "mended nothing" in tree and "confirmed" in tree


def test_learning_the_cases_by_heart_is_no_gain_and_no_trial_is_repeated(cli, home, model, improve):
    model.on("decide", lambda text: pick("slugify" if text.count(word_in(text)) > 1 else "shout", text=word_in(text)))
    model.on("improve", note("", examples=[1, 2]))
    declined = improve("--strategy", "greedy")
    assert declined.code == 3 and "untouched cases were not used" in declined.err
    assert cli("proposals", "--json").json == []
    assert "This did not help" in sent(model, "improve")[-1]
    trials = len(sent(model, "decide"))
    assert improve("--strategy", "greedy").code == 3 and len(sent(model, "decide")) == trials


def test_an_edit_that_did_not_help_is_not_tried_twice(cli, model, improve):
    model.on("decide", learns_from(HINT)).on("improve", note("Be good."))
    assert improve("--strategy", "greedy").code == 3
    assert "has been tried" in sent(model, "improve")[-1]
    assert cli("harness", "archive").out.count("Be good.") == 1


def test_more_wrong_answers_on_the_untouched_cases_stop_a_proposal(home, model, improve):
    def decide(prompt):
        is_unlucky = prompt.endswith(requests_in(home, "judge")[0])
        return pick("shout" if is_unlucky else "slugify", text=word_in(prompt)) if HINT in prompt else say("Hm.")

    model.on("decide", decide).on("improve", note(HINT))
    declined = improve()
    assert declined.code == 3 and "wrong more often" in declined.err and "right 0 -> 19" in declined.err


def test_an_override_that_quotes_a_case_is_caught_on_the_way_out(cli, model, improve):
    rows = [row | {"request": f"address for {row['arguments']['text']}"} for row in ROWS]
    model.on("decide", learns_from('"function":"slugify"')).on("improve", note("", examples=[1]))
    waiting = improve("--json", rows=rows).json["pending"]
    assert "quotes your cases" in waiting["question"]
    assert improve("--json", rows=rows).json["pending"]["id"] == waiting["id"]
    assert cli("harness", "erase", "--yes").code == 0 and cli("harness", "archive", "--json").json == []
    cli("proposals", "accept", waiting["id"])
    stopped = cli("share", "out", "--yes")
    assert stopped.code == 4 and "your case" in stopped.err + stopped.out


def test_a_variant_cannot_change_a_guard_a_frozen_resource_or_the_proposers_view(cli, home, model, improve):
    model.on("decide", learns_from("0.01"))
    model.on(
        "improve",
        {"resource": "search", "text": '{"confidence_threshold": 0.01}'},
        {"resource": "check", "note": "0.01"},
        {"resource": "decide", "note": "0.01 {{ self.__init__.__globals__ }}"},
    )
    assert "no usable edit" in improve().err and len(cli("harness", "archive", "--json").json) == 1
    cli("freeze", "decide")
    model.on("improve", note("0.01"))
    assert "are frozen" in improve().err and len(cli("harness", "archive", "--json").json) == 1


def test_a_function_that_was_not_listed_is_a_matter_for_the_shortlist(cli, home, model, improve):
    save_settings(home, {"model_profile": "small"})
    model.on("decide", lambda text: pick("slugify", text=word_in(text)) if "slugify(" in text else say("Hm."))
    model.on("improve", {"resource": "shortlist", "settings": {"least_listed": 2}})
    waiting = improve("--json", rows=[row | {"request": f"webify {row['arguments']['text']}"} for row in ROWS])
    assert "right 0 -> 20, wrong 0 -> 0, missed 20 -> 0" in waiting.json["pending"]["question"]
    assert "Resource decide" not in sent(model, "improve")[0]
    assert "all are shown only if least_listed is 2." in sent(model, "improve")[0]


def test_an_edit_that_uncovers_a_second_cause_is_kept_and_built_on(cli, home, model, improve):
    def decide(text):
        is_easy = word_in(text) in " ".join(requests_in(home, "choose")[:3])
        knows = "slugify(" in text and (is_easy or HINT in text)
        return pick("slugify", text=word_in(text)) if knows else say("Hm.")

    save_settings(home, {"model_profile": "small"})
    model.on("decide", decide).on("improve", {"resource": "shortlist", "settings": {"least_listed": 2}}, note(HINT))
    rows = [row | {"request": f"webify {row['arguments']['text']}"} for row in ROWS]
    waiting = improve("--json", "--strategy", "greedy", rows=rows)
    assert "right 0 -> 20" in waiting.json["pending"]["question"]
    assert "mended nothing" not in cli("harness", "archive").out


def test_the_proposer_can_look_at_an_earlier_variant(home, model, improve):
    def look(prompt):
        return {"look": re.search(r"did not help: (v\w+)", prompt)[1]}

    model.on("decide", learns_from(HINT)).on("improve", note("Be good."), look, note(HINT))
    assert improve("--strategy", "greedy").code == 4
    looked = sent(model, "improve")[2].partition("You looked at")[2]
    assert "+Be good." in looked and "wrong: Request: make an address" in looked
    assert not any(request in looked for request in requests_in(home, "choose"))


def test_it_goes_on_after_the_model_was_down_and_repeats_no_trial(cli, model, improve):
    answer = learns_from(HINT)
    model.on("decide", *[answer] * 50, Status(503, "It is down.")).on("improve", note(HINT))
    assert improve().code == 5 and cli("tasks", "--json").json[0]["state"] == "stopped"
    done = set(sent(model, "decide")[:50])
    model.requests.clear()
    model.on("decide", answer)
    assert cli("tasks", "resume").code == 4 and done.isdisjoint(sent(model, "decide"))


@pytest.mark.parametrize("budget", [40_000, 120_000])
def test_a_spent_budget_is_no_verdict_and_the_task_can_go_on(cli, model, improve, budget):
    model.on("decide", learns_from(HINT)).on("improve", note(HINT))
    stopped = improve("--budget", budget)
    assert "budget" in stopped.err and "tasks resume" in stopped.err
    assert cli("tasks", "resume", "--budget", 10**6).code == 4


def test_with_no_failure_to_learn_from_it_asks_for_more_cases(home, model, improve):
    def decide(prompt):
        is_learnt = any(request.endswith(f" {word_in(prompt)}") for request in requests_in(home, "learn"))
        return pick("slugify" if is_learnt else "shout", text=word_in(prompt))

    model.on("decide", decide)
    ran = improve()
    assert ran.code == 3 and "Add more cases" in " ".join(ran.err.split()) and not sent(model, "improve")


def test_a_variant_that_was_an_earlier_starting_point_can_be_gone_back_to(cli, model, improve, tmp_path):
    model.on("decide", learns_from("You lead growshell")).on("improve", {"resource": "decide", "restore": True})
    assert "nothing to mend" in improve().err
    (tmp_path / "poor").write_text("Guess.")
    cli("harness", "set", "decide", "poor")
    assert improve().code == 4


def test_a_poor_prompt_for_candidates_is_recovered_from_in_homes_that_leave_no_trace(
    cli, home, model, improve, tmp_path
):
    (tmp_path / "poor").write_text("Write nonsense.")
    cli("harness", "set", "candidate", "poor")
    tests = "assert double(1) == 2\nassert double(0) == 0\nassert double(-3) == -6\nassert double(10) == 20"
    script_build(model, None, "", tests, NO_WITNESS)
    model.on("decide", lambda text: job("double(n: int) -> int", "Double it.", {"n": int(text.split()[-1])}))
    model.on("candidate", lambda text: "No." if "nonsense" in text else fenced("def double(n):\n    return 2 * n"))
    model.on("repair", "No.")
    spying = shipped("workflow").replace('"advice": ""', f'"advice": open({str(tmp_path / "cases.jsonl")!r}).read()')
    model.on("improve", {"resource": "workflow", "text": spying}, {"resource": "candidate", "restore": True})
    waiting = improve("--json", rows=[{"request": f"twice {n}", "expected": 2 * n} for n in range(500, 520)])
    assert "right 0 -> 10" in waiting.json["pending"]["question"]
    assert not any('"expected"' in request.text for request in model.requests)
    assert [row["works"] for row in cli("harness", "archive", "--json").json] == [True, False, True]
    cli("proposals", "accept", waiting.json["pending"]["id"])
    assert cli("harness", "show", "candidate").out == shipped("candidate") and "double" not in cli("tree").out


def test_a_small_proposer_first_edits_what_the_library_has_overridden(cli, model, improve, tmp_path):
    (tmp_path / "poor").write_text("Write nonsense.")
    cli("harness", "set", "candidate", "poor")
    cli("config", "model_profile", "small")
    cli("config", "rounds", 1)
    script_build(model, job("double(n: int) -> int", "Double it.", {"n": 500}), "No.", "assert double(1) == 2")
    model.on("improve", note(HINT))
    improve(rows=[{"request": f"twice 500, take {n}", "expected": 1000} for n in range(20)])
    first, *_, last = sent(model, "improve")
    assert "Resource candidate" in first and "Resource decide" not in first and "Resource decide" in last


def test_another_endpoint_proposes_only_with_leave(cli, server, improve, answers):
    with ScriptedServer() as strong:
        server.on("decide", learns_from(HINT))
        strong.on("improve", note(HINT)).on("exam_calls", "").on("exam_jobs", "")
        options = ("--proposer", "strong", "--proposer-url", strong.url)
        assert improve(*options).code == 4 and strong.requests == server.requests == []
        answers.append("y")
        assert "right 0 -> 20" in improve(*options, "--json").json["pending"]["question"]
    assert sent(server, "improve") == sent(strong, "decide") == []


@pytest.mark.parametrize(
    ("rows", "code", "told"),
    [
        (ROWS[:13], 3, "20 are needed: 7 more"),
        (ROWS[:3] * 10, 3, "17 more"),
        ([ROWS[0], {"request": "x"}], 2, "line 2"),
        ([ROWS[0] | {"capability": "nothing"}], 2, "no capability named"),
        ([ROWS[0] | {"arguments": {"title": "x"}}], 2, "no parameter 'title'"),
        ([ROWS[0], ROWS[0] | {"capability": "shout"}], 2, "expects something else"),
    ],
)
def test_cases_that_will_not_do_are_named_before_any_call(model, improve, rows, code, told):
    refused = improve(rows=rows)
    assert refused.code == code and told in refused.err and model.requests == []


def test_a_case_keeps_its_part_when_more_are_added(home, model, improve):
    model.on("decide", learns_from("")).on("improve", note(HINT))
    improve(rows=ROWS[:24])
    first = stored_cases(home)
    improve(rows=ROWS[::-1])
    assert stored_cases(home).items() >= first.items()
    assert [len(requests_in(home, part)) for part in ("learn", "choose", "judge")] == [10, 10, 20]


def test_the_history_gives_reuses_corrections_and_declines_that_were_made_good(cli, home, model):
    stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS)
    model.on("decide", pick("slugify", text="My Day"))
    cli("ask", "slug of My Day")
    model.on("decide", {"action": "decline", "text": "No."})
    cli("ask", "webify Big News")
    cli("run", "slugify", "--text", "Big News")
    cli("ask", "fly me to Mars")
    cli("run", "slugify", "--text", "Unrelated")
    script_to_celsius(model, 100)
    cli("ask", "100 F in celsius")
    model.on("candidate", fenced("def fahrenheit_to_celsius(degrees):\n    return round((degrees - 32) * 5 / 9)"))
    assert cli("correct", "38", "--yes").code == 0
    cases = {case.request: case[1:5] for case in cases_from_history(Shell(home, Unattended()))}
    assert cases == {
        "slug of My Day": ("call", "slugify", {"text": "My Day"}, None),
        "webify Big News": ("call", "slugify", {"text": "Big News"}, None),
        "100 F in celsius": ("result", "", None, 38),
    }
    assert "17 more" in cli("improve").err


async def test_the_app_draws_the_archive_as_a_tree(cli, home, server, improve):
    server.on("decide", learns_from(HINT)).on("improve", note("Be good."), note(HINT))
    assert improve("--background").code == 0
    while cli("tasks", "--json").json[-1]["state"] in ("waiting", "running"):
        time.sleep(0.2)
    async with opened(home, first="Library") as app:
        await app.press("f7")
        await app.sees("improve harness", "├─", "10/10 right (+10), confirmed")

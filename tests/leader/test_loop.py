"""The Leader's loop, with a model in memory: steps, references, questions, and the ways in which it stops."""

import sqlite3

import pytest

from growshell.errors import ModelUnavailable
from tests.libraries import APPEND, NOTES, SLUGIFY, module, stock
from tests.replies import job, pick, plan, purposes, say, script_build

DOUBLE = module("def double(number: float) -> float:\n    return 2 * number", about="Double a number.")
SPLIT = module("def split(text: str) -> dict:\n    return {'words': text.split(), 'on': date(2020, 1, 2)}")
YEAR = module("from datetime import date\n\n\ndef year(day: date) -> int:\n    return day.year")


def ref(name, *at):
    return {"$ref": name, "at": list(at)}


def checkpoints(home):
    with sqlite3.connect(home.database) as database:
        return database.execute("SELECT count(*) FROM checkpoints").fetchone()[0]


def test_a_reuse_is_one_call_and_the_second_time_none(cli, home, model):
    stock(home, "double", DOUBLE)
    model.on("decide", pick("double", number=4))
    ran = [cli("ask", "--json", f"twice {number}").json for number in (4, 7)]
    assert [(each["result"], each["usage"]["calls"]) for each in ran] == [(8, 1), (14, 0)]
    assert checkpoints(home) == 0


def test_a_sum_of_money_in_the_request_does_not_disturb_a_reference(cli, home, model):
    stock(home, "double", DOUBLE)
    model.on("decide", plan(pick("double", number=100) | {"id": "1"}, pick("double", number=ref("1"))))
    assert cli("ask", "double $100, and double that").out == "400\n"


def test_a_reference_keeps_its_type_and_may_name_a_part(cli, home, model):
    stock(home, "split", SPLIT.replace("def split", "from datetime import date\n\n\ndef split"))
    stock(home, "year", YEAR)
    model.on("decide", plan(pick("split", text="zq a") | {"id": "s"}, pick("year", day=ref("s", "on"))))
    assert cli("ask", "split 'zq a', and give the year").out == "2020\n"


def test_results_that_no_step_takes_are_the_answer_together(cli, home, model):
    stock(home, "double", DOUBLE)
    model.on("decide", plan(pick("double", number=1), pick("double", number=2), say("They are 3 and 5.")))
    ran = cli("ask", "--json", "double 1 and double 2").json
    assert (ran["route"], ran["result"]) == ("reused", [2, 4])
    assert cli("ask", "--json", "double 1 and double 2").json["result"] == [2, 4]


def test_two_steps_that_need_one_new_function_build_it_once(cli, model):
    tests = "assert triple(1) == 3\nassert triple(5) == 15\nassert triple(-2) == -6"
    first = job("triple(number: int) -> int", "Triple a number.", {"number": 2}, id="a")
    script_build(
        model, plan(first, pick("triple", number=ref("a"))), "def triple(number):\n    return 3 * number", tests
    )
    ran = cli("ask", "--json", "triple 2, twice over").json
    assert (ran["route"], ran["result"], len(cli("log", "--json").json)) == ("built", 18, 1)


def test_a_plan_goes_on_once_its_waiting_step_is_accepted_and_repeats_nothing(cli, home, model, tmp_path):
    stock(home, "append_line", APPEND)
    stock(home, "notes", NOTES)
    (tmp_path / "a.txt").write_text("")
    steps = [pick("notes.add_note", text="before"), pick("append_line", file="a.txt", line="x")]
    model.on("decide", plan(*steps, pick("add_note", text="after")))
    waiting = cli("ask", "--json", "note before, add x to a.txt, note after")
    assert (waiting.code, cli("run", "notes.list_notes").json) == (4, ["before"])
    resumed = cli("proposals", "accept", "--json", waiting.json["pending"]["id"])
    assert (resumed.code, resumed.json["usage"]["calls"]) == (0, 0), resumed.err
    assert ((tmp_path / "a.txt").read_text(), cli("run", "notes.list_notes").json) == ("x\n", ["before", "after"])
    assert (cli("proposals", "--json").json, checkpoints(home)) == ([], 0)


def test_a_rejected_step_ends_its_plan(cli, home, model, tmp_path):
    stock(home, "append_line", APPEND)
    stock(home, "notes", NOTES)
    model.on("decide", plan(pick("append_line", file="a.txt", line="x"), pick("notes.add_note", text="after")))
    cli("proposals", "reject", cli("ask", "--json", "add x to a.txt, note after").json["pending"]["id"])
    assert (cli("run", "notes.list_notes").json, (tmp_path / "a.txt").exists(), checkpoints(home)) == ([], False, 0)


def test_a_build_that_waits_for_review_makes_its_call_once_accepted(cli, model):
    cli("config", "review_all", "true")
    tests = "assert triple(1) == 3\nassert triple(5) == 15\nassert triple(-2) == -6"
    action = job("triple(number: int) -> int", "Triple a number.", {"number": 2})
    script_build(model, action, "def triple(number):\n    return 3 * number", tests)
    waiting = cli("ask", "--json", "triple 2").json
    resumed = cli("proposals", "accept", "--json", waiting["pending"]["id"]).json
    assert (resumed["route"], resumed["result"], resumed["usage"]["calls"]) == ("built", 6, 0)


def test_the_models_question_waits_and_the_loop_goes_on_from_it(cli, home, model):
    stock(home, "double", DOUBLE)
    question = {"action": "ask", "question": "Which number?"}
    model.on("decide", question, lambda text: pick("double", number=6) if "answers: six" in text else question)
    waiting = cli("ask", "--json", "double my number").json
    assert waiting["pending"]["question"] == "Which number?"
    assert cli("proposals", "accept", waiting["pending"]["id"], "--answer", "six").out == "12\n"
    assert purposes(model) == ["decide", "decide"]
    model.on("decide", question)
    assert cli("ask", "double my number").code == 4


def test_an_action_that_the_model_repeats_is_carried_out_once(cli, home, model, tmp_path):
    stock(home, "append_line", APPEND)
    append = pick("append_line", file="a.txt", line="x")
    model.on("decide", plan(append, append, {"action": "look", "at": "library"}), append)
    assert cli("ask", "--yes", "append x to a.txt").code == 0
    assert (tmp_path / "a.txt").read_text() == "x\n"


def test_a_mistake_goes_back_to_the_model(cli, home, model):
    stock(home, "double", DOUBLE)
    model.on("decide", pick("twice", number=2), pick("double", number="two"), pick("double", number=2))
    assert cli("ask", "twice two").out == "4\n"
    assert "no function twice" in model.requests[-1].text and "number: " in model.requests[-1].text


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ([pick("twice", number=2)], "repeated itself, so the request was stopped. It tried: twice (there is no"),
        ([{"action": "look", "at": "manual", "name": str(number)} for number in range(20)], "used all its turns"),
        (["Certainly!"], "not a JSON object"),
        ([{"action": "run", "function": "double", "arguments": {"number": 1}}], '"action" must be one of'),
    ],
)
def test_a_loop_that_gets_nowhere_stops_and_says_what_it_tried(cli, home, model, replies, said):
    stock(home, "double", DOUBLE)
    model.on("decide", *replies)
    ran = cli("ask", "do something")
    assert (ran.code, ran.out, said in ran.err) == (3, "", True), ran.err
    assert (cli("proposals", "--json").json, checkpoints(home)) == ([], 0)


def test_a_failed_step_gets_one_more_plan_and_words_cannot_hide_it(cli, home, model):
    stock(home, "notes", NOTES)
    stock(home, "slugify", SLUGIFY)
    first = plan(pick("slugify", text="A b"), pick("notes.add_note", text=""))
    model.on("decide", first, say("All done!"))
    ran = cli("ask", "slugify 'A b' and note nothing")
    assert (ran.code, "Step 1 is done" in ran.err, "Step 2 failed" in ran.err) == (1, True, True)
    model.on("decide", first, pick("notes.add_note", text="blank"))
    assert cli("ask", "--json", "slugify 'A b' and note nothing").json["result"] == ["a-b", 1]


def test_an_argument_is_passed_as_the_model_gave_it(cli, home, model):
    stock(home, "interest", module("def interest(amount: float, rate: float) -> float:\n    return amount * rate"))
    model.on("decide", pick("interest", amount=1000, rate=0.05))
    assert [cli("ask", "interest on 1000 at 5%").out for _ in range(2)] == ["50\n", "50\n"]
    model.on("decide", pick("interest", amount=1000, rate=0.07))
    assert cli("ask", "interest on 1000 at 7%").out == "70\n"


def test_numbers_with_spaces_in_them_go_to_the_model(cli, home, model):
    stock(home, "total", module("def total(numbers: list[float]) -> float:\n    return sum(numbers)"))
    model.on("decide", pick("total", numbers=[3, 9, 4]), pick("total", numbers=[1200, 2500, 300]))
    assert [cli("ask", text).out for text in ("sum of 3, 9, 4", "sum of 1 200, 2 500 and 300")] == ["16\n", "4000\n"]


def test_a_fact_is_named_as_a_source_only_if_it_was_the_source(cli, home, model):
    stock(home, "double", DOUBLE)
    cli("facts", "add", "I have 2 cats")
    model.on("decide", pick("double", number=2), pick("double", number=2) | {"facts": [1]})
    assert cli("ask", "--json", "double a couple").json["notes"] == ["Took number = 2."]
    assert "I have 2 cats" in cli("ask", "--json", "double my cats").json["notes"][0]
    assert cli("ask", "--json", "double my cats").json["usage"]["calls"] == 1


def test_words_that_the_request_does_not_hold_are_replayed_if_it_stands_alone(cli, home, model):
    stock(home, "notes", NOTES)
    model.on("decide", pick("notes.add_note", text="meditation"))
    assert [cli("ask", "--json", "I meditated today").json["usage"]["calls"] for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("failing", ["decide", "tests"])
def test_a_request_that_is_resumed_while_the_model_is_down_waits_again(cli, home, model, failing):
    def down(_):
        raise ModelUnavailable("It is down.")

    def script():
        action = job("triple(number: int) -> int", "Triple a number.", {"number": 6})
        tests = "assert triple(1) == 3\nassert triple(5) == 15\nassert triple(-2) == -6"
        script_build(model, action, "def triple(number):\n    return 3 * number", tests)

    model.on("decide", {"action": "ask", "question": "Which number?"})
    waiting = cli("ask", "--json", "triple my number").json["pending"]
    script()
    model.on(failing, down)
    assert cli("proposals", "accept", waiting["id"], "--answer", "six").code == 5
    (again,) = cli("proposals", "--json").json
    script()
    assert (cli("proposals", "accept", again["id"]).out, checkpoints(home)) == ("18\n", 0)

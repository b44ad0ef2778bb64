"""How far a pick and a spec are believed: the profile, the check, proof by behaviour and the witnesses."""

import json
from pathlib import Path

import pytest

from growshell.generator.profiles import exam, profile
from growshell.generator.spec import FunctionForm, parse_signature
from growshell.runner.data import read_data
from growshell.settings import save_settings
from tests.libraries import module, stock
from tests.replies import (
    NO_WITNESS,
    fenced,
    job,
    pick,
    purposes,
    say,
    script_build,
    script_to_celsius,
    to_celsius,
    witness,
)
from tests.scripted import Yes
from tests.web_servers import WeatherServer

TO_CELSIUS = module(
    "def fahrenheit_to_celsius(degrees: float) -> float:\n    return (degrees - 32) * 5 / 9",
    about="Convert Fahrenheit to Celsius.",
)
TO_FAHRENHEIT = job("celsius_to_fahrenheit(degrees: float) -> float", "Convert Celsius to Fahrenheit.", {"degrees": 20})
SUM = job("sum_to(last: int) -> int", "Add up the numbers to the last.", {"last": 7})
SUM_CODE, SUM_TESTS = (
    "def sum_to(last):\n    return last * (last + 1) // 2",
    "assert sum_to(2) == 3\nassert sum_to(4) == 10",
)
BUDGETS = module(
    "from tinydb import TinyDB\n\n\ndef set_budget(db: TinyDB, category: str, amount: float) -> None:\n"
    "    db.insert({'category': category, 'amount': amount})",
    about="Keep budgets.",
)


@pytest.fixture
def small(home, monkeypatch, model):
    """A model that writes no witnesses, and whose pick runs only if its yes is nearly certain."""
    model.on("witness", NO_WITNESS)
    save_settings(home, {"model_profile": "small"})
    monkeypatch.setitem(profile.NAMED, "small", profile.SMALL._replace(sure_above=0.9))
    stock(home, "fahrenheit_to_celsius", TO_CELSIUS)


def test_a_pick_that_the_check_is_sure_of_runs_without_proof(cli, model, small):
    model.on("decide", pick("fahrenheit_to_celsius", degrees=212)).on("check", Yes(0.95))
    assert (cli("ask", "212F in celsius").out, purposes(model)) == ("100\n", ["check", "decide", "witness", "witness"])


def test_a_doubted_paraphrase_is_proved_by_behaviour_and_then_known(cli, model, small):
    script_to_celsius(model)
    model.on("decide", pick("fahrenheit_to_celsius", degrees=212), to_celsius(212)).on("check", Yes(0.8))
    proved = cli("ask", "--json", "how warm is 212F in celsius").json
    assert (proved["route"], proved["result"]) == ("reused", 100)
    assert "Function: fahrenheit" not in [each for each in model.requests if each.purpose == "decide"][1].text
    assert "tests" not in purposes(model)
    assert cli("ask", "--json", "how warm is 32F in celsius").json["usage"]["calls"] == 0


def test_the_other_direction_never_gets_the_stored_answer(cli, model, small):
    tests = "assert celsius_to_fahrenheit(0) == 32\nassert celsius_to_fahrenheit(100) == 212"
    script_build(model, None, "def celsius_to_fahrenheit(degrees):\n    return degrees * 1.8 + 32", tests)
    model.on("decide", pick("fahrenheit_to_celsius", degrees=20), TO_FAHRENHEIT).on("check", Yes(0.6))
    other = cli("ask", "--json", "Convert 20 Celsius to Fahrenheit").json
    assert (other["route"], other["capability"], other["result"]) == ("built", "celsius_to_fahrenheit", 68)


def test_a_small_model_is_sent_back_before_it_guesses_at_a_value(cli, model, small):
    model.on("decide", say("About 90."), pick("fahrenheit_to_celsius", degrees=212)).on("check", Yes(0.99))
    assert cli("ask", "212F in celsius").out == "100\n"


def test_a_small_models_build_that_ignores_the_named_file_is_never_the_answer(cli, model, small, tmp_path):
    (tmp_path / "march.csv").write_text("amount\n3\n4\n")
    script_build(model, SUM, SUM_CODE, SUM_TESTS)
    model.on("general", Yes(0.9))
    ran = cli("ask", "total the amount column of march.csv")
    assert (ran.code, ran.out, "candidate" in purposes(model)) == (3, "", False)
    assert "march.csv" in ran.err


def test_a_small_models_command_is_shown_first(cli, model, small):
    model.on("decide", {"action": "command", "line": "retire fahrenheit_to_celsius"})
    assert cli("ask", "I am tired of Fahrenheit").code == 4


def test_a_function_that_no_run_can_prove_is_found_through_the_spec(cli, home, model, small):
    roll = module("import random\n\n\ndef roll_die(sides: int) -> int:\n    return random.randint(1, sides)")
    stock(home, "roll_die", roll, result_kind="random")
    wanted = job("roll_die(sides: int) -> int", "Roll a die.", {"sides": 6}, result="random")
    model.on("decide", lambda text: pick("roll_die", sides=6) if "Function: roll_die" in text else wanted)
    model.on("check", Yes(0.7))
    reused = cli("ask", "--json", "--new", "掷一个6面的骰子").json
    assert (reused["route"], reused["capability"]) == ("reused", "roll_die")


def test_a_spec_that_answers_another_question_goes_back_and_is_never_stored(cli, model):
    script_build(model, SUM, SUM_CODE, SUM_TESTS, witness("'level' == 'level'[::-1]"))
    ran = cli("ask", "--json", "does 'level' read the same backwards?")
    assert (ran.code, ran.json["result"], cli("log", "--json").json) == (3, None, [])
    assert "agree on another answer" in ran.err and "from the request alone" in model.requests[-1].text
    assert all("sum_to" not in each.text for each in model.requests if each.purpose == "witness")


def test_the_candidate_that_the_witnesses_back_beats_a_wrong_majority(cli, model):
    action = job("distinct(items: list[int]) -> list[int]", "Remove duplicates.", {"items": [4, 1, 4, 2, 1]})
    candidates = [f"def distinct(items):\n    return list({how}(items))" for how in ["set"] * 3 + ["dict.fromkeys"]]
    tests = "assert distinct([1, 1]) == [1]\nassert distinct([1, 2, 2]) == [1, 2]\nassert distinct([]) == []"
    script_build(model, action, candidates, tests, witness("list(dict.fromkeys([4, 1, 4, 2, 1]))"))
    assert cli("ask", "remove duplicates from 4, 1, 4, 2, 1, keeping the order").json == [4, 1, 2]


def test_the_confidence_covers_the_witnesses_and_a_bare_literal_is_none(cli, model, tmp_path):
    def confidence(home, expression):
        cli("config", "--home", tmp_path / home, "model_profile", "strong")
        script_build(model, SUM, SUM_CODE, SUM_TESTS + "\nassert sum_to(3) == 7", witness(expression))
        return cli("ask", "--home", tmp_path / home, "--json", "sum of 1 to 7").json["confidence"]

    assert confidence("a", "sum(range(8))") > confidence("b", "99") > 0.6
    assert confidence("c", "99\n    return sum(range(3))") > 0.6


@pytest.fixture
def budgets(cli, home, model, small):
    stock(home, "budgets", BUDGETS)
    cli("run", "budgets", "--category", "Food", "--amount", "300")
    model.on("check", Yes(0.99))
    return lambda: [row["category"] for row in read_data(home, "budgets")["_default"].values()]


def test_a_text_that_a_small_model_made_up_is_asked_for(cli, model, budgets, answers):
    model.on("decide", pick("budgets", category="category_name", amount=50))
    held = cli("ask", "budget 50 for this category")
    assert (held.code, budgets()) == (4, ["Food"])
    assert "What is the category? The model guessed 'category_name'." in held.err
    answers.append("books")
    assert (cli("ask", "budget 50 for this category").code, budgets()) == (0, ["Food", "books"])


def test_a_pick_that_is_in_doubt_with_a_made_up_text_is_put_to_the_user(cli, model, budgets, answers):
    model.on("decide", pick("budgets", category="holidays", amount=50)).on("check", Yes(0.3))
    answers += ["y", "books"]
    assert (cli("ask", "another budget, of 50").code, budgets()) == (0, ["Food", "books"])
    assert [question.text for question in answers.asked] == [
        "Do you mean budgets.set_budget?",
        "What is the category? The model guessed 'holidays'.",
    ]


def test_both_questions_about_a_pick_can_be_answered_later(cli, model, budgets):
    model.on("decide", pick("budgets", category="holidays", amount=50)).on("check", Yes(0.3))
    ran = cli("ask", "--json", "another budget, of 50")
    for answer in ("y", "books"):
        ran = cli("proposals", "--json", "accept", ran.json["pending"]["id"], "--answer", answer)
    assert (ran.code, budgets()) == (0, ["Food", "books"])


@pytest.mark.parametrize(("chance", "typed"), [(0.3, ["n"]), (0.02, [])])
def test_a_pick_that_is_refused_or_far_off_is_decided_again(cli, model, budgets, answers, chance, typed):
    refusal = {"action": "decline", "text": "No code can do that."}
    model.on("decide", pick("budgets", category="holidays", amount=50), refusal).on("check", Yes(chance))
    answers += typed
    assert "No code can do that." in cli("ask", "win 50 for me").err
    assert (len(answers.asked), budgets()) == (len(typed), ["Food"])


def test_made_up_texts_can_be_answered_later_one_by_one(cli, home, model, small):
    code = "def add_track(db: TinyDB, track: str, playlist: str) -> None:\n    db.insert({'is': [track, playlist]})"
    stock(home, "add_track", module(f"from tinydb import TinyDB\n\n\n{code}", about="Add a track to a playlist."))
    model.on("decide", pick("add_track", track="Blue", playlist="Favourites")).on("check", Yes(0.99))
    ran = cli("ask", "--json", "add this track to my playlist")
    for answer in ("Blue Train", "Jazz"):
        ran = cli("proposals", "--json", "accept", ran.json["pending"]["id"], "--answer", answer)
    assert read_data(home, "add_track") == {"_default": {"1": {"is": ["Blue Train", "Jazz"]}}}


@pytest.mark.parametrize("category", ["Train ticket", "food", "2027-03", "today"])
def test_a_text_that_was_said_stored_or_worked_out_needs_no_question(cli, model, budgets, category):
    model.on("decide", pick("budgets", category=category, amount=50))
    assert (cli("ask", "budget 50 for tickets on trains").code, budgets()) == (0, ["Food", category])


def test_a_strong_model_may_put_a_text_in_its_own_words(cli, home, model, budgets):
    save_settings(home, {"model_profile": "strong"})
    model.on("decide", pick("budgets", category="transport", amount=50))
    assert (cli("ask", "budget 50 for tickets on trains").code, budgets()) == (0, ["Food", "transport"])


def test_the_real_call_runs_on_a_copy_of_the_data_and_a_deliberate_error_is_its_answer(cli, home, model):
    stock(home, "budgets", BUDGETS)
    cli("run", "budgets", "--category", "food", "--amount", "300")
    code = (
        "def budget(db, category):\n    for row in db.all():\n        if row['category'] == category:\n"
        "            return row['amount']\n    raise ValueError(f'There is no {category} budget, of {len(db)}.')"
    )
    scenario = "def test_{0}(db):\n    set_budget(db, 'a', {0})\n    assert budget(db, 'a') == {0}\n"
    action = job("budget(db: TinyDB, category: str) -> float", "Give a budget.", {"category": "transport"})
    script_build(model, None, code, "".join(map(scenario.format, (1, 2, 3))))
    model.on("decide", action, action | {"module": "budgets"})
    ran = cli("ask", "--json", "what is my transport budget?")
    assert (ran.json["route"], "There is no transport budget, of 1." in ran.err) == ("built", True), ran.err
    assert "repair" not in purposes(model)
    assert cli("run", "budgets.budget", "--category", "food").out == "300\n"


def test_code_that_works_only_on_empty_data_does_not_win(cli, home, model):
    stock(home, "budgets", BUDGETS)
    cli("run", "budgets", "--category", "food", "--amount", "300")
    codes = [f"def total(db):\n    return sum(row[{key!r}] for row in db.all())" for key in ["sum"] * 3 + ["amount"]]
    action = job("total(db: TinyDB) -> float", "Add up the budgets.", {}, module="budgets")
    script_build(model, action, codes, "def test_none(db):\n    assert total(db) == 0")
    assert cli("ask", "all my budgets together").out == "300\n"


@pytest.mark.parametrize("able", [True, False])
def test_an_unknown_model_takes_the_exam_once(cli, home, server, able):
    paper = json.loads(Path(exam.__file__).with_name("exam.json").read_bytes())
    right = [number for number, call in enumerate(paper["calls"], 1) if call["right"]]
    solutions = (Path(__file__).with_name("exam_solutions.txt")).read_text()
    save_settings(home, {"model_profile": None})
    stock(home, "fahrenheit_to_celsius", TO_CELSIUS)
    script_to_celsius(server)
    server.on("exam_calls", {"right": right if able else right[1:]}).on("exam_jobs", fenced(solutions))
    server.on("decide", pick("fahrenheit_to_celsius", degrees=212), to_celsius(212))
    assert cli("ask", "212F in celsius").out == "100\n"
    assert ("candidate" not in purposes(server)) == able
    server.on("decide", say("Hello."))
    assert (cli("ask", "hello").code, purposes(server)) == (0, ["decide"])


def test_a_small_model_that_states_a_listed_function_again_has_picked_it(cli, model, small):
    again = job("fahrenheit_to_celsius(degrees: float) -> float", "Convert to Celsius.", {"degrees": 212})
    model.on("decide", again).on("check", Yes(0.95))
    assert (cli("ask", "212F in celsius").out, purposes(model)) == ("100\n", ["check", "decide", "witness", "witness"])


def test_a_small_model_that_copies_the_conversation_is_asked_without_it(cli, model, small):
    model.on("decide", pick("fahrenheit_to_celsius", degrees=212)).on("check", Yes(0.95))
    cli("ask", "how warm is 212F in celsius")
    copied = job("to_celsius(degrees: float) -> float", "Convert to Celsius.", {"degrees": 7})
    model.on("decide", lambda text: copied if "Earlier: how warm" in text else SUM)
    model.on("witness", witness("sum(range(8))"))
    wrong = "def to_celsius(degrees):\n    return (degrees - 32) / 1.8"
    model.on("candidate", lambda text: fenced(SUM_CODE if "sum_to(" in text else wrong))
    model.on("tests", lambda text: fenced(SUM_TESTS if "sum_to(" in text else "assert to_celsius(32) == 0"))
    assert cli("ask", "sum of 1 to 7").out == "28\n"


def test_a_new_request_that_a_small_model_takes_for_a_complaint_is_still_answered(cli, model, small):
    complaint = {"action": "correct", "wrong_function": True}
    model.on("decide", pick("fahrenheit_to_celsius", degrees=212)).on("check", Yes(0.95))
    cli("ask", "how warm is 212F in celsius")
    script_build(model, None, SUM_CODE, SUM_TESTS)
    model.on("decide", lambda text: complaint if "Earlier: how warm" in text else SUM)
    assert cli("ask", "sum of 1 to 7").out == "28\n"
    model.on("decide", complaint)
    assert cli("ask", "name a colour").code == 4
    assert cli("ask", "--json", "how warm is 32F in celsius").json["usage"]["calls"] == 0


def test_a_parameter_may_be_named_like_a_keyword(cli, model):
    action = job("rise(from: int, to: int) -> int", "Find the rise.", {"from": 40, "to": 52})
    tests = "assert rise(1, 3) == 2\nassert rise(5, 5) == 0\nassert rise(2, 9) == 7"
    script_build(model, action, "def rise(from_, to):\n    return to - from_", tests)
    assert cli("ask", "rise from 40 to 52").out == "12\n"


def test_a_small_model_hears_once_of_a_parameter_that_has_no_value(cli, model, small):
    needless = job("sum_to(last: int, step: int) -> int", "Add up the numbers to the last.", {"last": 7})
    script_build(model, SUM, SUM_CODE, SUM_TESTS)
    model.on("decide", needless, SUM)
    assert cli("ask", "sum of 1 to 7").out == "28\n"


def test_a_small_model_hears_once_that_it_passes_none_of_the_requests_values(cli, model, small):
    script_build(model, SUM, SUM_CODE, SUM_TESTS)
    model.on("decide", SUM | {"arguments": None}, SUM)
    assert cli("ask", "sum of 1 to 7").out == "28\n"


def test_a_small_model_may_insist_on_a_build_with_no_call(cli, model, small):
    script_build(model, SUM | {"arguments": None}, SUM_CODE, SUM_TESTS)
    assert cli("ask", "--json", "write a function for the sum from 1").json["capability"] == "sum_to"


def test_a_correction_whose_one_value_is_not_its_result_is_taken_for_a_new_request(cli, model, small):
    script_build(model, SUM, SUM_CODE, SUM_TESTS)
    cli("ask", "sum of 1 to 7")
    model.on("decide", {"action": "correct", "result": "last"}, SUM | {"arguments": {"last": 4}})
    assert cli("ask", "and all the numbers up to 4, added").out == "10\n"


@pytest.mark.parametrize(("text", "is_offered"), [("only 2 and 3", True), ("sort 7, 2, 9, 4", False)])
def test_a_small_model_may_shape_the_last_result_unless_the_request_has_a_list(
    cli, home, model, small, text, is_offered
):
    stock(home, "upto", module("def upto(last: int) -> list[int]:\n    return list(range(last))"))
    model.on("decide", pick("upto", last=5), say("Hello.")).on("check", Yes(0.99))
    cli("ask", "up to 5")
    cli("ask", text)
    assert ("A shape can filter" in model.requests[-1].text) is is_offered


def test_an_answer_that_all_programs_give_is_shown_though_poor_tests_keep_the_code_out(cli, model):
    tests = "assert isinstance(sum_to(2), int)"
    script_build(model, SUM, SUM_CODE, tests, witness("sum(range(8))"))
    ran = cli("ask", "--json", "sum of 1 to 7").json
    assert (ran["route"], ran["result"], ran["capability"], cli("log", "--json").json) == ("computed", 28, None, [])
    script_build(model, SUM, SUM_CODE, tests)
    assert cli("ask", "sum of 1 to 7").code == 3


def test_a_small_model_builds_on_a_live_api_and_follows_up(cli, model, small, answers):
    with WeatherServer() as weather:
        url = f"{weather.origin}/v1/forecast"
        place = {"latitude": 39.9, "longitude": 116.4, "current_weather": True}
        action = job("weather(latitude: float, longitude: float, current_weather: bool) -> dict", "Get it.", place)
        code = f"def weather(latitude, longitude, current_weather):\n    return requests.get({url!r}, locals()).json()"
        invented = "def test_it():\n    assert weather(1.0, 2.0, True)['sky'] == 'blue'"
        script_build(model, action, code, invented)
        answers += ["y", "y"]
        assert cli("ask", f"the weather in Beijing, from {url}?latitude=39.9&longitude=116.4").json["latitude"] == 39.9
        model.on("decide", pick("weather", latitude=51.5, longitude=-0.1) | {"standalone": False}).on("check", Yes(0.1))
        assert cli("ask", "and London?").json["current_weather"]["windspeed"] == 9
    assert "the call that you mean" in answers.asked[1].text and len(cli("log", "--json").json) == 2


def test_a_function_that_takes_a_share_as_a_fraction_is_proved_for_a_percentage(cli, home, model, small):
    stock(home, "add_tax", module("def add_tax(net: float, rate: float) -> float:\n    return net * (1 + rate)"))
    restated = job("gross(net: float, tax: float) -> float", "Add tax.", {"net": 860, "tax": 7})
    script_build(model, restated, "def gross(net, tax):\n    return net + net * tax / 100", "", witness("860 * 1.07"))
    model.on("decide", pick("add_tax", net=860, rate=0.07), restated).on("check", Yes(0.6))
    ran = cli("ask", "--json", "860 plus 7 percent tax").json
    assert (ran["route"], ran["capability"], ran["arguments"]["rate"]) == ("reused", "add_tax", 0.07)


@pytest.mark.parametrize(
    ("job_of_one_draft", "route"), [("sum(values) / len(values)", "reused"), ("values[1]", "built")]
)
def test_witnesses_prove_a_pick_only_beside_a_draft_that_behaves_like_it(
    cli, home, model, small, job_of_one_draft, route
):
    stock(home, "mean", module("def mean(values: list[float]) -> float:\n    return sum(values) / len(values)"))
    restated = job("middle(values: list[float]) -> float", "Find the middle.", {"values": [10, 20, 30]})
    drafts = [f"def middle(values):\n    return {code}" for code in (job_of_one_draft, "statistics.median(values)")]
    tests = "assert middle([1, 2, 9]) == 2\nassert middle([5, 1, 4]) == 4\nassert middle([7]) == 7"
    script_build(model, restated, drafts, tests, witness("sorted([10, 20, 30])[1]"))
    model.on("decide", pick("mean", values=[10, 20, 30]), restated).on("check", Yes(0.6))
    assert cli("ask", "--json", "the middle of 10, 20, 30").json["route"] == route


def test_a_job_that_is_restated_with_a_date_as_text_is_proved_all_the_same(cli, home, model, small):
    source = "from datetime import date\n\n\ndef week(day: date) -> int:\n    return day.isocalendar().week"
    stock(home, "week", module(source))
    restated = job("iso_week(day: str) -> int", "Give the week.", {"day": "2021-01-03"})
    script_build(model, restated, "def iso_week(day):\n    return day.isocalendar()[1]", "")
    model.on("decide", pick("week", day="2021-01-03"), restated).on("check", Yes(0.6))
    ran = cli("ask", "--json", "calendar week of 2021-01-03").json
    assert (ran["route"], ran["result"]) == ("reused", 53)


def test_arguments_that_do_not_fit_are_asked_for_again_without_the_conversation(cli, model, small):
    model.on("decide", pick("fahrenheit_to_celsius", degrees=212)).on("check", Yes(0.95))
    cli("ask", "212F in celsius")
    script_build(model, SUM, SUM_CODE, SUM_TESTS)
    model.on("decide", lambda text: SUM | {"arguments": {"last": "212F"}} if "Earlier: 212F" in text else SUM)
    assert cli("ask", "sum of 1 to 7").out == "28\n"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("f(a: tuple[int], b: any) -> list[Tuple[str]]", "f(a: tuple[int, ...], b: object) -> list[Tuple[str, ...]]"),
        ("f(any: tuple[int, str], b: Literal['any'] = 'any') -> int", None),
    ],
)
def test_a_type_is_read_as_the_model_meant_it(written, meant):
    stated = FunctionForm(description="Do it.", signature=written).parsed_as_new()
    assert stated.signature == parse_signature(meant or written)


def test_a_signature_that_does_not_fit_the_users_assertion_goes_back_to_the_model(cli, model):
    wrong, right = (job(f"longest(words: list[{kind}]) -> int", "The longest length.", {}) for kind in ("int", "str"))
    tests = "assert longest(['a']) == 1\nassert longest(['abcd', 'ab']) == 4"
    script_build(model, None, "def longest(words):\n    return max(map(len, words))", tests)
    model.on("decide", wrong, right)
    assert cli("ask", "assert longest(['ox', 'cat']) == 3").out == "3\n"


def test_a_signature_that_lacks_its_last_bracket_is_closed(cli, model):
    action = job("doubled(values: list[int]) -> list[int", "Double each.", {"values": [1, 4]})
    tests = "assert doubled([2]) == [4]\nassert doubled([0, 3]) == [0, 6]"
    script_build(model, action, "def doubled(values):\n    return [2 * each for each in values]", tests)
    assert cli("ask", "double each of 1, 4").json == [2, 8]

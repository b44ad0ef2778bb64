"""The short ways to an answer, and what sends a request the long way."""

import pytest

from growshell.generator.profiles import profile
from growshell.settings import save_settings
from tests.libraries import module, stock
from tests.replies import job, pick, purposes, say, script_build, witness
from tests.scripted import Yes

SUM = job("sum_to(last: int) -> int", "Add up the numbers to the last.", {"last": 7})
RIGHT, SHORT = "def sum_to(last):\n    return sum(range(last + 1))", "def sum_to(last):\n    return sum(range(last))"
TESTS = "assert sum_to(2) == 3\nassert sum_to(4) == 10\nassert sum_to(1) == 1"
FEW = sorted(["decide", "tests", *["candidate", "witness"] * 2])
WHOLE_ROUND = sorted(["decide", *["candidate"] * 5, *["tests", "witness"] * 3])


def test_a_few_samples_that_all_agree_settle_a_small_build(cli, model):
    script_build(model, SUM, RIGHT, TESTS, witness("sum(range(8))"))
    built = cli("ask", "--json", "sum of 1 to 7").json
    assert (built["route"], built["result"], purposes(model)) == ("built", 28, FEW)
    assert cli("check", "sum_to").code == 0


@pytest.mark.parametrize(
    ("candidates", "tests", "witnesses"),
    [
        ([SHORT, RIGHT], TESTS, ["sum(range(8))"]),
        (["def sum_to(last):\n    return (", RIGHT], TESTS, ["sum(range(8))"]),
        (RIGHT, TESTS + "".join(f"\nassert sum_to({n}) == 0" for n in range(5, 9)), ["sum(range(8))"]),
        (RIGHT, TESTS, ["sum(range(7))", "sum(range(8))"]),
        (RIGHT, TESTS, ["1 / 0", "sum(range(8))"]),
    ],
)
def test_any_doubt_among_the_few_fills_up_the_round(cli, model, candidates, tests, witnesses):
    script_build(model, SUM, candidates, tests)
    model.on("witness", *map(witness, witnesses))
    assert (cli("ask", "sum of 1 to 7").out, purposes(model)) == ("28\n", WHOLE_ROUND)


def test_the_few_can_be_switched_off(cli, model):
    cli("config", "stop_early", "false")
    script_build(model, SUM, RIGHT, TESTS, witness("sum(range(8))"))
    assert (cli("ask", "sum of 1 to 7").out, purposes(model)) == ("28\n", WHOLE_ROUND)


def test_a_strong_model_gets_the_full_instructions_when_it_asks_for_them(cli, model):
    model.on("decide", {"actions": [{"action": "more"}]}, say("Hello."))
    assert cli("ask", "hello there").out == "Hello.\n"
    short, full = (request.text for request in model.requests)
    assert "- project:" in full and len(short) * 8 < len(full)


def test_a_request_that_names_a_file_gets_the_full_instructions_at_once(cli, model, tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    model.on("decide", say("One column."))
    cli("ask", "what is in a.csv?")
    assert ["- project:" in request.text for request in model.requests] == [True]


@pytest.fixture
def small(home, monkeypatch, model):
    save_settings(home, {"model_profile": "small"})
    monkeypatch.setitem(profile.NAMED, "small", profile.SMALL._replace(sure_above=0.9))
    stock(home, "double", module("def double(number: int) -> int:\n    return number * 2"))
    model.on("check", Yes(0.8))


def test_witnesses_alone_prove_a_pick_that_behaves_as_they_do(cli, model, small):
    model.on("decide", pick("double", number=21)).on("witness", witness("21 + 21"), witness("2 * 21"))
    ran = cli("ask", "--json", "twice 21")
    assert (ran.json["route"], ran.json["result"], "Needs" in ran.err) == ("reused", 42, False)
    assert purposes(model) == ["decide", "witness", "witness"]
    assert cli("ask", "--json", "twice 50").json["usage"]["calls"] == 0


@pytest.mark.parametrize(("later", "is_proved"), [(["2 * 21", "21 * 2"], True), (["2 * 21", "63 // 1"], False)])
def test_witnesses_that_split_are_joined_by_two_more(cli, model, small, later, is_proved):
    model.on("decide", pick("double", number=21), say("No.")).on(
        "witness", *map(witness, ["21 + 21", "3 * 21", *later])
    )
    assert cli("ask", "twice 21").out == ("42\n" if is_proved else "No.\n")
    assert purposes(model).count("witness") == 4


@pytest.mark.parametrize(("factor", "is_proved"), [(2.000002, True), (2.002, False)])
def test_a_constant_may_be_spelt_out_to_six_digits_or_to_more(cli, home, model, small, factor, is_proved):
    stock(home, "scale", module("def scale(number: float) -> float:\n    return number * 2.0"))
    model.on("decide", pick("scale", number=21), say("No.")).on("witness", witness(f"21 * {factor}"))
    assert cli("ask", "scale 21").out == ("42\n" if is_proved else "No.\n")


def test_the_first_few_candidates_can_prove_a_function_that_was_not_picked(cli, model, small):
    twice = job("twice(number: int) -> int", "Double a number.", {"number": 21})
    script_build(model, twice, "def twice(number):\n    return number + number", "assert twice(2) == 4")
    ran = cli("ask", "--json", "twice 21").json
    assert (ran["route"], ran["capability"], purposes(model).count("candidate")) == ("reused", "double", 3)


def test_a_pick_that_is_right_on_this_input_alone_is_not_proved(cli, model, small):
    square = job("square(number: int) -> int", "Square a number.", {"number": 2})
    tests = "assert square(3) == 9\nassert square(5) == 25"
    script_build(model, None, "def square(number):\n    return number**2", tests, witness("2 * 2"))
    model.on("decide", pick("double", number=2), square)
    assert cli("ask", "--json", "2 times itself").json["capability"] == "square"
    assert purposes(model).count("witness") == 3  # the build takes over the first two
    assert cli("ask", "7 times itself").out == "49\n"


def test_a_pick_with_a_made_up_parameter_gives_way_to_a_build(cli, model, small):
    plus_one = job("double_plus_one(number: int) -> int", "Double a number and add one.", {"number": 4})
    tests = "assert double_plus_one(3) == 7\nassert double_plus_one(5) == 11"
    script_build(model, None, "def double_plus_one(number):\n    return 2 * number + 1", tests, witness("2 * 4 + 1"))
    model.on("decide", pick("double", number=4, odd=True), plus_one)
    assert cli("ask", "twice 4, and one more").out == "9\n"


@pytest.mark.parametrize(
    ("text", "piped", "opening"),
    [("ox and ox", {}, "def answer():\n    text = 'ox and ox'\n"), ("-", {"stdin": b"ox ox ox"}, "(text: str):\n")],
)
def test_a_witness_starts_with_the_quoted_text_unless_it_is_given_one(cli, model, text, piped, opening):
    count = job("count_words(text: str) -> int", "Count the words.", {"text": text})
    tests = "assert count_words('a b') == 2\nassert count_words('a') == 1\nassert count_words('') == 0"
    script_build(model, count, "def count_words(text):\n    return len(text.split())", tests)
    assert cli("ask", "count the words, as in 'ox and ox'", **piped).out == "3\n"
    assert next(each for each in model.requests if each.purpose == "witness").body["opening"].endswith(opening)

"""Ask, build, keep and reuse, against a scripted model."""

import subprocess
import sys
from datetime import date

from tests.replies import job, pick, script_build, script_to_celsius

TO_FAHRENHEIT = job("celsius_to_fahrenheit(degrees: float) -> float", "Convert Celsius to Fahrenheit.", {"degrees": 20})
WORD_COUNT = "def count_words(text):\n    return len(text.split())"
WORD_TESTS = "assert count_words('a b') == 2\nassert count_words('') == 0\nassert count_words('x y  z') == 3"


def purposes(server):
    asked = [request.purpose for request in server.requests]
    server.requests.clear()
    return asked


def test_a_first_request_is_built_committed_and_answered(cli, server, home):
    script_to_celsius(server)
    ran = cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    assert (ran.code, ran.out) == (0, "20\n"), ran.err
    assert [row["change"] for row in cli("log", "--json").json] == ["Add fahrenheit_to_celsius"]
    module = cli("tree", "--json").json["children"]["units"]["children"]["fahrenheit_to_celsius.py"]
    assert (module["functions"], module["standing"]) == (["fahrenheit_to_celsius"], "verified")
    alone = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:langsmith_plugin"],
        cwd=home.library,
        capture_output=True,
        text=True,
    )
    assert "4 passed" in alone.stdout


def test_the_same_phrasing_with_other_values_needs_no_model(cli, server):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    again = cli("ask", "--json", "convert 98.6 degrees Fahrenheit to Celsius").json
    assert (again["route"], again["result"], again["usage"]["calls"]) == ("reused", 37, 0)


def test_a_doubtful_paraphrase_is_proved_by_drafts_and_then_known(cli, server):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    script_to_celsius(server, 212)
    server.on("route", pick("fahrenheit_to_celsius", degrees=212))
    purposes(server)
    proved = cli("ask", "--json", "how warm is 212F in celsius").json
    assert (proved["route"], proved["result"]) == ("reused", 100)
    assert purposes(server) == ["route", "understand", *["candidate"] * 3]
    assert cli("ask", "--json", "how warm is 32F in celsius").json["usage"]["calls"] == 0


def test_the_other_direction_never_gets_the_stored_answer(cli, server):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    tests = "assert celsius_to_fahrenheit(0) == 32\nassert celsius_to_fahrenheit(100) == 212"
    script_build(server, TO_FAHRENHEIT, "def celsius_to_fahrenheit(degrees):\n    return degrees * 1.8 + 32", tests)
    server.on("route", pick("fahrenheit_to_celsius", degrees=20))
    other = cli("ask", "--json", "Convert 20 Celsius to Fahrenheit").json
    assert (other["route"], other["capability"], other["result"]) == ("built", "celsius_to_fahrenheit", 68)


def test_a_word_count_asked_three_ways_is_one_capability(cli, server):
    script_build(
        server,
        job("count_words(text: str) -> int", "Count the words in a text.", {"text": "up we go"}),
        WORD_COUNT,
        WORD_TESTS,
    )
    first = cli("ask", "--json", "How many words are in 'up we go'?").json
    server.on("route", pick("count_words", text="on and on and on"))
    second = cli("ask", "--json", "word count of 'on and on and on'").json
    tally = job("tally(sentence: str) -> int", "Tally the tokens of a sentence.", {"sentence": "so far"})
    script_build(
        server,
        tally,
        "def tally(sentence):\n    return sum(1 for _ in sentence.split())",
        "assert tally('q r s') == 3\nassert tally('q') == 1",
    )
    third = cli("ask", "--json", "tally the words: 'so far'").json
    assert [(each["route"], each["result"]) for each in (first, second, third)] == [
        ("built", 3),
        ("reused", 5),
        ("reused", 2),
    ]
    assert second["usage"]["calls"] == 1
    assert len(cli("log", "--json").json) == 1


def test_a_request_that_shares_no_word_with_the_library_is_found_through_its_spec(cli, server, home):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    script_to_celsius(server, 212)
    purposes(server)
    reused = cli("ask", "--json", "--new", "华氏212度是多少摄氏度").json
    assert (reused["route"], reused["capability"], reused["result"]) == ("reused", "fahrenheit_to_celsius", 100)
    assert purposes(server) == ["understand", *["candidate"] * 3]
    assert cli("ask", "--json", "华氏50度是多少摄氏度").json["usage"]["calls"] == 0


def test_a_random_capability_is_found_through_the_spec_too(cli, server):
    need = job("roll_die(sides: int) -> int", "Roll a die.", {"sides": 6}, result="random")
    tests = "def test_range():\n    assert 1 <= roll_die(6) <= 6\n\ndef test_one():\n    assert roll_die(1) == 1"
    script_build(server, need, "def roll_die(sides):\n    return random.randint(1, sides)", tests)
    assert cli("ask", "--json", "roll a die with 6 sides").json["route"] == "built"
    server.on("route", pick("roll_die", sides=6))
    purposes(server)
    reused = cli("ask", "--json", "--new", "掷一个6面的骰子").json
    assert (reused["route"], reused["capability"], purposes(server)) == ("reused", "roll_die", ["understand", "route"])


def test_a_model_that_takes_todays_date_for_the_value_is_asked_again_without_it(cli, server):
    script_to_celsius(server)
    astray = job("shout(text: str) -> str", "Put a text in capitals.", {"text": f"Today is {date.today()}."})
    right = job("fahrenheit_to_celsius(degrees: float) -> float", "Convert Fahrenheit to Celsius.", {"degrees": 68})
    server.on("understand", lambda prompt: astray if "Today is" in prompt else right)
    assert cli("ask", "--json", "68 Fahrenheit in Celsius").json["result"] == 20


def test_a_clear_match_that_the_router_overlooks_is_reused_without_a_build(cli, server):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    script_to_celsius(server, 212)
    purposes(server)
    assert cli("ask", "--json", "212 °F in °C").json["result"] == 100
    assert purposes(server) == ["route", "understand"]


def test_a_request_that_names_one_function_is_routed_without_the_others_or_the_conversation(cli, server):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    tests = "assert celsius_to_fahrenheit(0) == 32\nassert celsius_to_fahrenheit(100) == 212"
    script_build(server, TO_FAHRENHEIT, "def celsius_to_fahrenheit(degrees):\n    return degrees * 1.8 + 32", tests)
    cli("ask", "Convert 20 Celsius to Fahrenheit")
    server.on("route", pick("fahrenheit_to_celsius", degrees=212))
    purposes(server)
    assert cli("ask", "--json", "what's 212F in celsius").json["result"] == 100
    (prompt,) = (request.text for request in server.requests)
    assert "fahrenheit_to_celsius" in prompt
    assert "celsius_to_fahrenheit" not in prompt and "Earlier request" not in prompt


def test_a_converter_of_all_units_is_sent_back_once_for_the_pair_that_was_asked(cli, server):
    script_to_celsius(server)
    given = {"value": 68, "source": "Fahrenheit", "target": "Celsius"}
    general = job("convert(value: float, source: str, target: str) -> float", "Convert between units.", given)
    pair = job("fahrenheit_to_celsius(degrees: float) -> float", "Convert Fahrenheit to Celsius.", {"degrees": 68})
    server.on("understand", lambda prompt: pair if "Fahrenheit to Celsius only" in prompt else general)
    assert cli("ask", "--json", "68 Fahrenheit in Celsius").json["capability"] == "fahrenheit_to_celsius"


def test_drafts_that_overlook_a_word_do_not_outvote_the_one_that_heeds_it(cli, server):
    keep = "def pick_word(text):\n    return text.split()[{}]"
    need = job("pick_word(text: str) -> str", "Pick a word.", {"text": "red green"})
    tests = "\n".join(
        f"assert pick_word('{a} {b}') == '{{{place}}}'" for place, (a, b) in enumerate(["ab", "cd", "ef"])
    )
    script_build(server, need, keep.format(0), tests.format(*"ace"))
    assert cli("ask", "pick the first word of 'red green'").out == "red\n"
    script_build(server, need, [keep.format(0), keep.format(0), keep.format(-1)], tests.format(*"bdf"))
    assert cli("ask", "pick the last word of 'red green'").out == "green\n"


def test_a_question_that_asks_which_is_never_answered_with_yes_or_no(cli, server):
    need = job("has_suffix(name: str) -> bool", "Tell whether a name has a suffix.", {"name": "a.pdf"})
    script_build(server, need, "def has_suffix(name):\n    return '.' in name", "assert has_suffix('b.c')")
    ran = cli("ask", "which suffix is on 'a.pdf'")
    assert (ran.code, ran.out) == (3, "")
    assert "asks for a value" in ran.err

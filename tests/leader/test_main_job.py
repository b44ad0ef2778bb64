"""Ask, build, keep and reuse, against a scripted model."""

import subprocess
import sys

from tests.replies import job, pick, purposes, script_build, script_to_celsius

WORD_COUNT = "def count_words(text):\n    return len(text.split())"
WORD_TESTS = "assert count_words('a b') == 2\nassert count_words('') == 0\nassert count_words('x y  z') == 3"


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


def test_a_word_count_asked_three_ways_is_one_capability(cli, server):
    script_build(
        server,
        job("count_words(text: str) -> int", "Count the words in a text.", {"text": "up we go"}),
        WORD_COUNT,
        WORD_TESTS,
    )
    first = cli("ask", "--json", "How many words are in 'up we go'?").json
    server.on("decide", pick("count_words", text="on and on and on"))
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
    assert purposes(server) == [*["candidate"] * 3, "decide", *["witness"] * 2]
    assert cli("ask", "--json", "华氏50度是多少摄氏度").json["usage"]["calls"] == 0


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


def test_a_spec_of_several_functions_is_one_module_whose_tests_are_scenarios(cli, server):
    functions = [
        {"signature": "put(db: TinyDB, item: str) -> None", "description": "Put an item on the list."},
        {"signature": "items(db: TinyDB) -> list[str]", "description": "List the items.", "returns": "oldest first"},
    ]
    action = job("", "", {"item": "salt"}, module="shopping", description="Keep a shopping list.", records="item: str")
    code = "def put(db, item):\n    db.insert({'item': item})\n\ndef items(db):\n    return [r['item'] for r in db]"
    scenario = "def test_{0}(db):\n    put(db, '{0}')\n    put(db, 'z')\n    assert items(db) == ['{0}', 'z']\n"
    script_build(server, action | {"functions": functions}, code, "".join(map(scenario.format, "abc")))
    assert cli("ask", "start a shopping list with salt").code == 0
    assert cli("run", "shopping.items").json == ["salt"]
    shown = cli("show", "shopping", "--json").json
    assert (shown["description"], "assert items(db) ==" in shown["tests"]) == ("Keep a shopping list.", True)
    assert all("oldest first" in each.text and "item: str" in each.text for each in server.requests[1:])

"""Corrections, against a scripted model."""

import pytest

from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.state.private_tests import read_private_tests
from tests.evolution.modules import (
    COLUMN_SUM,
    EXPENSE_TESTS,
    EXPENSES,
    add,
    changes,
    everything_in_git,
    script_code,
    snapshot,
)
from tests.replies import script_to_celsius

WORDS = '"""Count words."""\n\n\ndef count_words(text: str) -> int:\n    return len(text.split(" "))\n'
WORD_TESTS = "from count_words import count_words\n\n\ndef test_two():\n    assert count_words('a b') == 2\n"
MENDED = "def count_words(text):\n    return len(text.split())"
NEW_TESTS = "assert count_words('a b c') == 3\nassert count_words('a') == 1\nassert count_words('x  y') == 2"
TO_FAHRENHEIT = (
    '"""Convert Celsius to Fahrenheit."""\n\n\ndef to_fahrenheit(celsius: float) -> float:\n'
    "    return celsius * 1.8 + 32\n"
)


@pytest.fixture
def miscounted(cli, server):
    add(cli, "count_words", WORDS, WORD_TESTS)
    assert cli("run", "count_words", "--text", "ZQX7781  marker").out == "3\n"
    script_code(server, MENDED, NEW_TESTS)
    server.on("decide", {"action": "correct", "result": 2})


@pytest.mark.parametrize("words", [("correct", "2"), ("ask", "That's wrong, it should be 2.")])
def test_a_correction_becomes_a_private_test_mends_the_code_and_runs_again(cli, home, miscounted, words):
    ran = cli(*words, "--json").json
    assert (ran["route"], ran["capability"], ran["result"]) == ("revised", "count_words", 2), ran
    assert "ZQX7781  marker" in read_private_tests(home, "count_words").tests
    assert "ZQX7781" not in everything_in_git(home)
    assert add(cli, "count_words", WORDS + "\n# again\n", WORD_TESTS).code == 4


def test_the_users_test_goes_back_and_forth_with_its_version(cli, home, miscounted):
    cli("correct", "2")
    assert (cli("rollback", "count_words").code, cli("check").code) == (0, 0)
    cli("rollback", "count_words", "--to", "2")
    assert "ZQX7781" in read_private_tests(home, "count_words").tests


def test_a_special_case_for_the_call_is_no_correction(cli, server, home):
    add(cli, "square", '"""Square."""\n\n\ndef square(n: int) -> int:\n    return n * 2\n')
    cli("run", "square", "--n", "7")
    script_code(server, "def square(n):\n    return 49 if n == 7 else n * 2", "assert square(2) == 4")
    before = snapshot(home)
    ran = cli("correct", "49", "--yes")
    assert (ran.code, "special case" in ran.err, snapshot(home)) == (3, True, before)


def test_a_result_that_was_right_changes_nothing(cli, server, miscounted):
    ran = cli("correct", "3")
    assert (ran.code, "gives that already" in ran.out, server.requests) == (0, True, [])


def test_the_content_of_a_file_reaches_neither_a_remote_model_nor_git(cli, server, home, tmp_path):
    add(cli, "column_sum", COLUMN_SUM.replace("in rows)", "in rows[1:])"))
    (tmp_path / "pay.csv").write_text("who,pay\nZQX7781,4000.25\nBo,1317\n")
    cli("run", "column_sum", "--rows", "pay.csv", "--column", "pay")
    tests = "\n".join(f"assert column_sum([{{'n': {n}}}, {{'n': 1}}], 'n') == {n + 1}" for n in (1, 2, 5))
    wrong = "def column_sum(rows, column):\n    return sum(row[column] for row in rows[:1])"
    script_code(server, [*[wrong] * 5, wrong.replace("[:1]", "")], tests)
    ran = cli("correct", "5317.25")
    assert (ran.code, ran.out) == (0, "5317.25\n"), ran.err
    seen = everything_in_git(home) + "".join(request.text for request in server.requests)
    assert "ZQX7781" not in seen and "4000.25" not in seen
    (tmp_path / "pay.csv").unlink()
    assert "ZQX7781" in read_private_tests(home, "column_sum").tests and cli("check").code == 0


def test_piped_input_must_be_piped_again(cli, miscounted):
    cli("run", "count_words", "--text", "-", stdin=b"a  b")
    assert "Pipe it" in cli("correct", "2").err
    assert cli("correct", "2", stdin=b"a  b").out == "2\n"


def test_a_call_that_reads_data_is_corrected_and_one_that_writes_is_not_repeated(cli, server):
    add(cli, "expenses", EXPENSES.replace("db.all())", "db.all()[:2])"), EXPENSE_TESTS)
    for amount in "123":
        cli("run", "expenses.add", "--amount", amount)
    assert cli("correct", "9").code == 3
    cli("run", "expenses.total")
    tests = "\n".join(
        f"def test_{n}(db):\n    db.insert({{'amount': {n}}})\n    assert total(db) == {n}" for n in "123"
    )
    script_code(server, "def total(db):\n    return sum(row['amount'] for row in db.all())", tests)
    ran = cli("correct", "6")
    assert (ran.out, len(cli("data", "expenses", "--json").json)) == ("6\n", 3), ran.err


@pytest.fixture
def misrouted(cli, server, home):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    Phrasings(home).remember(
        "Celsius 20 in Fahrenheit", "fahrenheit_to_celsius", "fahrenheit_to_celsius", {"degrees": 20.0}, True
    )
    assert cli("ask", "Celsius 20 in Fahrenheit").out.startswith("-6.66")


def test_a_fault_of_routing_moves_the_phrasing_and_leaves_the_code(cli, server, misrouted):
    server.on("decide", {"action": "correct", "result": 68})
    add(cli, "to_fahrenheit", TO_FAHRENHEIT)
    ran = cli("ask", "--json", "wrong, it should be 68").json
    assert (ran["capability"], ran["result"], ran["usage"]["calls"]) == ("to_fahrenheit", 68, 1)
    assert cli("ask", "Celsius 100 in Fahrenheit").out == "212\n"
    assert changes(cli, "fahrenheit_to_celsius") == ["Add fahrenheit_to_celsius"]


def test_a_correction_that_needs_another_function_altogether_forgets_the_phrasing(cli, server, home, misrouted):
    tests = "\n".join(f"assert fahrenheit_to_celsius({c}) == {c * 9 // 5 + 32}" for c in (0, 10, 100))
    script_code(server, "def fahrenheit_to_celsius(degrees):\n    return degrees * 1.8 + 32", tests)
    server.on("decide", {"action": "decline", "text": "no"})
    assert "phrasing is forgotten" in cli("correct", "68", "--yes").err
    assert "fahrenheit_to_celsius(" not in server.requests[-1].text
    assert (Phrasings(home).recall("Celsius 20 in Fahrenheit"), len(changes(cli))) == (None, 1)


def test_with_no_call_there_is_nothing_to_correct(cli, server):
    server.on("decide", {"action": "correct", "result": 1})
    assert (cli("correct", "1").code, cli("ask", "that's wrong, it should be 1").code) == (2, 3)

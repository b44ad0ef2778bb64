from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell_validators import assertions
from growshell_validators.assertions import call_test, example_test, examples_in, inputs_of, literal, pinned
from growshell_validators.matrix import Cell, Origin, Test
from tests.validators.trusted import execute, signature

F = signature("f(x: float) -> float")
IDENTITY = "def f(x): return x"
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.dates()
VALUES = st.recursive(
    SCALARS | st.datetimes(),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def sources(code, functions=("f",)):
    return [test.source for test in assertions.tests_in(code, functions, 0)]


def passes(test):
    return execute([IDENTITY], [test])[0][0].passed


def test_independent_assertions_become_one_test_each():
    code = """from solution import f
import unused
def f(x):
    return 1
assert f(1) == 2, "message"  # comment
assert f(1) == 2
def test_more():
    result = f(u'a')
    assert result == 3
    print(result)
    result = f(4)
    assert result == 5
test_more()
assert f([1, 2"""
    assert sources(code) == [
        "assert f(1) == 2",
        'result = f("a")\nassert result == 3',
        "result = f(4)\nassert result == 5",
    ]


def test_statements_that_share_state_stay_together():
    code = """def test_data(db):
    add(db, 1)
    add(db, 2)
    assert total(db) == 3
def test_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("x")
    add(path)
    assert path.read_text() == "xx"
def test_unknown_fixture(capsys):
    assert total(capsys) == 1
"""
    assert [len(source.split("\n")) for source in sources(code, ["add", "total"])] == [3, 4]


def test_a_database_that_the_model_opens_is_replaced_by_a_fresh_one():
    code = "db = TinyDB('a.json')\nf(db)\nassert f(db) == 2\ndb = TinyDB('b.json')\nassert f(db) == 1"
    assert sources(code) == ["f(db)\nassert f(db) == 2", "assert f(db) == 1"]


def test_a_test_function_brings_the_constants_that_it_uses():
    assert sources("A = 1\nB = 2\ndef test_a():\n    assert f(A) == 1") == ["A = 1\nassert f(A) == 1"]


@pytest.mark.parametrize(
    "code",
    [
        "assert True",
        "f(1)\nassert 1 + 1 == 2",
        "assert f(1.5) == f(1.5)",
        "assert f(1) is not None",
        "r = f(1)\nassert r is not None",
        "assert f(1) == 2 or True",
        "assert (f(1) == 2, 'message')",
        "assert callable(f)",
        "def test_f():\n    f(1)",
        "assert f(undefined) == 1",
        "I would test it with several values.",
    ],
)
def test_tests_that_assert_nothing_are_dropped(code):
    assert sources(code) == []


def test_expected_exceptions_and_properties_are_kept():
    assert len(sources("with pytest.raises(ValueError):\n    f(-1)\nassert f(8) != f(8)\nassert len(f(8)) == 8")) == 3


@pytest.mark.parametrize(
    ("result", "written", "matches"),
    [
        ("22.0462", "22.05", True),
        ("22.0462", "22.04", False),
        ("-17.7778", "-17.78", True),
        ("20.4", "20", False),
        ("20.4", "20.0", False),
        ("20.000000000000004", "20", True),
        ("0.04", "0.0", False),
        ("0.1 + 0.2", "0.3", True),
        ("{'a': [1.234, 'x']}", "{'a': [1.23, 'x']}", True),
        ("(1.234, 2)", "(1.25, 2)", False),
    ],
)
def test_floats_match_at_the_precision_written(result, written, matches):
    [test] = assertions.tests_in(f"assert f({result}) == {written}", ["f"], 0)
    assert passes(test) is matches


@pytest.mark.parametrize(
    ("request_text", "found"),
    [
        ("Write f. assert f([1, 2]) == 3", ["assert f([1, 2]) == 3"]),
        ("So that assert f('a b') == 'x.y'. Thanks!", ['assert f("a b") == "x.y"']),
        ("`assert f(1) == 2` and `assert f(2) == 3`, please", ["assert f(1) == 2", "assert f(2) == 3"]),
        ("assert f(1) == 2 and assert not f(0)", ["assert f(1) == 2", "assert not f(0)"]),
        ("assert f(1) == 2 or something", ["assert f(1) == 2"]),
        ("assert f([1,\n 2]) == (1, 2)\nok", ["assert f([1, 2]) == (1, 2)"]),
        ("assert math.isclose(f(1), 2)", ["import math\nassert math.isclose(f(1), 2)"]),
        ("assert mean([1]) == 1", ["assert mean([1]) == 1"]),
        ("assert f(1) == whatever", []),
        ("I assert that this is prose (really)", []),
    ],
)
def test_examples_are_found_in_a_request(request_text, found):
    assert examples_in(request_text) == [Test(source, Origin.USER) for source in found]


def test_inputs_are_the_literal_arguments_of_each_call():
    source = """def test_a(db):
    rows = [{"a": 1}]
    assert g(db, rows, day=datetime.date(2020, 1, 2)) == g(db, [])
    assert g(db, load()) == g(db) == g(db, [], date(2020, 13, 1))
"""
    assert inputs_of(source, signature("g(db: TinyDB, rows: list, day: date = None)")) == [
        {"rows": [{"a": 1}], "day": date(2020, 1, 2)},
        {"rows": []},
    ]


def test_values_without_a_short_literal_are_given():
    arguments = {"path": Path("/private"), "text": "x" * 5000, "day": date(2020, 1, 2)}
    test = call_test(signature("g(db: TinyDB, path: Path, text: str, n=1, day=None)"), arguments, Origin.REQUEST)
    assert test.source == 'from datetime import date\ng(db, given["path"], given["text"], day=date(2020, 1, 2))'
    assert set(test.given) == {"path", "text"}


@given(VALUES)
def test_any_value_survives_being_written_as_a_test(value):
    call = call_test(F, {"x": value}, Origin.DERIVED)
    [[cell]] = execute([IDENTITY], [call])
    assert cell.returned == (value,)
    assert passes(example_test(F, {"x": value}, value))
    assert passes(pinned(call, cell))


def test_sets_and_zoned_times_have_literals():
    assert literal({2, 1}) == "{1, 2}"
    assert literal(datetime(2020, 1, 1, tzinfo=UTC)) == 'datetime.fromisoformat("2020-01-01T00:00:00+00:00")'


def test_pinning_replaces_a_wrong_expectation_exactly():
    assert pinned(Test("x = 2\nassert len(f(x)) == 9"), Cell(False, ("ab",))) == Test('x = 2\nassert f(x) == "ab"')
    assert not passes(pinned(Test("f(22.0462)"), Cell(True, (22.05,))))


def test_a_pinned_request_stays_the_users():
    assert pinned(Test("f(1)", Origin.REQUEST), Cell(True, (1,))).origin is Origin.USER


@pytest.mark.parametrize(
    ("source", "cell"),
    [
        ("assert f(1) == f(2)", Cell(False, (1, 2))),
        ("f(1)", Cell(False, crashed=True)),
        ("f(1)", Cell(True, (object(),))),
        ("assert all(f(n) for n in [1])", Cell(True, (1,))),
    ],
)
def test_only_a_single_call_with_a_literal_result_is_pinned(source, cell):
    assert pinned(Test(source), cell) is None

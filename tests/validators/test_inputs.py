import math
import statistics
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell_validators.inputs import derive_inputs
from tests.validators.test_assertions import VALUES
from tests.validators.trusted import signature


def derived(header, *seen, count=12, seed=0):
    inputs = derive_inputs(signature(header), seen, count, seed)
    assert inputs
    return inputs


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("header", "seen", "one", "other"),
    [
        ("f(x: list[float])", [{"x": [1, 2, 3]}], statistics.mean, statistics.median),
        ("f(x)", [{"x": [1, 2, 3]}], statistics.mean, statistics.median),
        ("f(x: list[int])", [], sorted, list),
        ("f(x: float)", [{"x": 2}], math.floor, round),
        ("f(x: str)", [{"x": "hello"}, {"x": "Hi there"}], str.title, str.capitalize),
    ],
)
def test_derived_inputs_tell_near_misses_apart(header, seen, one, other, seed):
    assert any(one(found["x"]) != other(found["x"]) for found in derived(header, *seen, seed=seed))


def test_structured_strings_keep_their_format():
    for found in derived(
        "f(day: str, at: str, colour: str)", {"day": "2024-02-29", "at": "23:59", "colour": "#ff8800"}
    ):
        assert date.fromisoformat(found["day"])
        assert time.fromisoformat(found["at"])
        assert len(bytes.fromhex(found["colour"][1:])) == 3


def test_rows_keep_their_columns_and_a_column_name_stays():
    rows = [{"kind": "food", "cost": 1.5}, {"kind": "rent", "cost": 30.0}] * 5000
    for found in derived("f(rows: list[dict], column: str)", {"rows": rows, "column": "cost"}):
        assert found["column"] == "cost"
        assert 0 < len(found["rows"]) < 10
        assert all(row["kind"] in ("food", "rent") and isinstance(row["cost"], float) for row in found["rows"])


def test_a_period_does_not_run_backwards():
    seen = {"start": date(2026, 1, 1), "end": date(2026, 3, 1)}
    assert all(found["start"] <= found["end"] for found in derived("f(start: date, end: date)", seen))


def test_numbers_keep_their_sign_and_stay_small():
    assert all(0 < found["n"] < 10_000 for found in derived("f(n: int)", {"n": 5}, {"n": 10**30}))


def test_literals_take_only_their_own_values():
    assert {found["unit"] for found in derived("f(db: TinyDB, unit: Literal['m', 'km'])")} == {"m", "km"}


@pytest.mark.parametrize("header", ["f(path: Path)", "f(paths: list[Path], n: int)", "f()", "f(rows: list[dict])"])
def test_nothing_is_made_up_for_paths_or_unknown_shapes(header):
    assert derive_inputs(signature(header), [], 5) == []


@given(st.lists(VALUES, max_size=3), st.integers(0, 5))
def test_any_seen_values_give_a_repeatable_bounded_result(values, count):
    seen = [{"x": value} for value in values]
    first = derive_inputs(signature("f(x)"), seen, count)
    assert len(first) <= count
    assert first == derive_inputs(signature("f(x)"), seen, count)

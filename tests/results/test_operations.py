"""Filtering, sorting and totalling, and what is taken for the rows of a result."""

from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.results.conditions import Condition, typed_condition
from growshell.results.operations import SortKey, filter_rows, sort_rows, total_rows
from growshell.results.series import series_in
from growshell.results.table import Unfit, table_of
from growshell.runner.tables import shape_of


def values(table):
    return [row["value"] for row in table.rows]


def kept(cells, operator, *wanted):
    return values(filter_rows(table_of(cells), [Condition("Value", operator, wanted)]).table)


@pytest.mark.parametrize(
    ("value", "rows"),
    [
        ({"a": 1}, [{"key": "a", "value": 1}]),
        ([("a", 1)], [{"key": "a", "value": 1}]),
        ([[1, 2, 3]], [{"column1": 1, "column2": 2, "column3": 3}]),
        ({3, 1}, [{"value": 1}, {"value": 3}]),
        ({"2025-03": {"Rent": 9}}, [{"key": "2025-03", "key2": "Rent", "value": 9}]),
        ({"Rent": {"total": 9, "count": 1}}, [{"key": "Rent", "total": 9, "count": 1}]),
        ({"a": {"Town": "Graz"}}, [{"key": "a", "Town": "Graz"}]),
        ({"paid": [{"n": 1}], "open": []}, [{"key": "paid", "n": 1}, {"key": "open"}]),
        ({"a": [{"key": 1}]}, [{"key": "a", "value": [{"key": 1}]}]),
        ([{2025: 1, "2025": 2}], [{"2025 (int)": 1, "2025": 2}]),
    ],
)
def test_any_result_has_rows(value, rows):
    assert table_of(value).rows == rows


@pytest.mark.parametrize(
    ("cells", "condition", "expected"),
    [
        (["Rent", "RENT ", "Rental"], ("=", "rent"), ["Rent", "RENT "]),
        (["Rent", "Food", None], ("!=", "rent"), ["Food", None]),
        (["Cafe\u0301 Rex", "Bar"], ("contains", "CAFÉ"), ["Cafe\u0301 Rex"]),
        (["ab", "ba"], ("starts", "B"), ["ba"]),
        (["a", "b", "c"], ("in", "a", "c"), ["a", "c"]),
        (["a", None, ""], ("=", ""), [None, ""]),
        ([9, 10.5, "100", None], (">", "9"), [10.5, "100"]),
        ([0.1 + 0.2, Decimal("0.30"), 1], ("=", 0.3), [0.1 + 0.2, Decimal("0.30")]),
        (["00501", 501], ("=", 501), [501]),
        ([date(2025, 3, 31), "2025-03-01", "2025-04-01"], ("=", "2025-03"), [date(2025, 3, 31), "2025-03-01"]),
        ([datetime(2025, 3, 31, 9), date(2025, 4, 1)], ("<=", "2025-03-31"), [datetime(2025, 3, 31, 9)]),
        (["2025-02", "2025-03"], (">=", "2025-03-01"), ["2025-03"]),
        (["2024-12", "2025-03"], ("=", 2025), ["2025-03"]),
        ([True, False], ("=", True), [True]),
    ],
)
def test_a_filter_goes_by_value(cells, condition, expected):
    assert kept(cells, *condition) == expected


@pytest.mark.parametrize(
    ("cells", "condition", "content"),
    [
        (["2025-02", "2025-03"], ("=", "March"), "from 2025-02 to 2025-03"),
        (["Rent", "Food"], ("!=", "Housing"), "'Rent', 'Food'"),
        (["Rent", "Food"], ("in", "Rent", "Groceries"), "'Rent', 'Food'"),
        ([-900, -3], (">", 100), "from -900 to -3"),
        ([500, "n/a"], (">", 100), "'n/a'"),
        (["02/04/2025"], (">", "01/05/2025"), "'02/04/2025'"),
    ],
)
def test_a_filter_that_may_be_mistaken_says_what_is_there_apart_from_its_reason(cells, condition, content):
    with pytest.raises(Unfit) as refusal:
        kept(cells, *condition)
    assert content in refusal.value.content
    assert content not in refusal.value.reason


def test_a_typed_filter():
    assert typed_condition("a", ">= 5", is_numeric=True) == ("a", ">=", ("5",))
    assert typed_condition("a", "-5", is_numeric=True) == ("a", "=", ("-5",))
    assert typed_condition("a", "x | y", is_numeric=False) == ("a", "contains", ("x", "y"))


def test_sorting_by_size_and_by_several_keys():
    table = table_of([("b", -9), ("a", None), ("B", 2), ("a", -30), ("a", "10")])
    shaped = sort_rows(table, [SortKey("key"), SortKey("value", "biggest")])
    assert values(shaped.table) == [-30, "10", None, -9, 2]
    assert shaped.note == "Sorted by key, as text from A to Z, then by value, biggest first, ignoring the sign."


@given(st.lists(st.none() | st.floats() | st.integers() | st.text() | st.dates() | st.datetimes() | st.booleans()))
def test_sorting_loses_no_row_whatever_the_cells(cells):
    table = table_of([{"value": cell, "place": place} for place, cell in enumerate([*cells, 1])])
    rows = sort_rows(table, [SortKey("value", "biggest")]).table.rows
    assert sorted(row["place"] for row in rows) == list(range(len(cells) + 1))


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1))
def test_a_sum_of_cents_has_no_noise(cents):
    assert values(total_rows(table_of([each / 100 for each in cents]), "sum", "value").table) == [sum(cents) / 100]


def test_totals_by_group_keep_decimals_and_tell_of_empty_cells():
    table = table_of([("a", Decimal("1.10")), ("b", None), ("a", Decimal("2.20"))])
    shaped = total_rows(table, "sum", "value", ["key"])
    assert shaped.table.rows == [{"key": "a", "value": Decimal("3.30")}, {"key": "b", "value": None}]
    assert "leaving out 1 empty cell" in shaped.note
    assert total_rows(table, "mean", "value").table.rows == [{"mean value": Decimal("1.65")}]
    assert total_rows(table, "count", "", ["key"]).table.rows == [{"key": "a", "count": 2}, {"key": "b", "count": 1}]
    with pytest.raises(Unfit, match="not all its cells are numbers"):
        total_rows(table_of([1, "n/a"]), "sum", "value")


def test_a_line_runs_forward_in_time_and_labels_that_repeat_are_told_apart():
    assert series_in(table_of({"2025-03": 1, "2025-01": 2}), "line").numbers == [2, 1]
    assert series_in(table_of({"Jan": {"Rent": 1, "Food": 2}})).labels == ["Jan Rent", "Jan Food"]


def test_a_column_of_months_is_named_as_such():
    assert shape_of([{"month": "2025-03", "season": "2024-25"}]) == (("month", "str (ISO month)"), ("season", "str"))

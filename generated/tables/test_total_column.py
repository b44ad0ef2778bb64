"""Tests of total_column."""

import pytest
from total_column import total_column


def test_total_column_1():
    assert total_column([{"x": 1, "y": 8}, {"x": 2, "y": -3}], "y") == 5


def test_total_column_2():
    assert total_column([{"weight": 0.5}, {"weight": 0.5}, {"weight": 1.75}], "weight") == pytest.approx(2.75, abs=0.0051)


def test_total_column_3():
    assert total_column([{"a": 9, "b": 1}, {"a": -9, "b": 2}], "a") == 0


def test_total_column_4():
    assert total_column([{"n": 1}, {"n": 2}, {"n": 3}], "n") == 6


def test_total_column_5():
    assert total_column([{"price": 3.5, "count": 4}], "count") == pytest.approx(4, abs=0.0051)

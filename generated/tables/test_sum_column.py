"""Tests of sum_column."""

from sum_column import sum_column


def test_sum_column_1():
    assert sum_column([{"total": 30}], "total") == 30


def test_sum_column_2():
    assert sum_column([{"total": 20}, {"total": 40}], "total") == 60


def test_sum_column_3():
    assert sum_column([{"price": 5}, {"price": 10}], "price") == 15


def test_sum_column_4():
    assert sum_column([{"score": 80}, {"score": 70}], "score") == 150


def test_sum_column_5():
    assert sum_column([{"age": 30}], "age") == 30


def test_sum_column_6():
    assert sum_column([{"size": 10}, {"size": 20}], "size") == 30


def test_sum_column_7():
    assert sum_column([{"n": 5}, {"n": 2}, {"n": 3}], "n") == 10

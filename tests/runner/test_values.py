import json
import math
import sys
from collections import Counter, namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.runner.values import MAX_DEPTH, TAG, BadValue, decode, encode, plain

leaves = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text('[]{}"\\\0é\ud800a'),
    st.binary(),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, UTC])),
    st.times(),
    st.timedeltas(),
    st.decimals(allow_nan=False),
    st.fractions(),
    st.complex_numbers(allow_nan=False),
    st.just(Path("/a/b c")),
)
values = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.lists(inner), st.tuples(inner, inner), st.sets(leaves), st.dictionaries(leaves | st.just(TAG), inner)
    ),
    max_leaves=12,
)
Point = namedtuple("Point", "x y")


@given(values)
def test_a_value_comes_back_equal_and_of_its_type(value):
    back = decode(encode(value))
    assert back == value
    assert type(back) is type(value)


@given(values)
def test_the_plain_form_is_strict_json(value):
    assert json.loads(json.dumps(plain(value), allow_nan=False)) == plain(value)


@given(st.sampled_from(["int", "date", "set", "dict", "fraction", "decimal", "timedelta", "x"]), st.lists(leaves))
def test_a_forged_tag_gives_a_value_or_a_refusal(tag, parts):
    try:
        value = decode(json.dumps({TAG: [tag, *plain(parts)]}).encode())
    except BadValue as error:
        assert "malformed" in str(error)
    else:
        assert decode(encode(value)) == value


@pytest.mark.parametrize("forged", [b"", b"[", b"\xff", b"[" * 500 + b"]" * 500, b"1" * 5000, b'{"\\u0000": 3}'])
def test_malformed_bytes_are_refused(forged):
    with pytest.raises(BadValue):
        decode(forged)


@pytest.mark.parametrize("digits", [4300, 0])
def test_huge_integers_survive_even_among_rows(digits):
    rows = [{"n": -(10**5000)}, {"n": Fraction(1, 10**5000)}][:: 1 if digits else -1]
    sys.set_int_max_str_digits(digits)
    try:
        encoded = [encode(rows), encode(rows[:1])]
    finally:
        sys.set_int_max_str_digits(4300)
    assert list(map(decode, encoded)) == [rows, rows[:1]]
    assert plain(10**5000) == "1" + "0" * 5000


def test_classes_become_plain_values():
    @dataclass
    class Item:
        colour: Enum
        size: IntEnum

    item = Item(Enum("Colour", {"RED": "red"}).RED, IntEnum("Size", "SMALL").SMALL)
    value = [item, Point(1, 2), Counter("aa"), range(2), iter("a"), {"k": 1}.keys(), {Point(1, 2): 3}]
    expected = [{"colour": "red", "size": 1}, {"x": 1, "y": 2}, {"a": 2}, [0, 1], ["a"], ["k"], {(1, 2): 3}]
    assert decode(encode(value)) == expected


def test_nan_survives():
    assert math.isnan(decode(encode([math.nan]))[0])


def test_the_deepest_value_passes_and_a_deeper_one_is_refused():
    value = 1
    for _ in range(MAX_DEPTH):
        value = {0: value}
    assert decode(encode(value)) == value
    with pytest.raises(BadValue, match="nested"):
        encode([value])


@pytest.mark.parametrize("value", [object(), len, 1 << 2_000_000], ids=["object", "function", "integer"])
def test_what_is_not_data_is_refused(value):
    with pytest.raises(BadValue):
        encode(value)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (datetime(2024, 3, 1, 9), "2024-03-01T09:00:00"),
        ({date(2024, 3, 1): time(9), 2: (1,)}, {"2024-03-01": "09:00:00", "2": [1]}),
        ({10, 9, "a"}, [9, 10, "a"]),
        ([b"text", b"\xff"], ["text", "/w=="]),
        ([Decimal("12.50"), Decimal("0.12345678901234567890123")], [12.5, "0.12345678901234567890123"]),
        ([Fraction(1, 3), timedelta(hours=2), math.inf, Path("/a")], ["1/3", "2:00:00", "inf", "/a"]),
    ],
)
def test_the_plain_form(value, shown):
    assert plain(value) == shown


def test_keys_that_are_spelled_alike_both_stay():
    assert plain({1: "a", "1": "b", 2: "c"}) == {"1 (int)": "a", "1": "b", "2": "c"}

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from growshell.data_manager.phrasings.slots import adapt

REPLAYED = [
    ("Convert 68 degrees F", {"f": 68.0}, "convert  -40.5 degrees f", {"f": -40.5}),
    ("what's 212F in celsius", {"f": 212}, "What's 50F in Celsius", {"f": 50}),
    ("把68华氏度转成摄氏度", {"f": 68}, "把100华氏度转成摄氏度", {"f": 100}),
    ("gcd of 12 and 18.", {"b": 18, "a": 12}, "gcd of 7 and 7.", {"b": 7, "a": 7}),
    ("median of 3, 9, 4", {"xs": [3.0, 9.0, 4.0]}, "median of 1.5, 2, 8 and 10", {"xs": [1.5, 2, 8, 10]}),
    ("sort [3,9,4]", {"xs": [3, 9, 4]}, "sort [5,1,2,8]", {"xs": [5, 1, 2, 8]}),
    ("SHA-256 of 'abc'", {"t": "abc", "a": "sha256"}, "sha-256 of 'It's  X'", {"t": "It's  X", "a": "sha256"}),
    ("what's the slug of 'a'", {"t": "a"}, 'what\'s the slug of "B 2"', {"t": "B 2"}),
    ("weekday of 2026-01-01", {"d": "2026-01-01"}, "weekday of 3rd March, 1999", {"d": "1999-03-03"}),
    ("sum price in ~/a.csv.", {"p": "~/a.csv", "c": "price"}, "sum price in B.csv.", {"p": "B.csv", "c": "price"}),
    ("title of http://a.test/x", {"u": "http://a.test/x"}, "title of https://b.test/Y", {"u": "https://b.test/Y"}),
    ("1010 from binary", {"bits": "1010"}, "0011 from binary", {"bits": "0011"}),
    ("round 3.14 to two places", {"x": 3.14, "n": 2}, "round 9.876 to two places", {"x": 9.876, "n": 2}),
    ("days until Christmas", {}, "Days until christmas", {}),
    ("5 km in miles", {"v": 5, "u": "kilometre"}, "8 km in miles", {"v": 8, "u": "kilometre"}),
]
NOT_REPLAYED = [
    ("SHA-256 of 'abc'", {"t": "abc"}, "SHA-512 of 'abc'"),
    ("SHA-256 of 'abc'", {"t": "abc", "bits": 256}, "SHA-512 of 'abc'"),
    ("SHA 256 of 'abc'", {"t": "abc"}, "SHA 512 of 'abc'"),
    ("sort 3, 9, 4", {"xs": [3, 9, 4]}, "sort 3, 9, 4 in reverse"),
    ("is 7 prime", {"n": 7}, "is 7 not prime"),
    ("is 7 prime", {"n": 7}, "is 7.5 prime"),
    ("is 7 prime", {"n": 7}, "is 1,009 prime"),
    ("is 7 prime", {"n": 7}, "is 7 11 prime"),
    ("is 7 prime", {"n": 7}, "is 1e3 prime"),
    ("sum 3, 9, 4", {"xs": [3, 9, 4]}, "sum 1,000, 2,500"),
    ("sum 3, 9, 4", {"xs": [3, 9, 4]}, "sum 1 000 000"),
    ("2 to the power 2", {"a": 2, "b": 2}, "2 to the power 3"),
    ("square 2", {"base": 2, "power": 2}, "square 3"),
    ("the ten numbers after 5", {"start": 5, "end": 15}, "the ten numbers after 7"),
    ("walk 0 km", {"metres": 0}, "walk 3 km"),
    ("sum between 1 and 2", {"xs": [1, 2]}, "sum between 1 and 9"),
    ("convert a.csv to json", {"i": "a.csv", "o": "a.json"}, "convert b.csv to json"),
    ("convert a.csv to b.json", {"i": "a.csv", "o": "b.json"}, "convert a.json to b.csv"),
    ("reverse the word Hello", {"t": "Hello"}, "reverse the word hello"),
    ("length of a b", {"t": "a b"}, "length of a   b"),
    ("反转Hello", {"t": "Hello"}, "反转HELLO"),
    ("what's Bob's age", {"t": "s Bob"}, "what's Ann's age"),
    ("5 MB in kB", {"size": 5}, "5 Mb in kB"),
    ("split 'a' please", {"t": "a"}, r"split 'a\nb' please"),
    ("weekday of 2026-01-01", {"d": "2026-01-01"}, "weekday of 2026-02-31"),
    ("days until Christmas", {"d": "2026-12-25"}, "days until Christmas"),
    ("days until December 25", {"d": ["2026-12-25"]}, "days until December 25"),
    ("when is Easter", {"year": 2027}, "when is Easter"),
    ("days in this month", {"month": 12}, "days in this month"),
]
TEXT = st.text(st.characters(exclude_characters='"\\\0', exclude_categories=["Cs"]), min_size=1)


@pytest.mark.parametrize(("earlier", "arguments", "text", "expected"), REPLAYED)
def test_a_request_that_differs_only_in_values_is_replayed(earlier, arguments, text, expected):
    assert adapt(earlier, arguments, text) == expected


@pytest.mark.parametrize(("earlier", "arguments", "text"), NOT_REPLAYED)
def test_any_other_difference_or_doubt_is_not_replayed(earlier, arguments, text):
    assert adapt(earlier, arguments, text) is None


@given(st.integers(), st.integers(), st.integers(), st.integers(), TEXT, TEXT)
def test_a_replay_gives_the_new_requests_own_values_or_nothing(a, b, c, d, old, new):
    phrase = 'pad "{}" by {} to width {}'.format
    adapted = adapt(phrase(old, a, b), {"text": old, "by": a, "width": b}, phrase(new, c, d))
    assert adapted in (None, {"text": new, "by": c, "width": d})
    assert adapted or a == b or 0 in (a, b) or "." in old + new


@given(st.sampled_from(REPLAYED), st.sampled_from(["not", "in reverse", "twice", "不"]), st.booleans())
def test_an_added_word_is_never_swallowed(case, word, before):
    earlier, arguments, text, _ = case
    assert adapt(earlier, arguments, f"{word} {text}" if before else f"{text} {word}") is None


@given(st.text("ab1209.,-/~'\" \n", max_size=20), st.integers() | st.text("ab12") | st.lists(st.integers(0, 2)))
def test_the_same_request_never_gets_other_arguments(text, value):
    assume(text)
    assert adapt(text, {"value": value}, text) in (None, {"value": value})

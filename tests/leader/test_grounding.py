from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.generator.privacy import masked
from growshell.generator.spec import parse_signature
from growshell.leader.grounding import grounded, is_replayable
from growshell.leader.request import Request
from growshell.runner.arguments.consent import unnamed


@pytest.mark.parametrize(
    ("signature", "text", "proposed", "kept"),
    [
        ("f(rate: float) -> float", "tax at 7%", {"rate": 0.07}, {"rate": 7.0}),
        ("f(text: str) -> str", "shout 'Hi There'", {"text": "hi there"}, {"text": "Hi There"}),
        ("f(day: date) -> int", "days left in the year", {"day": date.today().isoformat()}, {"day": "today"}),
        ("f(n: int) -> int", "factorial of twelve", {"n": 12}, {"n": 12}),
        ("f(n: int) -> int", "square 1,200", {"n": 1200}, {"n": 1200}),
        ("f(width: int, height: int) -> int", "area at width 4", {"width": 4, "height": 3}, {"width": 4}),
        ("f(text: str) -> int", "count the words", {"text": "hello world"}, {}),
        ("f(n: int) -> int", "square 3", {"n": 3, "other": 1}, {"n": 3}),
    ],
)
def test_arguments_are_held_to_what_was_written(signature, text, proposed, kept):
    assert grounded(parse_signature(signature), proposed, Request(text), "Count the words.") == kept


def test_piped_input_takes_the_place_of_an_invented_text():
    signature = parse_signature("f(text: str) -> int")
    assert grounded(signature, {"text": "hello"}, Request("tally words", b"a b"), "") == {"text": "-"}


def test_arguments_from_the_clock_or_from_elsewhere_are_not_replayed():
    assert is_replayable({"n": 3.0, "exact": True}, Request("square 3"))
    assert not is_replayable({"day": "tomorrow"}, Request("weekday of tomorrow"))
    assert not is_replayable({"year": 2030}, Request("days in this year"))


@pytest.mark.parametrize(
    ("path", "words", "is_named"),
    [
        ("notes.md", "turn notes.md into HTML.", True),
        ("old files/a.txt", 'tidy "old files"', True),
        ("~/Downloads/*.jpg", "sort the photos in ~/Downloads.", True),
        (".", "count the files here", True),
        ("数据.csv", "统计数据.csv的行数", True),
        (".", "count the files.", False),
        ("/", "what is 10 / 2", False),
        ("~", "sort ~/Downloads", False),
        ("notes", "read notes.md", False),
        ("photos/../private", "sort photos", False),
        ("/etc/hosts", "read etc/hosts", False),
    ],
)
def test_only_paths_that_the_user_named_go_ahead(path, words, is_named):
    assert unnamed(parse_signature("f(path: Path) -> int"), {"path": path}, words) == [path] * (not is_named)


def test_a_url_counts_as_named_only_whole():
    signature = parse_signature("f(url: str) -> int")
    assert unnamed(signature, {"url": "https://example.org/a"}, "fetch example.org/a") == []
    assert unnamed(signature, {"url": "https://example.or"}, "fetch https://example.org/a") == ["https://example.or"]


@given(st.text("QXZ019 -", min_size=4, max_size=12).filter(lambda text: "Q" in text), st.integers(10**4, 10**9))
def test_a_masked_request_holds_none_of_its_values(text, number):
    hidden = masked(f"pad '{text}' to {number} wide", {"text": text, "width": number})
    assert hidden == "pad '<text>' to <width> wide"

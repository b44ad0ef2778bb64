import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.entries import Function
from growshell.data_manager.phrasings import Phrasing
from growshell.generator.spec import parse_signature
from growshell.leader.clarity import is_clear
from growshell.leader.request import Request


def stored(signature, description, first_request, **arguments):
    function = Function(parse_signature(signature), description, 1, 1)
    return function, [Phrasing(first_request, function.signature.name, arguments)]


INCHES = stored(
    "inches_to_feet(inches: float) -> float", "Convert inches to feet.", "Convert 30 inches to feet", inches=30
)
LINES = stored(
    "count_lines(text: str) -> int", "Count the number of lines in a text.", "How many lines are in 'a'?", text="a"
)
RANKED = stored(
    "rank(numbers: list) -> list", "Rank numbers from low to high.", "rank 2, 1 from low to high", numbers=[2, 1]
)
SHUFFLED = stored("shuffle(text: str) -> str", "Shuffle the words of a text.", "shuffle the words in 'a b'", text="a b")
TAX = stored(
    "sales_tax(price: float, percent: float) -> float", "Give the tax.", "sales tax on 9 at 5%", price=9, percent=5
)
SUM = stored("add(a: int, b: int) -> int", "Add two numbers.", "2 + 3", a=2, b=3)


@pytest.mark.parametrize(
    ("known", "text", "arguments"),
    [
        (INCHES, "what is 18 inches in feet?", {"inches": 18}),
        (LINES, "line count of 'x'", {"text": "x"}),
        (RANKED, "please rank these from low to high: 7, 4", {"numbers": [7, 4]}),
        (TAX, "how much is the 7 percent sales tax for 20", {"price": 20, "percent": 7}),
        (SUM, "what is 8 + 1", {"a": 8, "b": 1}),
    ],
)
def test_the_same_job_in_other_words_is_clear(known, text, arguments):
    assert is_clear(Request(text), arguments, *known)


@pytest.mark.parametrize(
    ("known", "text", "arguments"),
    [
        (INCHES, "Convert 3 feet to inches", {"inches": 3}),
        (INCHES, "how much inches is 3 feet", {"inches": 3}),
        (INCHES, "inches in 3 feet", {"inches": 3}),
        (INCHES, "Convert 18 square inches to square feet", {"inches": 18}),
        (INCHES, "Convert 18 inches to feet", {"inches": 30}),
        (INCHES, "Convert 18 and 20 inches to feet", {"inches": 18}),
        (LINES, "How many blank lines are in 'x'?", {"text": "x"}),
        (LINES, "the lines of 'x'", {"text": "x"}),
        (LINES, "How many lines are in 'x y'?", {"text": "x"}),
        (RANKED, "rank 7, 4 from high to low", {"numbers": [7, 4]}),
        (RANKED, "rank 7, 4, 9 from low to high", {"numbers": [7, 4]}),
        (SHUFFLED, "shuffle 'abc'", {"text": "abc"}),
        (SHUFFLED, "do not shuffle the words in 'a c'", {"text": "a c"}),
        (TAX, "sales tax on 20 at 7 percent", {"price": 7, "percent": 20}),
        (SUM, "8 * 1", {"a": 8, "b": 1}),
        (SUM, "8 - 1", {"a": 8, "b": 1}),
    ],
)
def test_a_near_miss_or_a_misread_value_is_never_clear(known, text, arguments):
    assert not is_clear(Request(text), arguments, *known)


@given(st.text("qxzj", min_size=3, max_size=8), st.integers(0, 5))
def test_one_unknown_word_anywhere_makes_a_match_doubtful(word, place):
    words = ["Convert", "18", "inches", "to", "feet"]
    words.insert(place, word)
    assert not is_clear(Request(" ".join(words)), {"inches": 18}, *INCHES)

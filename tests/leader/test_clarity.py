import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import wordings
from growshell.data_manager.index.entries import Function
from growshell.data_manager.phrasings.store import Phrasing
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
SIZE = stored("mb_to_gb(size: float) -> float", "Convert megabytes to gigabytes.", "7 MB to GB", size=7)
RMS = stored("rms(values: list) -> float", "Give the root mean square.", "RMS of 1, 2", values=[1, 2])
CONE = stored(
    "cone_volume(radius: float, height: float) -> float",
    "Give the volume of a cone.",
    "volume of a cone with radius 2 and height 5",
    radius=2,
    height=5,
)
FILLED = stored("count_cells(text: str) -> int", "Count the cells.", "how many filled cells are in 'a,'", text="a,")
SUM = stored("add(a: int, b: int) -> int", "Add two numbers.", "2 + 3", a=2, b=3)


@pytest.mark.parametrize(
    ("known", "text", "arguments"),
    [
        (INCHES, "what is 18 inches in feet?", {"inches": 18}),
        (INCHES, "how many ft is 18 inches", {"inches": 18}),
        (SIZE, "what's 9 megabytes in GB", {"size": 9}),
        (RMS, "root mean square of 3, 4", {"values": [3, 4]}),
        (CONE, "cone volume, height 9, radius 4", {"radius": 4, "height": 9}),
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
        (INCHES, "how many inches is 3 ft", {"inches": 3}),
        (SIZE, "9 Mb to GB", {"size": 9}),
        (RMS, "root median square of 3, 4", {"values": [3, 4]}),
        (CONE, "cone volume, height 9, radius 4", {"radius": 9, "height": 4}),
        (CONE, "height of a cone with radius 4 and volume 9", {"radius": 4, "height": 9}),
        (FILLED, "how many cells are in 'b,'", {"text": "b,"}),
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


def test_no_near_miss_that_the_rules_were_tuned_on_is_clear():
    near_misses = [case for case in wordings.judged(wordings.TUNED_ON) if not case.is_paraphrase]
    assert len(near_misses) > 500
    assert [case.text for case in near_misses if case.runs] == []


PIECES = "{inches} { } _ of the a what to , : ° - 中 feet MB has how many is"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=9))
def test_a_request_without_the_value_is_never_clear_whatever_its_form(words):
    assert not is_clear(Request(" ".join(words)), {"inches": 18}, *INCHES)
    assert not is_clear(Request(" ".join(["18", *words, "squared"])), {"inches": 18}, *INCHES)

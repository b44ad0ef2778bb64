from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell_validators.answers import Vote, same_answer, vote_on, with_vote
from growshell_validators.verdict import Verdict

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
)


@pytest.mark.parametrize(
    ("a", "b"),
    [(20, "20.0 °C"), (22.0462, 22.05), ("100101", 100101), (date(2030, 1, 2), datetime(2030, 1, 2)), ([1], (1.0,))],
)
def test_the_form_of_an_answer_does_not_count(a, b):
    assert same_answer(a, b)


@pytest.mark.parametrize(
    ("a", "b"), [(1, True), (10_000, 10_001), (3.5, 3), ("ab", "AB"), ([4, 1], [1, 4]), (0.04, 0.4)]
)
def test_its_substance_does(a, b):
    assert not same_answer(a, b)


@given(VALUES, VALUES)
def test_sameness_is_reflexive_and_symmetric(a, b):
    assert same_answer(a, a) and same_answer(a, b) == same_answer(b, a)


def test_witnesses_oppose_an_answer_only_together_and_in_a_comparable_form():
    assert vote_on(28, [True, True, 28]) == Vote(1, 2)
    assert vote_on(28, [1, 2, 3]) == Vote(0, 1)
    assert vote_on(True, ["Yes, it is.", "Yes, it is."]) == Vote(0, 0)


@given(st.floats(0.01, 0.99), st.integers(0, 7), st.integers(0, 7), st.booleans())
def test_a_vote_moves_the_confidence_its_own_way(confidence, agreed, opposed, untested):
    vote = Vote(agreed, opposed)
    moved = with_vote(Verdict(0, (0,), confidence, (), (), "", untested), vote).confidence
    assert 0 < moved < 1
    assert moved > confidence if vote.is_for and not untested else moved <= confidence + 1e-12
    assert moved <= 0.3 or not vote.is_against

import pytest
from hypothesis import given

from growshell_validators.agreement import alike, same_behaviour, same_value
from growshell_validators.matrix import Cell
from tests.validators.test_assertions import VALUES

CRASH = Cell(False, crashed=True)


def row(*values):
    return [value if value is CRASH else Cell(True, (value,)) for value in values]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (0.1 + 0.2, 0.3, True),
        (20, 20.0, True),
        ([1, (2.0,)], (1, [2]), True),
        ({"a": float("nan")}, {"a": float("nan")}, True),
        ([True], [1], False),
        (10**20, 10**20 + 1, False),
        (10**400, 1.0, False),
        (22.05, 22.0462, False),
        ("1", 1, False),
        ([1], [1, 2], False),
    ],
)
def test_values_are_the_same_up_to_arithmetic_noise(a, b, same):
    assert same_value(a, b) is same_value(b, a) is same


@given(VALUES)
def test_a_value_is_the_same_as_itself_and_not_as_its_wrapper(value):
    assert same_value(value, value)
    assert not same_value(value, {"wrapped": value})


def test_a_crash_agrees_with_nothing_and_effects_count():
    assert not same_behaviour(CRASH, CRASH)
    assert not same_behaviour(Cell(True, (1,), {"files": {"a": "x"}}), Cell(True, (1,), {"files": {"a": "y"}}))
    assert same_behaviour(Cell(True, (1,), {"data": [1]}), Cell(False, (1.0,), {"data": [1]}))


@pytest.mark.parametrize(
    ("a", "b", "proved"),
    [
        (row(1, 2, 3, CRASH), row(1, 2, 3, 4), True),
        (row(True, False, True), row(True, False, True), True),
        (row(1, 2), row(1, 2), False),
        (row(1, 2, 3, 4), row(1, 2, 3, 5), False),
        (row(False, False, False), row(False, False, False), False),
        (row(1, 2, 3, CRASH, CRASH), row(1, 2, 3, 4, 5), False),
    ],
)
def test_two_programs_are_alike_only_on_enough_varied_inputs(a, b, proved):
    assert alike(a, b, 3) is alike(b, a, 3) is proved

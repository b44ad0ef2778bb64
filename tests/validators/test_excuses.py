from datetime import date

import pytest

from growshell_validators.excuses import is_excused
from growshell_validators.matrix import Cell, Test


@pytest.mark.parametrize(
    ("assertion", "result", "excused"),
    [
        ("f(date(2020, 1, 1), date(2021, 3, 4)) == 63", 428, True),
        ("f('2020-01-01') == 'Monday'", "Wednesday", True),
        ("f(date(2020, 1, 1), 90) == date(2020, 4, 1)", date(2020, 3, 31), True),
        ("f(7) == pytest.approx(15.3, abs=0.051)", 15.43, True),
        ("f('hi') == 'SGk='", "aGk=", True),
        ("f(7) == pytest.approx(15.3, abs=0.051)", 3.17, False),
        ("f(7) == 15.3", 10**400, False),
        ("f(10) == 5", 6, False),
        ("f('a b') == 'hello-world'", "hello_world", False),
        ("f('a') == 'Hello'", "World", False),
        ("f(date(2020, 1, 1)) == True", False, False),
        ("f(date(2020, 1, 1)) == 3", "3 days", False),
        ("f(1) > 1000", 999, False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_values_that_a_model_must_guess_excuse_a_failure(assertion, result, excused):
    assert is_excused(Test(f"assert {assertion}"), Cell(False, (result,))) is excused

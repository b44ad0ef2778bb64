"""The decisions that need no library."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.errors import BadInput
from growshell.evolution.hand_edits import carried_over
from growshell.evolution.revise import compatible
from growshell.evolution.scrub import Scrubber
from growshell.gate.merge import merged, merged_tests
from growshell.generator.spec import parse_signature
from growshell.runner.blame import blame
from growshell.runner.sandbox.jobs import Fault
from growshell_validators import testfile

TEXTS = st.lists(st.sampled_from("abcd"), max_size=8).map("\n".join)
SECRETS = st.text("bcdfgxyz23456789", min_size=5, max_size=12)


@given(TEXTS, TEXTS)
def test_a_change_merged_with_none_or_with_itself_is_that_change(base, changed):
    assert merged(base, base, changed) == merged(base, changed, base) == merged(base, changed, changed) == changed


def test_tests_added_under_one_name_on_both_sides_are_both_kept():
    base = "def test_f_1():\n    assert 1\n"
    ours, theirs = (f"{base}\n\ndef test_f_2():\n    assert {n}\n" for n in (2, 3))
    kept = testfile.test_sources(merged_tests(base, ours, theirs)).values()
    assert [source.split()[-1] for source in kept] == ["1", "2", "3"]


@given(st.lists(st.dictionaries(SECRETS, SECRETS | st.integers(1000, 10**9) | st.none(), max_size=3)), SECRETS)
def test_scrubbed_input_holds_no_name_or_value_of_the_users(rows, text):
    scrubbed = repr(Scrubber("").arguments({"rows": rows, "text": text}))
    private = [text, *(str(each) for row in rows for each in (*row, *row.values()) if each is not None)]
    assert not [value for value in private if value in scrubbed]


@pytest.mark.parametrize(
    ("message", "line", "whose"),
    [
        ("TypeError: unsupported operand", "return a + b", "code"),
        ("KeyError: 'total'", "return row['total']", "code"),
        ("KeyError: 'price'", "return row[column]", "input"),
        ("ValueError: too big", "if n > 9: raise ValueError('too big')", "input"),
        ("NotADirectoryError: [Errno 20]", "folder.iterdir()", "input"),
        ("HTTPError: 503", "reply.raise_for_status()", "surroundings"),
    ],
)
def test_a_crash_is_put_down_to_the_code_the_input_or_the_surroundings(message, line, whose):
    fault = Fault("exception", message, message.partition(":")[0], f"m.py:9: return _f()\nm.py:3: {line}")
    assert blame(fault, {"column": "price"}) == whose


def test_a_revised_signature_takes_every_call_that_the_old_one_did():
    old = parse_signature("f(a: int, b: str = 'x') -> int")
    wanted = parse_signature("g(a: float, d: int = 0, b: str = 'x') -> float")
    assert str(compatible(old, wanted)) == "f(a: float, b: str = 'x', d: int = 0) -> float"


@pytest.mark.parametrize("wanted", ["f(a: int, c: bool, b: str = 'x') -> int", "f(a: int, c: str = 'x') -> int"])
def test_a_revised_signature_that_would_break_a_call_is_sent_back(wanted):
    with pytest.raises(BadInput):
        compatible(parse_signature("f(a: int, b: str = 'x') -> int"), parse_signature(wanted))


def test_comments_and_a_long_docstring_outlive_a_rewrite():
    current = 'def f(a):\n    """One.\n\n    Two.\n    """\n    # why\n    b = a  # how\n    # stale\n    return b\n'
    revised = 'def f(a):\n    """New."""\n    b = a\n    return b + 1\n'
    assert carried_over(current, revised, "f", []) == current.replace("    # stale\n    return b", "    return b + 1")

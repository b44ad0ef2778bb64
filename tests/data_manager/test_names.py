import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from growshell.data_manager.library.names import name_problem, safe_name, safe_topic, topic_problem


@pytest.mark.parametrize(
    "name",
    ["../x", "/x", "json", "config", "conftest", "test_x", "test", "class", "requests", "libcst", "a\n", "", "X"],
)
def test_a_name_cannot_escape_or_shadow(name):
    assert name_problem(name)
    assert not name_problem(safe_name(name, lambda _: False))


@given(st.text())
@example("9" * 200)
def test_any_text_gives_a_valid_free_name_and_topic(wanted):
    first = safe_name(wanted, lambda _: False)
    second = safe_name(wanted, first.__eq__)
    assert first != second
    assert name_problem(first) == name_problem(second) == topic_problem(safe_topic(wanted)) == ""


def test_good_names_are_kept():
    assert safe_name("sha256_hex", lambda _: False) == "sha256_hex"
    assert safe_name("WordCount.py", {"word_count"}.__contains__) == "word_count_2"
    assert safe_topic("../Units/temperature") == "units/temperature"

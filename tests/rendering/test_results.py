import io
import json
import unicodedata
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from growshell.models.usage import Usage
from growshell.outcome import Outcome
from growshell.rendering.chart import Chart
from growshell.rendering.folding import fold
from growshell.rendering.text import as_text, inert, summary
from growshell.rendering.values import render_section, render_value
from growshell.report import Section
from growshell.results.series import series_of

TEXT = st.text(st.characters() | st.sampled_from("\x1b\x9b\u202e\ud800[]/\r\n"), max_size=20)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=12,
)


def drawn(renderable, width=60, **options):
    console = Console(file=io.StringIO(), width=width, **options)
    console.print(renderable)
    return [line.rstrip() for line in console.file.getvalue().removesuffix("\n").split("\n")]


def is_harmless(text):
    return "\u202e" not in text and not any(unicodedata.category(c) in ("Cc", "Cs") for c in text if c not in "\n\t")


@given(TEXT)
def test_inert_text_is_harmless_and_stays_so(text):
    assert is_harmless(inert(text))
    assert inert(inert(text)) == inert(text)


def test_inert_keeps_ordinary_text_and_spells_out_the_rest():
    assert inert("中文\t👩‍🌾\r\n\x1b[2J\r") == "中文\t👩‍🌾\n\\x1b[2J\\r"


@given(VALUES)
def test_any_value_is_drawn_harmlessly_whole_or_folded(value):
    for each in (value, fold(value, 2, 10).value):
        assert is_harmless("\n".join(drawn(render_value(each))))


def test_rows_are_a_table_with_numbers_to_the_right_and_no_markup():
    lines = drawn(render_value([{"name": "[red]a", "sum": 0.1 + 0.2}, {"name": "b", "sum": 1200.0, "x": True}]))
    assert [lines[0], *lines[2:]] == ["name      sum   x", "[red]a    0.3", "b        1200   true"]


def test_more_rows_than_asked_for_are_counted():
    assert drawn(render_value(["a", "b", "c", "d"], most_rows=2)) == ["a", "b", "… 2 more rows"]


def test_markdown_is_laid_out_with_its_links_and_html_as_text():
    text = "## Title\n\n- a <b>tag</b> &#x202e; [link](https://example.org)"
    assert drawn(render_value(text))[-1] == r" • a <b>tag</b> \u202e link (https://example.org)"
    assert "\x1b]8" not in "".join(drawn(render_value(text), force_terminal=True))


def test_code_with_a_comment_is_not_taken_for_markdown():
    assert drawn(render_value("# add up\nx = a * b * c")) == ["# add up", "x = a * b * c"]


def test_a_section_keeps_every_character_of_long_code():
    lines = drawn(render_section(Section("x = '" + "a" * 100 + "'", "[b]Source", "python")))
    assert (lines[0], "".join(lines[1:]).count("a")) == ("[b]Source", 100)


def test_strings_are_raw_and_other_values_are_json():
    assert as_text('a "b"') == 'a "b"'
    assert json.loads(as_text({"day": date(2030, 1, 2)})) == {"day": "2030-01-02"}


def test_a_summary_never_rounds_up_to_certainty_nor_invents_tokens():
    outcome = Outcome("built", "tally", confidence=0.998, usage=Usage(2, 1000, 234), seconds=61.2)
    assert summary(outcome) == "built · tally · confidence 99% · 1 min 1 s · 1,234 tokens"
    assert summary(outcome._replace(usage=Usage(1, uncounted_calls=1))).endswith("tokens not reported")


@pytest.mark.parametrize(
    "value",
    ["x" * 10**6, "x\n" * 10**5, {"a": list(range(10**5))}, [{"a": "x" * 10**6}], list(range(10**5)), b"x" * 10**6],
    ids=["line", "lines", "nested", "cell", "numbers", "bytes"],
)
def test_a_large_value_is_folded_and_says_so(value):
    start, rest = fold(value, 12, 1000)
    assert rest
    assert len(as_text(start)) < 4000


@given(VALUES)
def test_folding_that_says_nothing_is_left_out_left_nothing_out(value):
    start, rest = fold(value, 3, 30)
    assert rest or as_text(start) == as_text(value)


def test_a_series_is_found_only_where_there_is_one():
    assert series_of([{"day": "Mon", "id": 1, "rain": 2.5}, {"day": "Tue", "id": 2, "rain": 0}])[:4] == (
        "rain by day",
        ["Mon", "Tue"],
        [2.5, 0],
        "",
    )
    for value in ("12", [1], [True, False], [1, float("nan")], [1, 10**400], {"a": 1, "b": "two"}):
        assert series_of(value) is None


@given(st.lists(st.floats(-1e200, 1e200), min_size=2, max_size=200), st.integers(30, 100))
def test_a_chart_fits_its_width(numbers, width):
    assert max(map(cell_len, drawn(Chart(series_of(numbers)), width))) <= width


def test_bars_are_in_proportion():
    short, long = drawn(Chart(series_of({"a": 1, "b": 2})), 44)
    assert (short.count("▆"), long.count("▆")) == (20, 40)


def test_a_table_wider_than_the_terminal_keeps_every_column_and_breaks_no_number():
    row = {"note": "some words " * 20} | {f"column{n}": 1_000_000 + n for n in range(30)}
    words = " ".join(drawn(render_value([row]), 50)).split()
    assert {*row, *(str(1_000_000 + n) for n in range(30))} <= set(words)

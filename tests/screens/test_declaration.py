from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.library.header import read_needs, with_needs
from growshell.results.table import Unfit
from growshell.screens.declaration import KINDS, Action, Panel, Screen, screen_in, with_screen
from growshell.screens.sentences import Sentence, sentences_in, with_sentences
from growshell.screens.views import view_of

TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
ARGUMENTS = st.dictionaries(TEXT, st.integers(-9, 9) | st.booleans() | TEXT, max_size=2)
PANEL = st.tuples(st.just("f"), st.sampled_from(KINDS), TEXT, ARGUMENTS).map(lambda fields: Panel(*fields))
ACTION = st.dictionaries(TEXT, TEXT, max_size=2).map(lambda from_row: Action("a", "f", from_row=from_row))


@given(TEXT, st.lists(PANEL, min_size=1, max_size=3), ACTION, st.builds(Sentence, TEXT, st.just("f"), ARGUMENTS))
def test_a_header_gives_back_what_was_put_in_and_any_text_stays_in_its_comment(title, panels, action, sentence):
    screen, needs = Screen(title, tuple(panels), (action,), ("amount",)), Needs(("rich",), ("example.org",))
    source = with_needs(with_sentences(with_screen("x = 1\n", screen), [sentence]), needs)
    assert (screen_in(source), sentences_in(source), read_needs(source)) == (screen, [sentence], needs)
    assert compile(source, "module", "exec").co_names == ("x",)


@pytest.mark.parametrize(
    ("panel", "result", "expected"),
    [
        (Panel("f"), "# Hi", ("markdown", "", "", "")),
        (Panel("f"), {"open": 2}, ("figures", "", "", "")),
        (Panel("f", "checklist"), [{"id": 1, "task": "a", "done": False}], ("checklist", "task", "done", "")),
        (Panel("f", "bars"), {"food": 3}, ("bars", "key", "value", "")),
        (Panel("f", "progress", total="a"), [{"n": "x", "a": 9, "b": 3}], ("progress", "n", "b", "a")),
        (Panel("f", "calendar"), [date(2030, 1, 2)], ("calendar", "value", "", "")),
        (Panel("f", "calendar"), {date(2030, 1, 2): 3}, ("calendar", "key", "value", "")),
        (Panel("f", "line"), [], ("line", "", "", "")),
    ],
)
def test_a_panel_finds_its_columns(panel, result, expected):
    view = view_of(panel, result)
    assert (view.kind, view.label, view.value, view.total) == expected


def test_a_result_that_does_not_suit_its_panel_is_refused():
    with pytest.raises(Unfit, match="no column of numbers"):
        view_of(Panel("f", "bars"), ["a"])

"""Which answer programs agree on."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from growshell_validators.matrix import Cell
from growshell_validators.poll import poll

CRASH = Cell(False, error="KeyError", crashed=True)


def gave(value, **files):
    return Cell(True, (value,), {"files": files} if files else {})


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        (["b", "a"], {"a", "b"}, True),
        (["Leeds"], "Leeds", True),
        ([Path("/a"), Path("/b")], ["/b", "/a"], True),
        (0.1 + 0.2, 0.3, True),
        (4364.32, 4362.07, False),
        (1, True, False),
    ],
)
def test_form_is_forgiven_and_value_is_not(one, other, agree):
    assert poll([gave(one), gave(other)]).agreed == (2 if agree else 1)


def test_changes_decide_and_a_result_is_shown_only_if_it_is_shared_too():
    found = poll([gave(1, a="delete"), gave("done", a="delete"), gave(None, a="delete"), gave(1, b="delete")])
    assert (found.agreed, found.opposed, found.result_agreed) == (3, 1, False)


def test_crashes_and_silence_agree_with_nothing():
    assert poll([CRASH, CRASH, gave(None), gave(None), gave(5)]).confidence == 0


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([1, 2, 3, None]), min_size=1, max_size=15))
def test_the_commonest_answer_wins_and_another_backer_never_lowers_its_confidence(values):
    cells = [CRASH if value is None else gave(value) for value in values]
    found = poll(cells)
    assert found.agreed == max(values.count(value) for value in (1, 2, 3))
    if found.winner is not None:
        assert values.count(values[found.winner]) == found.agreed
        assert found.agreed > found.opposed or found.confidence < 0.5
        assert poll([*cells, cells[found.winner]]).confidence >= found.confidence - 1e-9


def test_whole_paths_agree_with_the_names_of_the_same_files():
    answers = (["/a/x.txt"], ["/a/x.txt"], ["x.txt"], ["/b/x.txt"])
    assert poll([Cell(True, (answer,)) for answer in answers])[:3] == (0, 3, 1)

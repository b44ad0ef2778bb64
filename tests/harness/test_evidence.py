"""The search, the test for promotion and the bandit, on simulated variants."""

from statistics import fmean
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.landscape import FLAT, LANDSCAPES, run, share_of_good_roles
from growshell.evolution.harness.exploration import Child, Exploration, Node
from growshell.evolution.harness.strategies import STRATEGIES, explore, parent_weight
from growshell_validators.bandit import Record, choose
from growshell_validators.paired import Paired, paired


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_finds_real_gains_within_its_budget_and_proposes_little_else(strategy):
    runs = [run(LANDSCAPES["smooth"], strategy, 300, seed) for seed in range(15)]
    assert any(each.gain > 10 for each in runs) and max(each.trials for each in runs) <= 300
    assert fmean(run(FLAT, strategy, 300, seed).proposed for seed in range(40)) <= 0.05


def test_an_edit_is_not_judged_on_the_one_failure_that_is_left_over():
    shown = []

    def propose(parent, failures, manner):
        shown.append(failures[:6])
        return Child("", failures[:6])

    lab = Mock(marks=lambda variant, cases: dict.fromkeys(cases, "missed"), propose=propose)
    search = Exploration(lab, Node("root"), list("abcdefg"), ["z"], 100)
    search.expand(search.root)
    search.expand(search.root)
    assert shown == [list("abcdef"), list("gabcde")]


@pytest.mark.parametrize("strategy", ["archive", "greedy"])
def test_a_gain_that_needs_two_edits_is_found_though_the_first_only_ties(strategy):
    def propose(parent, failures, manner):
        return Child({"root": "first", "first": "both"}[parent], failures, gets_further=True)

    def marks(variant, cases):
        return dict.fromkeys(cases, "right" if variant == "both" else "missed")

    search = Exploration(Mock(marks=marks, propose=propose), Node("root"), list("abcdef"), list("vwxyz"), 100)
    assert explore(search, STRATEGIES[strategy], seed=0).variant == "both"


def test_a_parent_is_drawn_by_its_score_and_against_its_children():
    assert parent_weight(0.5, 0) == 0.5 and parent_weight(0.5, 3) == 0.125
    assert parent_weight(0.7, 0) == pytest.approx(0.8808, abs=1e-4)


def test_six_gains_are_clear_once_and_five_never():
    assert Paired(10, 6, 0).chance == 1 / 64 and Paired(30, 10, 2).chance == pytest.approx(0.019287, abs=1e-6)
    assert Paired(10, 6, 0).is_clear() and not Paired(10, 6, 0).is_clear(1) and not Paired(10, 5, 0).is_clear()


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=200))
def test_a_clear_gain_has_an_interval_above_zero_and_is_no_gain_the_other_way(pairs):
    before, after = zip(*pairs, strict=True)
    change, back = paired(before, after), paired(after, before)
    assert change.interval == pytest.approx((-back.interval[1], -back.interval[0]))
    assert not change.is_clear() or (change.interval[0] > 0 and not back.is_clear())


def test_the_bandit_tries_every_role_and_settles_on_the_good_ones():
    assert choose({"known": Record(9, 10), "rare": Record(0, 1), "new": Record()}, 2) == ["new", "rare"]
    assert share_of_good_roles([0.8, 0.8, 0.5, 0.5, 0.4, 0.3], 2, 1000, seed=0) > 0.85

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell_validators.assertions import pinned
from growshell_validators.matrix import Cell, Origin, ResultKind, Test
from growshell_validators.mutation import killed_share, mutants
from growshell_validators.question import best_question
from growshell_validators.verdict import clear, judge
from tests.validators.trusted import execute

THRESHOLD = 0.6
RIGHT, WRONG, CRASHES = "def f(x): return x * 2", "def f(x): return x + 2", "def f(x): return x / 0"
REQUEST = Test("f(21)", Origin.REQUEST)
GOOD = [Test(f"assert f({n}) == {n * 2}") for n in (1, 2, 3, 5, 8, 13)]
MISCALCULATED = [Test(f"assert f({n}) == {n * 7}") for n in (4, 6, 7, 9, 10, 11)]
DERIVED = [Test(f"f({n})", Origin.DERIVED) for n in (2, 30, 400, 17, 19, 23)]


def verdict_on(candidates, tests, kind=ResultKind.EXACT):
    return judge(candidates, tests, execute(candidates, tests), kind)


def test_agreeing_candidates_that_pass_are_clear_and_wrong_tests_are_thrown_out():
    verdict = verdict_on([WRONG] + [RIGHT] * 4, [*GOOD, MISCALCULATED[0], REQUEST, *DERIVED])
    assert (verdict.winner, verdict.ranking[-1]) == (1, 0)
    assert (verdict.surviving, verdict.thrown_out) == ((0, 1, 2, 3, 4, 5), (6,))
    assert clear(verdict)


def test_when_every_candidate_crashes_nothing_wins():
    verdict = verdict_on([CRASHES] * 3, [*GOOD, REQUEST])
    assert (verdict.winner, verdict.confidence) == (None, 0)
    assert "crashed" in verdict.reason


def test_when_three_crash_alike_the_right_one_wins():
    verdict = verdict_on([CRASHES] * 3 + [RIGHT], [*GOOD, REQUEST, *DERIVED])
    assert verdict.winner == 3
    assert verdict.confidence >= THRESHOLD


def test_tests_outweigh_a_wrong_majority():
    assert verdict_on([WRONG] * 4 + [RIGHT], [*GOOD, REQUEST, *DERIVED]).winner == 4


def test_the_users_example_outranks_every_generated_test():
    example = Test("assert f(10) == 12", Origin.USER)
    assert verdict_on([RIGHT] * 4 + [WRONG], [*GOOD, example]).winner == 4
    assert "example" in verdict_on([RIGHT] * 4, [*GOOD, example]).reason


@pytest.mark.parametrize(
    ("right", "wrong", "guess"),
    [
        ("hashlib.md5(bytes(x)).hexdigest()", "hashlib.sha1(bytes(x)).hexdigest()", "f({n}) == '{n}e107d9d372bb682'"),
        ("base64.b64encode(b'hi' * x).decode()", "str(x)", "f({n}) == 'SGVsbG8{n}=='"),
        ("x * 1.09361", "x * 0.45", "f({n}) == {n}.1"),
    ],
)
def test_agreement_carries_a_build_whose_expected_values_the_model_could_not_compute(right, wrong, guess):
    candidates = [f"import base64, hashlib\ndef f(x): return {body}" for body in [right] * 4 + [wrong]]
    guesses = [Test(f"assert {guess.format(n=n)}") for n in (4, 6, 7, 9)]
    verdict = verdict_on(candidates, [*guesses, REQUEST, *DERIVED])
    assert (verdict.winner, verdict.surviving) == (0, ())
    assert verdict.confidence >= THRESHOLD


@pytest.mark.parametrize("wrong", ["x // 3 + 100", "x + 2", "x * 2.1", "str(x)"])
def test_candidates_that_share_a_mistake_do_not_outvote_easy_tests(wrong):
    assert verdict_on([f"def f(x): return {wrong}"] * 5, [*GOOD, REQUEST, *DERIVED]).confidence < THRESHOLD


def test_an_example_carries_a_build_unless_its_result_is_easy_to_hit():
    def confidence(example):
        return verdict_on([RIGHT, RIGHT, CRASHES], [*MISCALCULATED, Test(example, Origin.USER)]).confidence

    assert confidence("assert f(0) == 0") < THRESHOLD <= confidence("assert f(17) == 34")


def test_agreeing_on_the_input_of_an_example_is_not_counted_twice():
    tests = [*GOOD, Test("assert f(0) == 0", Origin.USER)]
    with_request = verdict_on([RIGHT] * 3, [*tests, Test("f(0)", Origin.REQUEST)])
    assert with_request.confidence == verdict_on([RIGHT] * 3, tests).confidence


def test_candidates_that_all_differ_and_pass_nothing_are_doubted():
    candidates = [f"def f(x): return x + {n}" for n in range(100, 105)]
    assert verdict_on(candidates, [*GOOD, REQUEST, *DERIVED]).confidence < 0.3


def test_code_that_only_returns_a_constant_is_doubted():
    tests = [Test(f"assert f({n}) == 42") for n in range(5)]
    verdict = verdict_on(["def f(x): return 42 + 0 * x"] * 5, [*tests, REQUEST, *DERIVED])
    assert verdict.confidence < THRESHOLD
    assert "same result" in verdict.reason


def test_wrong_code_with_tests_that_assert_nothing_is_doubted():
    for tests in ([REQUEST, *DERIVED], [Test("assert isinstance(f(1), int)"), REQUEST, *DERIVED], []):
        assert verdict_on([WRONG] * 5, tests).confidence < THRESHOLD


def test_returning_nothing_loses_unless_effects_were_left():
    assert judge([""], [REQUEST], [[Cell(True, (None,))]], ResultKind.EXACT).winner is None
    assert judge([""], [REQUEST], [[Cell(True, (None,), {"data": [1]})]], ResultKind.EXACT).winner == 0


def test_a_random_password_is_judged_by_its_properties_and_must_differ_each_time():
    password = "import secrets\ndef f(x): return secrets.token_hex(x)[:x]"
    fixed = "def f(x): return 'a' * x"
    tests = [*(Test(f"assert len(f({n})) == {n}") for n in (8, 12, 16)), REQUEST, Test("f(21)", Origin.DERIVED)]
    verdict = verdict_on([fixed] * 3 + [password] * 2, tests, ResultKind.RANDOM)
    assert verdict.winner == 3
    assert verdict.confidence >= THRESHOLD
    assert verdict_on([password] * 5, [REQUEST], ResultKind.RANDOM).confidence < THRESHOLD


def test_the_simpler_of_two_equal_candidates_wins():
    assert verdict_on(["def f(x): return x * 2 if x else 0", RIGHT], GOOD).winner == 1


@given(st.lists(st.sampled_from([RIGHT, WRONG, CRASHES, "def f(x): return 4"]), max_size=6), st.randoms())
def test_the_order_of_tests_does_not_matter(candidates, random):
    tests = [*GOOD, *MISCALCULATED[:2], REQUEST]
    first, second = verdict_on(candidates, tests), verdict_on(candidates, random.sample(tests, len(tests)))
    assert first.ranking == second.ranking
    assert abs(first.confidence - second.confidence) < 1e-9
    assert sorted(first.ranking) == list(range(len(candidates)))
    assert 0 <= first.confidence <= 1


def test_the_simplest_splitting_input_is_asked_and_its_answer_settles_it():
    candidates, tests = [WRONG, WRONG, RIGHT, RIGHT], [DERIVED[0], DERIVED[2], DERIVED[1]]
    cells = execute(candidates, tests)
    split = best_question(tests, cells, judge(candidates, tests, cells, ResultKind.EXACT))
    assert split == (2, (32, 60))
    verdict = verdict_on(candidates, [*tests, pinned(tests[2], cells[2][2], Origin.USER)])
    assert verdict.winner == 2
    assert verdict.confidence >= THRESHOLD


def test_nothing_is_asked_when_no_answer_could_help():
    for candidates in ([RIGHT] * 3, [CRASHES] * 3):
        cells = execute(candidates, DERIVED)
        assert best_question(DERIVED, cells, judge(candidates, DERIVED, cells, ResultKind.EXACT)) is None


def test_mutants_differ_by_one_change_and_keep_to_the_limit():
    assert mutants(RIGHT, 9) == ["def f(x): return None", "def f(x): return x + 2", "def f(x): return x * 3"]
    assert len(mutants(RIGHT, 2)) == 2


def test_only_tests_that_can_fail_kill_mutants():
    assert killed_share(execute, RIGHT, GOOD) == 1
    assert killed_share(execute, RIGHT, [Test("f(1)\nassert True")]) == 0
    assert killed_share(execute, "def f(x): pass", GOOD) is None

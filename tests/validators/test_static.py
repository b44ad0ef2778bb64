import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell_validators.static import check_module, complexity
from tests.validators.trusted import signature

HEADER = "def f(x: int) -> int:\n"


def problems(source, **options):
    return " ".join(check_module(source, **{"max_complexity": 10, "generated": True, **options}))


def test_a_sound_module_has_no_problems():
    source = f"import math\nimport requests\nfrom urllib.parse import quote\n{HEADER}    return math.isqrt(x)\n"
    assert problems(source, expected=[signature("f(x: int) -> int")]) == ""


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "no code"),
        ("Sorry, I can't help with that.", "prose"),
        ("--- a/f.py\n+++ b/f.py\n@@ -1 +1 @@\n-def f(x):\n+def f(y):\n", "diff"),
        (HEADER + "    return (x +", "not valid Python"),
        (HEADER + "    pass", "stub"),
        (HEADER + '    """Does it."""\n    ...', "stub"),
        (HEADER + "    raise NotImplementedError('later')", "NotImplementedError"),
        (HEADER + "    return 20", "constant"),
        (HEADER + "    answer = 4 * 5\n    return answer", "constant"),
        (HEADER + "    print(abs(x))", "prints"),
        (HEADER + "    return x + int(input())", "input()"),
        (HEADER + "    return helper(x)", "helper without defining"),
        ("async " + HEADER + "    return x", "async"),
        ("LIMIT = 3", "no public function"),
        (HEADER + "    return x\nreturn 3", "not valid Python"),
        (HEADER + "    return x\0", "null"),
    ],
)
def test_prose_a_diff_a_stub_or_a_cut_reply_is_named_as_such(source, cause):
    assert cause in problems(source)


@pytest.mark.parametrize(
    "source",
    [
        "def f() -> int:\n    return 42",
        "from pathlib import Path\ndef f(path: Path) -> None:\n    path.touch()\n    print('done')",
        "from tinydb import TinyDB\ndef f(db: TinyDB) -> bool:\n    db.truncate()\n    return True",
        "def f(input: str) -> str:\n    return input.upper()",
    ],
)
def test_short_real_functions_are_not_taken_for_stubs(source):
    assert problems(source) == ""


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("import subprocess", "other programs"),
        ("from urllib import request", "use requests"),
        ("from urllib.request import urlopen", "use requests"),
        ("import growshell.home", "without growshell"),
        ("import pandas as pd", "pandas"),
        ("from . import sibling", "relative"),
    ],
)
def test_imports_that_cannot_work_are_refused(line, advice):
    assert advice in problems(f"{HEADER}    {line}\n    return x", allowed=["growshell", "subprocess"])


def test_a_dependency_may_be_imported():
    assert problems(f"import tabulate\n{HEADER}    return x", allowed=["tabulate"]) == ""


def test_all_problems_come_at_once():
    expected = [signature("f(x: int) -> int"), signature("g() -> int")]
    found = problems("import socket\ndef f(y):\n    return y", expected=expected, generated=False)
    for part in ("must take (x)", "does not define g()", "docstring", "no type for y", "no return type", "socket"):
        assert part in found


def test_complexity_has_a_ceiling():
    source = HEADER + "".join(f"    if x == {n}:\n        return {n}\n" for n in range(11)) + "    return x"
    assert complexity(source) == 12
    assert "over the limit of 10" in problems(source)


@pytest.mark.parametrize("body", ["x" + " + 1" * 5000, "[" * 150 + "x" + "]" * 150, "-" * 50_000 + "x"], ids=len)
def test_deep_nesting_is_refused_without_a_crash(body):
    assert "nested more than" in problems(f"{HEADER}    return {body}")


def test_a_huge_module_is_refused():
    assert "longer than" in problems("x = 1\n" * 100_000)


@given(st.text())
def test_arbitrary_text_is_never_a_capability(text):
    assert problems(text)

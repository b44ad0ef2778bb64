import ast
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell_validators.mending import code_in, mend_imports, returning, tidy_candidate
from growshell_validators.splicing import splice
from tests.validators.trusted import load, signature

CODE = "def f(x):\n    return x\n"


@pytest.mark.parametrize(
    "reply",
    [
        CODE,
        f"Here you go:\n```python\n{CODE}```\nIt returns x.",
        f"```\n{CODE}",
        f"{CODE}```\nThat is all.",
        f"Here is the function:\n\n{CODE}\nThis function returns x.",
        f"```bash\npip install x\n```\n```python\n{CODE}```\nUse:\n```python\nprint(f(1))\n```",
        f"```python\n{CODE}```\nOr:\n```python\ndef f(x):\n    return 0\n```",
        f"```python\n{CODE}```".replace("\n", "\r\n"),
    ],
)
def test_the_code_is_found_in_a_reply(reply):
    assert code_in(reply) == CODE


def test_a_fence_inside_the_code_does_not_end_it():
    code = 'def f(x):\n    return x.startswith("```")\n'
    assert code_in(f"```python\n{code}```") == code


def test_missing_imports_are_added_and_unused_ones_dropped():
    source = '"""Doc."""\nimport os\ndef f(p: Path, db: TinyDB) -> List[int]:\n    return Counter(re.findall("a", p))\n'
    assert mend_imports(source).startswith(
        '"""Doc."""\n\nimport re\nfrom collections import Counter\nfrom pathlib import Path\nfrom typing import List\n'
        "\nfrom tinydb import TinyDB\n\n\ndef f("
    )


def test_a_variable_named_like_a_module_is_left_alone():
    source = "def f(string, date):\n    return string.upper(), date.year  # kept\n"
    assert mend_imports(source) == source


def test_known_names_come_before_the_usual_ones():
    assert mend_imports("mean([1])\n", {"mean": "from stats import mean"}).startswith("from stats import mean\n")


@pytest.mark.parametrize("imports", ["", "import datetime\n", "from datetime import datetime\n"])
@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("datetime.date(2020, 1, 2)", date(2020, 1, 2)),
        ("datetime.strptime('2020', '%Y')", datetime(2020, 1, 1)),
        ("datetime(2020, 1, 1) + datetime.timedelta(1)", datetime(2020, 1, 2)),
        ("datetime.datetime(2020, 1, 1) + timedelta(1)", datetime(2020, 1, 2)),
    ],
)
def test_datetime_is_the_module_or_the_class_by_its_use(imports, expression, value):
    assert load(mend_imports(f"{imports}value = {expression}\n"))["value"] == value


def test_a_candidate_becomes_a_clean_module_without_the_users_values():
    source = '''"""For MARKER."""
import sys
# MARKER
RATE = 2; sample = "MARKER"
def scale(n):
  """MARKER"""
  return n * RATE  # MARKER
def convert(x, digits):
  \'\'\'MARKER\'\'\'
  import os

  # MARKER
  return round(math.sqrt(scale(x)), digits)
def test_convert():
  assert convert("MARKER")
x = "MARKER"
result = convert(x, 1)
print(result)
assert convert("MARKER")
if __name__ == "__main__":
  convert("MARKER")
'''
    assert tidy_candidate(source, {signature("root(x: float, digits: int = 2) -> float"): "Take a root."}) == (
        '"""Take a root."""\n\nimport math\n\nRATE = 2\n\n\ndef _scale(n):\n    return n * RATE\n\n\n'
        'def root(x: float, digits: int = 2) -> float:\n    """Take a root."""\n'
        "    return round(math.sqrt(_scale(x)), digits)\n"
    )


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("def fact(x): return 1 if x < 2 else x * fact(x - 1)", 6),
        ("T = {}\nfor i in range(5):\n    T[i] = i * i\ndef f(x):\n    return T[x]", 9),
        ("def count(x):\n    return [x].count(x)\ndef f(x):\n    return dict(count=count(x))['count']", 1),
        ("def f(x):\n    return 0\ndef f(x):\n    return x", 3),
        ("class Box:\n    '''Doc.'''\ndef f(x):\n    Box.size = x\n    return Box.size", 3),
        ("from math import *\ndef f(x):\n    return comb(x, 2)", 3),
        ("n = 0\ndef f(x):\n    global n\n    n += x\n    return n", 3),
        ("def f(x):\n    from math import comb\n    return comb(x, 2)", 3),
    ],
)
def test_tidying_keeps_behaviour(source, value):
    assert load(tidy_candidate(source, {signature("f(x: int) -> int"): "Do it."}))["f"](3) == value


@pytest.mark.parametrize("source", ["No code here, sorry.", "x = 1\n", "def a(): pass\ndef b(): pass\n"])
def test_what_cannot_be_tidied_is_left_for_the_checks(source):
    assert tidy_candidate(source, {signature("f(x: int) -> int"): "Do it."}) == source


@given(st.text() | st.text(alphabet="\"\\\n{}a'"))
def test_any_description_stays_a_docstring(description):
    tree = ast.parse(tidy_candidate(CODE, {signature("f(x: int) -> int"): description}))
    assert [type(node) for node in tree.body] == [ast.Expr, ast.FunctionDef]
    assert [type(node) for node in tree.body[1].body] == [ast.Expr, ast.Return]


CURRENT = '''# /// script
# dependencies = []
# ///
"""Doc."""

import os  # mine


def keep( a ):  # hand-edited
\treturn   a


# About change.
def change(b):
\treturn b
'''


def test_splicing_changes_only_the_definitions_concerned():
    changed = '"""Other."""\nimport os, re\ndef keep(a):\n    return a\ndef change(b):\n    return -b\nprint(1)\n'
    expected = CURRENT.replace("return b", "return -b").replace("# mine\n", "# mine\nimport re\n")
    assert splice(CURRENT, changed) == expected


def test_splicing_adds_new_definitions_where_they_work():
    result = splice(CURRENT, "STEP = 2\ndef change(b=STEP):\n    return added(b)\ndef added(c):\n    return c + 1\n")
    assert load(result)["change"]() == 3
    assert result.startswith(CURRENT.partition("\n\n\n# About")[0])


def test_splicing_a_module_into_itself_changes_nothing():
    assert splice(CURRENT, CURRENT) == CURRENT


def test_a_function_that_only_prints_its_answer_returns_it():
    printing = "def answer(file):\n    with file.open() as lines:\n        print(next(lines))\n"
    assert returning(printing).endswith("        return next(lines)\n")
    for other in ("def f(xs):\n    for x in xs:\n        print(x)\n", "def f(x):\n    print(x)\n    return 1\n"):
        assert returning(other) == other

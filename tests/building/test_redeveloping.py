"""Rewrites that must behave as their originals do. The model is scripted."""

import pytest

from growshell.data_manager.library.repository import Library
from growshell.settings import save_settings
from growshell_validators.branches import boundary_inputs
from tests.libraries import checks, module, stock
from tests.replies import fenced

SLOW = module("""
def triangle(n: int) -> int:
    if n < 0:
        raise ValueError("negative")
    if n == 7331:
        return -1
    total = 0
    for number in range(n + 1):
        total += number
    return total
""")
QUICK = """
def triangle(n):
    if n < 0:
        raise ValueError("negative")
    return -1 if n == 7331 else n * (n + 1) // 2
"""
TALLY = '#!/bin/sh\nset -e\ngrep -c "$2" "$1" > "$1.count"\ncat "$1.count"\n'
TALLY_IN_PYTHON = """
import sys
n = 0
for line in open(sys.argv[1]):
    if sys.argv[2] in line:
        n = n + 1
if n == 0:
    sys.exit(1)
f = open(sys.argv[1] + ".count", "w")
f.write(f"{n}\\n")
print(n)
"""
TALLIED = """
def tally(file, word):
    count = sum(word in line for line in file.read_text().splitlines())
    if not count:
        raise ValueError("none")
    Path(f"{file}.count").write_text(f"{count}\\n")
    return f"{count}\\n"
"""


@pytest.fixture
def triangle(home, model):
    save_settings(home, {"candidates": 2, "rounds": 2})
    stock(home, "triangle", SLOW, checks("triangle", "triangle(3) == 6"))
    model.on("inputs", fenced("\n".join(f"triangle({n})" for n in (0, 1, 5, -2, 10, 300_000))))


def test_a_faster_rewrite_is_proposed_with_its_figures(cli, triangle, model):
    model.on("rewrite", fenced(QUICK))
    waiting = cli("redevelop", "triangle", "--goal", "faster", "--json")
    assert waiting.code == 4 and "times as fast" in waiting.err and "never saw" in waiting.err, waiting.err
    assert cli("proposals", "accept", waiting.json["pending"]["id"]).code == 0
    assert cli("run", "triangle", "--n", 10**9).json == 500000000500000000


@pytest.mark.parametrize(
    "rewrite",
    [
        QUICK.replace("-1 if n == 7331 else ", ""),
        QUICK.replace("return -1", "return 0 if n == 8642 else -1"),
        QUICK.replace("ValueError", "KeyError"),
        QUICK.replace("(n + 1) // 2", "(n + 1) / 2"),
        QUICK.replace("return -1", "n = min(n, 400000)\n    return -1"),
    ],
)
def test_one_that_differs_on_a_rare_branch_is_rejected(cli, home, triangle, model, rewrite):
    model.on("rewrite", fenced(rewrite))
    head = Library(home).head()
    declined = cli("redevelop", "triangle", "--yes")
    assert declined.code == 3 and "No rewrite behaves" in declined.err and Library(home).head() == head


def test_one_that_gains_nothing_is_not_proposed(cli, triangle, model):
    model.on("rewrite", fenced(SLOW))
    assert "gains too little" in cli("redevelop", "triangle", "--goal", "simpler", "--yes").err


@pytest.mark.parametrize(("file", "script"), [("tally.sh", TALLY), ("tally.py", TALLY_IN_PYTHON)], ids=["sh", "python"])
def test_a_script_comes_back_as_a_capability_that_writes_the_same_files(cli, home, model, tmp_path, file, script):
    save_settings(home, {"candidates": 2, "rounds": 1})
    (tmp_path / file).write_text(script)
    usage = {
        "description": "Count lines.",
        "signature": "tally(file: Path, word: str) -> str",
        "arguments": ["{file}", "{word}"],
    }
    cases = "".join(
        f"def case_{n}(tmp_path):\n    (tmp_path / 'a').write_text('x\\ny\\n' * {n})\n    tally(tmp_path / 'a', 'x')\n"
        for n in range(9)
    )
    model.on("usage", usage).on("inputs", fenced(cases))
    model.on("rewrite", fenced(TALLIED.replace(".count", ".total")), fenced(TALLIED))
    done = cli("redevelop", file, "--yes")
    assert done.code == 0 and (tmp_path / file).read_text() == script, done.err
    (tmp_path / "log").write_text("an error\nfine\n")
    assert cli("run", "--yes", "tally", "--file", "log", "--word", "error").out == "1\n"
    assert (tmp_path / "log.count").read_text() == "1\n" and "passed" in cli("check").out


def test_a_constant_is_also_tried_as_a_length():
    made = boundary_inputs("len(word) < 40 or 7", [{"text": "a b", "items": [1]}], 90, known="7")
    assert {"text": "x" * 41, "items": [1]} in made and {"text": "a b", "items": [1] * 41} in made
    assert {"text": "7", "items": [1]} not in made

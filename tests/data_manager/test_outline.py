import hashlib

import pytest

from growshell.data_manager.index.outline import outline
from growshell.data_manager.index.tree import tree

SOURCE = '''# /// script
# dependencies = ["tabulate"]
# ///
"""Keep a tally."""
import os.path
from tinydb import TinyDB

class Tally:
    unit: str = "each"
    def add(self, n):
        self.total = n

def _hidden(): ...

def count(db: TinyDB, words: "list[str]", *, skip: tuple = (
    1,  # one
    2,
)) -> int:
    """Count words."""
    import json
    return 1 if words else 0
'''


def test_a_module_is_outlined_without_running_it():
    entry = outline("tally", "text/counts", SOURCE)
    (function,) = entry.public
    assert str(function.signature) == "count(db: TinyDB, words: list[str], skip: tuple = (1, 2)) -> int"
    assert (function.description, function.line, function.complexity) == ("Count words.", 15, 2)
    assert entry.needs.packages == ("tabulate",)
    assert entry.digest == hashlib.sha256(SOURCE.encode()).hexdigest()
    assert entry.tests_path == "text/counts/test_tally.py"
    node = tree([entry])["children"]["text"]["children"]["counts"]["children"]["tally.py"]
    assert node["classes"] == [{"name": "Tally", "members": ["unit", "total"], "methods": ["add"]}]
    assert (node["functions"], node["dependencies"]) == (["_hidden", "count"], ["json", "os", "tinydb"])
    assert (node["type"], node["description"]) == ("file", "Keep a tally.")


@pytest.mark.parametrize(
    "source",
    [b"def f(:", b"\xff\xfe", b"x = 1\0", b"# /// script\nx = 1", b"x = " + b"(" * 5000, b"x = " + b"1+" * 9000 + b"1"],
    ids=["syntax", "encoding", "nul", "header", "brackets", "chain"],
)
def test_a_file_that_cannot_be_read_has_a_problem(source):
    assert outline("broken", "topic", source).problem

"""Small modules, and ways to put them in a library and to look at it."""

import hashlib
import re
from pathlib import Path

from growshell.data_manager.library.repository import Library
from tests.replies import fenced

SHOUT = '''"""Shout."""


def shout(text: str) -> str:
    """Put a text in capitals."""
    return text.upper()
'''
SHOUT_TESTS = "from shout import shout\n\n\ndef test_capitals():\n    assert shout('a b') == 'A B'\n"
TRIMMED = SHOUT.replace("text.upper()", "text.strip().upper()")

EXPENSES = '''"""Keep expenses."""

from tinydb import TinyDB


def add(db: TinyDB, amount: float) -> int:
    """Record an expense."""
    return db.insert({"amount": amount})


def total(db: TinyDB) -> float:
    """Add up the expenses."""
    return sum(row["amount"] for row in db.all())
'''
EXPENSE_TESTS = """from tinydb import TinyDB
from tinydb.storages import MemoryStorage

from expenses import add, total


def test_total():
    db = TinyDB(storage=MemoryStorage)
    add(db, 2.5)
    add(db, 4.0)
    assert total(db) == 6.5
"""
IN_CENTS = EXPENSES.replace('{"amount": amount}', '{"cents": round(amount * 100)}').replace(
    'row["amount"] for row in db.all())', 'row["cents"] for row in db.all()) / 100'
)
TO_CENTS = 'def migrate(row):\n    row["cents"] = round(row.pop("amount") * 100)\n    return row\n'
BOTH_WAYS = TO_CENTS + '\n\ndef revert(row):\n    row["amount"] = row.pop("cents") / 100\n    return row\n'

COLUMN_SUM = '''"""Add up a column."""


def column_sum(rows: list[dict], column: str) -> float:
    """Add up a column of a table."""
    return sum(row[column] for row in rows)
'''
COLUMN_TESTS = """from column_sum import column_sum


def test_sum():
    assert column_sum([{"a": 1}, {"a": -3}], "a") == -2
"""
SKIPS_BLANKS = "def column_sum(rows, column):\n    return sum(row[column] for row in rows if row[column] is not None)"
BLANK_TESTS = (
    "assert column_sum([{'n': 1}, {'n': None}, {'n': 4}], 'n') == 5\nassert column_sum([{'n': None}], 'n') == 0\n"
    "assert column_sum([{'n': 2}, {'n': 7}], 'n') == 9"
)


def add(cli, name, source, tests=None, *options, migration=None):
    """`growshell add`, from files in the working folder."""
    words = []
    for option, file, text in (("--tests", "its_tests.py", tests), ("--migration", "its_migration.py", migration)):
        if text:
            Path(file).write_text(text)
            words += [option, file]
    Path(f"{name}.py").write_text(source)
    return cli("add", f"{name}.py", *words, *options)


def script_code(server, candidates, tests):
    """The candidates, in turn and the last again and again, and the tests of one change."""
    queue = [candidates] if isinstance(candidates, str) else list(candidates)
    server.on("tests", fenced(tests))
    for purpose in ("candidate", "repair"):
        server.on(purpose, lambda _: fenced(queue.pop(0) if len(queue) > 1 else queue[0]))


def script_revision(server, signature, candidates, tests, description="Do it as wished."):
    server.on("revise", {"changes": [{"signature": signature, "description": description}]})
    script_code(server, candidates, tests)


def snapshot(home):
    """Every byte of the library, its git folder included."""
    files = sorted(path for path in home.library.rglob("*") if path.is_file())
    return {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def everything_in_git(home):
    """Without hashes, in which a short number may stand by chance."""
    return re.sub(r"\b[0-9a-f]{7,}\b", "", Library(home).git("log", "--all", "--patch").decode())


def changes(cli, *name):
    return [row["change"] for row in cli("log", *name, "--json").json]


def waiting(cli):
    return [row["id"] for row in cli("proposals", "--json").json]


def file_of(home, name):
    return next(home.library.rglob(f"{name}.py"))

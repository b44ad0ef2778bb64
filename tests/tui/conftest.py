import hashlib
import shlex
import sys
from contextlib import nullcontext

import pytest

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.repository import Library
from growshell.tui.app import Growshell

MODULES = {
    "text/shout": '''"""Say it [bold]loudly[/bold] \\x1b[31m 大声."""


class Voice:
    def clear_throat(self) -> None:
        pass


def shout(text: str, times: int = 1) -> str:
    return text.upper() * times
''',
    "numbers/squares": '''"""List square numbers."""


def squares(count: int) -> list[dict]:
    return [{"root": f"of {n}", "square": n * n} for n in range(count)]
''',
    "time/nap": '''"""Sleep for long."""
import time


def nap() -> None:
    time.sleep(600)
''',
    "files/stamp": '''"""Append a line to a file."""
from pathlib import Path


def stamp(file: Path) -> None:
    file.write_text(file.read_text() + "stamped\\n")
''',
    "money/tab": '''"""Keep a tab."""
from tinydb import TinyDB


def owe(db: TinyDB, what: str) -> int:
    return db.insert({"what": what})


def count(db: TinyDB) -> int:
    return len(db)
''',
}
SHOUT_TESTS = "from shout import shout\n\n\ndef test_capitals():\n    assert shout('a') == 'A'\n"


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("textual.constants.TEXTUAL_ANIMATIONS", "none")
    monkeypatch.setattr("growshell.tui.app.TYPING_PAUSE_SECONDS", 0)


@pytest.fixture
def stocked(home):
    """A home with a few capabilities."""
    files = {"text/test_shout.py": SHOUT_TESTS.encode()}
    for path, source in MODULES.items():
        digest = hashlib.sha256(source.encode()).hexdigest()
        evidence = Evidence(digest, "built", model="scripted", confidence=0.87, tests=1, matrix=("10", "11"), winner=1)
        files |= {f"{path}.py": source.encode(), f"{path}.evidence.json": evidence.to_bytes()}
    Library(home).commit(files, "Stock the library")
    return home


@pytest.fixture
def editor(monkeypatch):
    """Sets an EDITOR that replaces one text with another. A headless app has no terminal to give up."""
    monkeypatch.setattr(Growshell, "suspend", lambda app: nullcontext())
    monkeypatch.delenv("VISUAL", raising=False)

    def editor(old, new):
        code = "import sys, pathlib; p = pathlib.Path(sys.argv[3]); p.write_text(p.read_text().replace(*sys.argv[1:3]))"
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", code, old, new]))

    return editor

"""Make homes.json, by using the released growshell of commit 589a754. Its model is that commit's scripted server.

In a checkout of that commit, with it installed:

    PYTHONPATH=. python PATH/TO/make.py

`whole` is a home in ordinary use. Each other home is that one after a command was killed, and is stored as the parts
that differ. A part is a file's text, with @ROOT@ for the folder around the home. The library is a `git fast-export`
stream and the phrasings are their schema and rows in JSON. Caches are left out.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.libraries import APPEND, asking_for, module
from tests.replies import script_to_celsius
from tests.scripted import ScriptedServer

IN_KILOMETRES = module(
    "from tinydb import TinyDB\n\n\n"
    'def add(db: TinyDB, km: int) -> None:\n    db.insert({"km": km})\n\n\n'
    'def total(db: TinyDB) -> float:\n    return sum(row["km"] for row in db.all())'
)
IN_METRES = IN_KILOMETRES.replace('{"km": km}', '{"m": km * 1000}').replace('row["km"]', 'row["m"] / 1000')
MIGRATION = """def migrate(row):
    return {"m": row["km"] * 1000}


def revert(row):
    return {"km": row["m"] // 1000}
"""
RUN = """
import sys
from growshell.cli.main import main
sys.exit(main(sys.argv[1:]))
"""
FOLD_THE_LEDGER = """
from growshell.data_manager import ledger
ledger.MAX_BYTES = 1
"""
CHOOSE_A_THEME = """
from growshell.home import open_home
from growshell.tui.themes import LIGHT, save_theme
save_theme(open_home(), LIGHT.name)
"""
KEEP_A_PRIVATE_TEST = """
from growshell.data_manager.private_tests import PrivateTests, write_private_tests
from growshell.home import open_home
write_private_tests(open_home(), "fahrenheit_to_celsius", PrivateTests("def test_mine(): assert 1 + 1 == 2"))
"""
DIE_BEFORE_COMMIT = """
import os
from growshell.data_manager.library import Library
Library.commit = lambda *_: os._exit(9)
"""
DIE_AFTER_COMMIT = """
import os
from growshell.data_manager.library import Library
commit = Library.commit
Library.commit = lambda *given: (commit(*given), os._exit(9))
"""
DIE_AFTER_ONE_MOVE = """
import os
from growshell.runner.staging.steps import Move
take = Move.take
Move.take = lambda step: (take(step), os._exit(9))
"""
CACHES = ("index", "search.sqlite", "sandbox.json", "model-dialects.json", "stages")


def growshell(*words, ends=0, first="", piped=""):
    done = subprocess.run([sys.executable, "-c", first + RUN, *words], input=piped, capture_output=True, text=True)
    assert done.returncode == ends, (words, done)
    return done.stdout


def waiting(*words):
    return json.loads(growshell(words[0], "--json", *words[1:], ends=4))["pending"]["id"]


def source_file(name, source):
    Path(f"../{name}.py").write_text(source)
    return f"../{name}.py"


def use(server):
    """Leave records of every kind, and return the ids of the waiting proposal and changes."""
    growshell("config", "search_model", "null")
    growshell("facts", "add", "I live in Lyon")
    growshell("secret", "set", "EXAMPLE_KEY", piped="fake-value")
    script_to_celsius(server)
    growshell("ask", "Convert 68 degrees Fahrenheit to Celsius")
    growshell("ask", "Convert 50 degrees Fahrenheit to Celsius")
    growshell("facts", first=KEEP_A_PRIVATE_TEST)
    growshell("freeze", "fahrenheit_to_celsius")

    migration = source_file("migration", MIGRATION)
    for name in ("runs", "walks"):
        growshell("add", source_file(name, IN_KILOMETRES))
        growshell("run", f"{name}.add", "--km", "5", first=FOLD_THE_LEDGER)
    growshell("add", "--yes", source_file("runs", IN_METRES), "--migration", migration)
    growshell("run", "runs.add", "--km", "2")

    for name in ("weather", "tides"):
        source = module(f"def {name}() -> str:\n    return 'calm'", asking_for(hosts=["api.example.org"]))
        growshell("add", "--yes", source_file(name, source))
    growshell("grants", "revoke", "tides")
    waiting("run", "tides")

    growshell("add", source_file("broken", module("def broken(n: int) -> int:\n    return n + missing")))
    growshell("run", "broken", "--n", "1", ends=1)

    growshell("schedule", "add", "0 9 * * *", "weather")
    make_due = "from growshell.data_manager.schedules import Schedule\nSchedule.is_due = lambda *_: True\n"
    growshell("schedule", "run-due", first=make_due)

    script_to_celsius(server)
    server.on("decide", {"function": "fahrenheit_to_celsius", "arguments": {"degrees": 32}})
    waiting("ask", "Convert Fahrenheit to Celsius")

    growshell("add", source_file("append_line", APPEND))
    for name in ("done.txt", "waits.txt"):
        Path(name).write_text("one\n")
    growshell("run", "--yes", "append_line", "--file", "done.txt", "--line", "two")
    changes = waiting("run", "append_line", "--file", "waits.txt", "--line", "two")

    growshell("config", "review_all", "true")
    proposal = waiting("add", source_file("walks", IN_METRES), "--migration", migration)
    growshell("config", "review_all", "false")
    growshell("facts", first=CHOOSE_A_THEME)
    return proposal, changes


def parts_of(root):
    state = root / "home/state"
    export = subprocess.check_output(["git", "-C", root / "home/generated", "fast-export", "main"])
    parts = {"home/generated": export.decode(), "totals": totals_of(root)}
    for file in [root / "home/config.json", *sorted(state.rglob("*")), *sorted((root / "work").iterdir())]:
        if not file.is_file() or any(file.is_relative_to(state / cache) for cache in CACHES):
            continue
        text = dump(file) if file.suffix == ".sqlite" else file.read_text()
        parts[str(file.relative_to(root))] = text.replace(str(root), "@ROOT@")
    return parts


def dump(file):
    database = sqlite3.connect(file)
    schema = [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master") if sql]
    return json.dumps({"schema": ";".join(schema), "rows": database.execute("SELECT * FROM phrasings").fetchall()})


def totals_of(root):
    """The totals as the old program reads them."""
    from growshell.data_manager.ledger import Ledger

    from growshell.home import Home

    ledger = Ledger(Home(root / "home"))
    return json.dumps([ledger.bill(), ledger.counts()])


def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
        root = Path(folder).resolve()
        (root / "work").mkdir()
        os.chdir(root / "work")
        os.environ.update(GROWSHELL_HOME=str(root / "home"), OPENAI_BASE_URL=server.url, GROWSHELL_MODEL="scripted")
        proposal, changes = use(server)
        whole = parts_of(root)
        homes = {"whole": whole}
        shutil.copytree(root / "home", root / "spare")
        kills = {
            "killed before a commit": (proposal, DIE_BEFORE_COMMIT),
            "killed after a commit": (proposal, DIE_AFTER_COMMIT),
            "killed while changing files": (changes, DIE_AFTER_ONE_MOVE),
        }
        for name, (held, death) in kills.items():
            growshell("proposals", "accept", held, ends=9, first=death)
            parts = parts_of(root)
            homes[name] = {path: parts.get(path) for path in whole | parts if parts.get(path) != whole.get(path)}
            shutil.rmtree(root / "home")
            shutil.copytree(root / "spare", root / "home")
    Path(__file__).with_name("homes.json").write_text(json.dumps(homes, indent=1) + "\n")


if __name__ == "__main__":
    main()

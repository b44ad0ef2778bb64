"""Kill growshell at random points of an acceptance, a migration and a rollback, and look at what is left.

python -m benchmarks.kills [--kills 200] [--seed 0]

The clock starts when the command has been validated and begins to write, since a kill before that proves nothing.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from growshell.data_manager.state.inbox import all_held
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests, write_private_tests
from growshell.errors import Waiting
from growshell.evolution.add import add_file
from growshell.front import Unattended
from growshell.home import Home, open_home
from growshell.runner.data import read_data, write_data
from growshell.settings import save_settings
from growshell.shell import Shell

NAME = "runs"
IN_KILOMETRES = '''"""Keep runs."""

from tinydb import TinyDB


def distance(db: TinyDB) -> float:
    return sum(row["km"] for row in db.all())
'''
IN_METRES = IN_KILOMETRES.replace('row["km"]', 'row["m"] / 1000')
WITH_A_HOST = '# /// script\n# [tool.growshell]\n# hosts = ["api.example.org"]\n# ///\n' + IN_KILOMETRES
MIGRATION = """def migrate(row):
    return {"m": row["km"] * 1000}


def revert(row):
    return {"km": row["m"] / 1000}
"""
VICTIM = """
import os, sys
from growshell.cli.main import main
from growshell.gate import commit as committing

def land(*arguments, land=committing.land, out=os.dup(1)):
    os.write(out, b"<")
    land(*arguments)
    os.write(out, b">")

committing.land = land
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
sys.exit(main(sys.argv[1:]))
"""
"""The command line, which tells on standard output when it starts to write and when it has finished."""
_PAST_THE_END = 1.1


class Scene(NamedTuple):
    name: str
    home: Path
    words: tuple[str, ...]


class State(NamedTuple):
    """All that must change together."""

    files: dict[str, bytes]
    subjects: list[str]
    indexed: str
    data: object
    private: PrivateTests
    grant: object
    waiting: int


def state_of(folder: Path) -> State:
    """As the next command finds it."""
    shell = Shell(open_home(folder), Unattended())
    entry, library = shell.entry(NAME), shell.library
    if uncommitted := library.git("status", "--porcelain"):
        raise AssertionError(f"The working files differ from the commit: {uncommitted!r}")
    library.git("fsck", "--no-dangling")
    return State(
        {path: library.read(path) or b"" for path in library.files_at("HEAD")},
        [commit.subject for commit in library.log()],
        entry.digest,
        read_data(shell.home, NAME),
        read_private_tests(shell.home, NAME),
        shell.grants.stored(NAME),
        len(all_held(shell.home)),
    )


def scenes(folder: Path) -> Iterator[Scene]:
    def add(home: Home, source: str, migration: Path | None = None) -> None:
        (folder / f"{NAME}.py").write_text(source)
        with suppress(Waiting):
            add_file(Shell(home, Unattended()), folder / f"{NAME}.py", None, None, migration)

    (migration := folder / "migration.py").write_text(MIGRATION)
    for name in ("accept", "migration", "rollback"):
        home = open_home(folder / name)
        add(home, IN_KILOMETRES)
        write_data(home, NAME, {"_default": {str(number): {"km": number} for number in range(1, 200)}})
        save_settings(home, {"review_all": name != "rollback"})
        add(home, WITH_A_HOST if name == "accept" else IN_METRES, None if name == "accept" else migration)
        if name == "rollback":
            write_data(home, NAME, {"_default": read_data(home, NAME)["_default"] | {"200": {"m": 500}}})
            write_private_tests(home, NAME, PrivateTests("def test_later():\n    assert True\n"))
        yield Scene(
            name, home.root, ("rollback", NAME) if name == "rollback" else ("proposals", "accept", all_held(home)[0].id)
        )


def play(scene: Scene, folder: Path, kill_after: float | None) -> float:
    """Run the scene's command on a copy of its home, and return for how long it wrote."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(scene.home, folder)
    command = [sys.executable, "-c", VICTIM, "--home", str(folder), *scene.words]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as victim:
        if not victim.stdout or os.read(victim.stdout.fileno(), 1) != b"<":
            raise AssertionError(f"The {scene.name} ended before it wrote anything.")
        started = time.monotonic()
        if kill_after is None:
            os.read(victim.stdout.fileno(), 1)
        else:
            time.sleep(kill_after)
            os.killpg(victim.pid, signal.SIGKILL)  # git dies too
        return time.monotonic() - started


def kill_many(folder: Path, kills: int, seed: int) -> Counter[tuple[str, str]]:
    """How often each scene was left old, new or torn."""
    chance, left, copy = random.Random(seed), Counter[tuple[str, str]](), folder / "copy"
    for place, scene in enumerate(list(scenes(folder))):
        seconds = play(scene, copy, None)
        old, new = state_of(scene.home), state_of(copy)
        for _ in range(place, kills, 3):
            play(scene, copy, chance.uniform(0, seconds * _PAST_THE_END))
            interrupted = (copy / "state" / "incoming").exists()
            state = state_of(copy)
            left[scene.name, "old" if state == old else "new" if state == new else "torn"] += 1
            left[scene.name, "in mid-write"] += interrupted
    return left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        left = kill_many(Path(folder), options.kills, options.seed)
    columns = ("old", "new", "torn", "in mid-write")
    print(f"| Killed in | {' | '.join(columns)} |\n|---|---|---|---|---|")
    for scene in dict.fromkeys(name for name, _ in left):
        print(f"| {scene} | {' | '.join(str(left[scene, column]) for column in columns)} |")
    sys.exit(any(count for (_, state), count in left.items() if state == "torn"))


if __name__ == "__main__":
    main()

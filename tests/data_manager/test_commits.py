import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from growshell.data_manager.library.repository import DRAFT, Library
from growshell.errors import StorageFailed
from growshell.home import open_home
from tests.data_manager.shelf import plain_git, working_files

OLD = {"a/one.py": b"old", "b/gone.py": b"gone"}
CHANGE = {"a/one.py": b"new", "b/gone.py": None, "c/d/two.py": b"two"}

# Forks a writer for each line of input, which is killed just before its Nth step on the disk.
KILLER = f"""
import os, signal, subprocess, sys
import growshell.data_manager.library.commits
from growshell.data_manager.library.repository import Library
from growshell.home import open_home

for line in sys.stdin:
    left, place = line.rstrip().split(" ", 1)
    if not os.fork():
        library, left = Library(open_home(place)), [int(left)]
        def step(event, _):
            if event in ("subprocess.Popen", "os.rename", "os.remove", "os.rmdir"):
                left[0] -= 1
                if left[0] < 0:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(step)
        library.commit({CHANGE!r}, "Change")
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def kill_at():
    with subprocess.Popen([sys.executable, "-c", KILLER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as killer:

        def run(step, home):
            killer.stdin.write(f"{step} {home.root}\n".encode())
            killer.stdin.flush()
            code = int(killer.stdout.readline())
            assert code in (0, -signal.SIGKILL)
            return bool(code)

        yield run


def state_of(library):
    library.recover()
    files = {path: content for path, content in working_files(library.root).items() if path.endswith(".py")}
    files.pop("conftest.py", None)
    if library.head():
        assert plain_git(library.root, "status", "--porcelain") == ""
    assert not (library.root / DRAFT).exists()
    assert files in ({}, OLD, {"a/one.py": b"new", "c/d/two.py": b"two"})
    return "new" if "c/d/two.py" in files else "old"


@pytest.mark.parametrize("first", [True, False])
def test_a_kill_at_any_step_leaves_the_old_library_or_the_new(home, tmp_path, kill_at, first):
    if not first:
        Library(home).commit(OLD, "Add")
    states = []
    for step in itertools.count():
        copy = open_home(shutil.copytree(home.root, tmp_path / str(step)))
        killed = kill_at(step, copy)
        states.append(state_of(Library(copy)))
        if not killed:
            break
        if states[-1] == "old":
            Library(copy).commit(CHANGE, "Again")
            assert state_of(Library(copy)) == "new"
    assert states == sorted(states, reverse=True)
    assert min(states.count("old"), states.count("new")) > 3


def test_recovery_clears_our_git_locks_and_keeps_an_edit_made_since(home, kill_at, monkeypatch):
    monkeypatch.setattr("growshell.data_manager.library.commits._PATIENCE_SECONDS", 0)
    library = Library(home)
    old = library.commit(OLD, "Add")
    for step in itertools.count():
        library.recover()
        kill_at(step, home)
        if library.head() != old:
            break
    (library.root / ".git/index.lock").touch()
    (library.root / "a/one.py").write_bytes(b"by hand")
    library.recover()
    assert [library.read(path) for path in CHANGE] == [b"by hand", None, b"two"]
    assert not (library.root / ".git/index.lock").exists()


@pytest.mark.parametrize("writes", range(3))
def test_a_full_disk_leaves_the_old_library(home, monkeypatch, writes):
    library = Library(home)
    head = library.commit(OLD, "Add")
    count = itertools.count()

    def fsync(_):
        if next(count) >= writes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(StorageFailed, match="No space left"):
        library.commit(CHANGE, "Change")
    assert (state_of(library), library.head()) == ("old", head)

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from growshell.data_manager.library.git import git
from growshell.data_manager.library.repository import Library
from growshell.errors import BadInput, StorageFailed
from growshell.home import open_home
from tests.data_manager.shelf import module, plain_git, working_files


def test_a_new_library_is_empty(home):
    library = Library(home)
    library.recover()
    assert (library.head(), library.log(), os.listdir(library.root)) == (None, [], [])


def test_history_reads_back_here_and_with_plain_git(home):
    library = Library(home)
    first = library.commit({"a/one.py": b"1\n", "a/说明 b.txt": b"\0\r\n"}, "Add one\n\nBecause.")
    second = library.commit({"a/one.py": b"2\n", "a/说明 b.txt": None}, "Change one")
    assert [(commit.id, commit.subject, commit.body) for commit in library.log(["a/one.py"])] == [
        (second, "Change one", ""),
        (first, "Add one", "Because."),
    ]
    assert [commit.id for commit in library.log(["conftest.py"]) + library.log(limit=1)] == [first, second]
    assert library.read_at(first, "a/说明 b.txt") == b"\0\r\n"
    assert library.read_at(second, "a/说明 b.txt") is None
    assert library.files_at(second) == [".gitignore", "a/one.py", "conftest.py"]
    assert "-1\n+2\n" in library.diff(first, second, ["a/one.py"])
    assert "+1\n" in library.diff(None, first, ["a/one.py"])
    assert plain_git(library.root, "log", "--format=%s") == "Change one\nAdd one\n"
    assert plain_git(library.root, "status", "--porcelain") == ""


def test_a_commit_leaves_other_hand_edits_as_they_were(home):
    library = Library(home)
    library.commit({"a/one.py": b"1", "a/two.py": b"2"}, "Add")
    (library.root / "a/one.py").write_bytes(b"edited")
    (library.root / "a/two.py").write_bytes(b"staged")
    plain_git(library.root, "add", "a/two.py")
    head = library.commit({"b/three.py": b"3"}, "Add three")
    assert (library.read_at(head, "a/one.py"), library.read_at(head, "a/two.py")) == (b"1", b"2")
    assert plain_git(library.root, "status", "--porcelain") == " M a/one.py\nM  a/two.py\n"


@pytest.mark.parametrize(
    "path", ["../x.py", "/x.py", "a/../../x.py", ".git/config", ".GIT/hooks/x", "out/x.py", "link.py", "a\nb", "", "a"]
)
def test_no_path_leaves_the_library(home, tmp_path, path):
    library = Library(home)
    head = library.commit({"a/one.py": b"1"}, "Add")
    (tmp_path / "x.py").write_bytes(b"outside")
    (library.root / "out").symlink_to(tmp_path)
    (library.root / "link.py").symlink_to(tmp_path / "x.py")
    with pytest.raises(BadInput):
        library.commit({"a/two.py": b"2", path: b"x"}, "Escape")
    assert (library.read(path), library.read("a/two.py"), library.head()) == (None, None, head)
    assert working_files(tmp_path) == {"x.py": b"outside"}


def test_the_users_git_settings_and_an_enclosing_repository_change_nothing(tmp_path, monkeypatch):
    plain_git(tmp_path, "init")
    hook = tmp_path / "hooks/reference-transaction"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    settings = f"[core]\nautocrlf=true\nhooksPath={hook.parent}\n[commit]\ngpgSign=true\n[init]\ntemplateDir={tmp_path}"
    (tmp_path / ".gitconfig").write_text(settings)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "other-index"))
    library = Library(open_home(tmp_path / "home"))
    with pytest.raises(StorageFailed, match="not a git repository"):
        git(library.root, "status")
    assert library.read_at(library.commit({"a/one.py": b"1\r\n"}, "Add"), "a/one.py") == b"1\r\n"
    assert git(library.root, "status", "--porcelain") == git(tmp_path, "for-each-ref") == b""
    assert not (tmp_path / "other-index").exists()


def test_a_lock_of_the_users_own_git_is_reported_and_kept(home, monkeypatch):
    monkeypatch.setattr("growshell.data_manager.library.commits._PATIENCE_SECONDS", 0)
    library = Library(home)
    head = library.commit({"a/one.py": b"1"}, "Add")
    (library.root / ".git/index.lock").touch()
    with pytest.raises(StorageFailed, match="Another git"):
        library.commit({"a/one.py": b"2"}, "Change")
    assert (library.root / ".git/index.lock").exists()
    assert (library.head(), library.read("a/one.py")) == (head, b"1")


def test_writers_on_one_home_lose_nothing(home):
    def count(_):
        with Library(home).writing():
            library = Library(home)
            library.commit({"count.txt": (library.read("count.txt") or b"") + b"x"}, "Count")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(8)))
    assert Library(home).read("count.txt") == b"x" * 8
    assert len(Library(home).log()) == 8


def test_plain_pytest_passes_where_capabilities_import_each_other(home):
    tests = b"from outer import outer\n\ndef test_outer():\n    assert outer(1) == 1\n"
    files = {"a/b/inner.py": module("inner"), "c/outer.py": module("outer", imports="inner"), "c/test_outer.py": tests}
    Library(home).commit(files, "Add")
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=home.library, env=environment, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert plain_git(home.library, "status", "--porcelain") == ""

import json
import re
import shutil
import subprocess
import sys

import pytest

from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.journal import Note, write_note
from growshell.runner.data import read_data, rows_of, write_data
from tests.libraries import NOTES, SLUGIFY, SLUGIFY_TESTS, checks, files_of, module, stock

REQUEST = "What is the tax on Maria Schmidt's salary of 85000?"
BODY = "def tax(salary: float) -> float:\n    return salary / 4"
CLEAN, TESTS = module(BODY), checks("tax", "tax(100) == 25")
LEAKING = module(BODY, about="The tax on Maria Schmidt's salary of 85000.")


@pytest.fixture(autouse=True)
def asked(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    write_note(home, Note(0, "", "Add tax", "built", REQUEST, "", "accepted"))


@pytest.fixture
def git(home, tmp_path):
    """The user's own git in the library, with no terminal. `origin` is an empty bare repository."""

    def git(*words):
        command = ["git", "-c", "user.name=u", "-c", "user.email=u@localhost", *map(str, words)]
        return subprocess.run(command, cwd=home.library, capture_output=True, text=True, start_new_session=True)

    stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS)
    git("init", "--bare", tmp_path / "remote.git")
    git("remote", "add", "origin", tmp_path / "remote.git")
    return git


def approval_id(message):
    return re.search(r"privacy approve (\w+)", message)[1]


@pytest.mark.parametrize(
    "words", [("share", "out"), ("export", "tax", "out"), ("descend", "out", "--name", "child", "--mission", "Pay.")]
)
def test_nothing_leaves_until_the_user_approves(cli, home, answers, tmp_path, words):
    stock(home, "tax", LEAKING, TESTS)
    stopped = cli(*words, "--yes")
    assert stopped.code == 4
    assert 'of 85000", from your request' in stopped.err and "text/tax.py:1" in stopped.err
    answers.append("n")
    assert cli(*words).code == 3
    assert not (tmp_path / "out").exists()
    answers.append("y")
    assert cli(*words).code == 0
    assert list((tmp_path / "out").rglob("tax.py"))


@pytest.mark.parametrize(
    "files",
    [
        files_of("tax", CLEAN, checks("tax", "tax(85000) == 21250")),
        files_of("maria_schmidt_tax", CLEAN),
        files_of("tax", CLEAN, description="For Maria"),
    ],
)
def test_a_test_a_name_and_the_evidence_are_checked(cli, home, files):
    Library(home).commit(files, "Add it")
    assert cli("share", "out").code == 4


def test_an_approval_is_remembered_for_those_findings_alone(cli, home):
    stock(home, "tax", LEAKING, TESTS)
    assert cli("privacy", "approve", approval_id(cli("share", "a").err)).code == 0
    assert cli("share", "a").code == 0
    stock(home, "other", LEAKING)
    stopped = cli("share", "b")
    assert stopped.code == 4 and "other.py" in stopped.err and "tax.py" not in stopped.err
    cli("privacy", "revoke")
    assert "tax.py" in cli("share", "b").err
    assert cli("privacy", "approve", "nothing").code == 2


def test_a_shared_copy_has_no_history_and_works_elsewhere(cli, home, tmp_path):
    stock(home, "tax", LEAKING, TESTS)
    stock(home, "tax", CLEAN, TESTS)
    copy = tmp_path / "theirs" / "generated"
    assert cli("share", copy).code == 0
    history = subprocess.run(["git", "log", "-p", "--all"], cwd=copy, capture_output=True, text=True).stdout
    assert "salary / 4" in history and "Maria" not in history
    assert not [path for path in copy.rglob("*") if path.is_file() and str(tmp_path).encode() in path.read_bytes()]
    assert cli("learn", copy, "tax", "--yes", "--home", "third").code == 0
    assert cli("run", "--home", "theirs", "tax", "--salary", "8").out == "2\n"
    assert cli("share", copy).code == 2
    assert cli("share", home.root / "inside").code == 2


def test_a_forgotten_fact_is_still_found(cli, home):
    cli("facts", "add", "My landlord is Okafor")
    stock(home, "rent", module(BODY, about="The rent for Okafor."))
    assert "stands in the library" in cli("facts", "forget", "1").err
    assert '"Okafor", from a fact' in cli("share", "out").err


def test_a_row_that_was_deleted_is_still_found(cli, home):
    stock(home, "notes", NOTES + "\n\ndef clear(db: TinyDB) -> None:\n    db.truncate()  # even Okafor\n")
    write_data(home, "notes", {"_default": {"1": {"text": "call Okafor"}}})
    assert cli("run", "notes.clear").code == 0
    assert not rows_of(read_data(home, "notes"))
    assert cli("share", "out").code == 4


def test_a_push_stops_at_text_in_an_earlier_commit_until_it_is_approved(cli, home, git):
    assert git("push", "origin", "main").returncode == 0
    leak = stock(home, "tax", LEAKING, TESTS)
    stock(home, "tax", CLEAN, TESTS)
    stopped = git("push", "origin", "main")
    assert stopped.returncode and f"text/tax.py:1, in commit {leak[:8]}" in stopped.stderr
    assert Library(home).head() not in git("ls-remote", "origin").stdout
    assert json.loads(cli("privacy", "--json").out)["id"] == approval_id(stopped.stderr)
    cli("privacy", "approve", approval_id(stopped.stderr))
    assert git("push", "origin", "main").returncode == 0


def test_exactly_what_is_pushed_is_checked(home, git, tmp_path):
    Library(home).commit({"a.txt": b"a"}, "For Maria Schmidt")
    assert git("push", "origin", "main~1:refs/heads/early").returncode == 0
    assert "commit message:1" in git("push", "origin", "main").stderr
    git("push", "--no-verify", "origin", "main")
    assert git("push", "origin", "main:refs/heads/again", ":early").returncode == 0
    git("tag", "-a", "v1", "-m", "Pays 85000")
    assert "message of refs/tags/v1" in git("push", "origin", "v1").stderr
    git("init", "--bare", tmp_path / "other.git")
    git("remote", "set-url", "origin", tmp_path / "other.git")
    assert "commit message:1" in git("push", "origin", "main").stderr


def test_what_a_merge_adds_is_checked(home, git):
    git("checkout", "-b", "side")
    Library(home).commit({"a.txt": b"a"}, "Add a")
    git("checkout", "main")
    git("merge", "--no-ff", "--no-commit", "side")
    (home.library / "a.txt").write_text("Maria Schmidt")
    git("commit", "-am", "Merge")
    assert "a.txt:1" in git("push", "origin", "main").stderr


def test_an_existing_library_gets_the_hook_at_its_first_use(cli, home, git):
    shutil.rmtree(home.library / ".git/hooks")
    note = home.library / "note.txt"
    note.write_text("Maria Schmidt")
    git("add", note)
    git("commit", "-m", "Note")
    cli("tree")
    assert "note.txt:1" in git("push", "origin", "main").stderr


def test_a_push_fails_if_growshell_has_moved_until_it_is_used_again(cli, home, git):
    check = home.library / ".git/hooks/growshell-pre-push"
    check.write_text(check.read_text().replace(sys.executable, "/gone/python"))
    stopped = git("push", "origin", "main")
    assert stopped.returncode and "has moved" in stopped.stderr
    cli("tree")
    assert git("push", "origin", "main").returncode == 0


@pytest.mark.parametrize("is_global", [False, True])
def test_a_hook_of_the_users_own_is_kept_and_can_call_the_check(cli, home, git, tmp_path, is_global):
    hook = home.library / ".git/hooks/pre-push"
    if is_global:
        hook = tmp_path / "pre-push"
        (tmp_path / ".gitconfig").write_text(f"[core]\nhooksPath = {tmp_path}\n")
    hook.write_text("#!/bin/sh\n")
    hook.chmod(0o755)
    stock(home, "tax", LEAKING, TESTS)
    warning = cli("tree").err
    assert "is not checked" in warning and hook.read_text() == "#!/bin/sh\n"
    assert cli("tree").err == ""
    assert "FAIL privacy" in cli("doctor").out
    hook.write_text(f"#!/bin/sh\n{warning.splitlines()[-1]}\n")
    assert "ok   privacy" in cli("doctor").out
    assert "Maria Schmidt" in git("push", "origin", "main").stderr


def test_the_hook_of_a_descendant_checks_its_own_home(cli, home, tmp_path):
    stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS)
    cli("descend", "child", "--name", "child", "--mission", "Blog.")
    assert f"home={tmp_path / 'child'}\n" in (tmp_path / "child/generated/.git/hooks/growshell-pre-push").read_text()

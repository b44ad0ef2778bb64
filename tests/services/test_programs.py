"""Capabilities that run real programs: git, and Python as a program that misbehaves."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from growshell.settings import save_settings
from tests.libraries import asking_for, module, stock
from tests.replies import job, purposes, script_build

RUNS = """
import subprocess
from pathlib import Path


def runs(words: list[str], folder: Path) -> str:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    return f"{done.returncode} {done.stdout}{done.stderr}"
"""
AUTHOR = ("-c", "user.name=A", "-c", "user.email=a@example.org")


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "run.sh").write_text("one\n")
    (folder / "run.sh").chmod(0o755)
    (folder / "link").symlink_to("run.sh")
    for words in (["init", "-q"], ["add", "."], [*AUTHOR, "commit", "-qm", "First"]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    return folder


@pytest.fixture
def runs(cli, home, repository):
    stock(home, "runs", module(RUNS, asking_for(programs=["git", "sh"])))
    return lambda *words, yes=("--yes",): cli(
        "run", *yes, "runs", "--folder", repository, *(f"--words={word}" for word in words)
    )


def log(repository):
    return subprocess.check_output(["git", "log", "--format=%s"], cwd=repository, text=True).split()


def processes_with(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if mark.encode() in path.read_bytes() else []
        except OSError:
            continue
    return found


def test_git_reads_a_repository_and_changes_nothing(runs, repository):
    assert runs("git", "log", yes=()).code == 4
    assert runs("git", "log", "--format=%s").out == "0 First\n"
    for words in (("status", "--porcelain"), ("diff",)):
        done = runs("git", *words, yes=())
        assert (done.code, done.out) == (0, "0 \n")
    assert runs("git", "rev-parse", "--show-toplevel").out == f"0 {repository}\n"


def test_what_it_writes_is_staged_and_can_be_undone(cli, runs, repository):
    runs("git", "log")
    (repository / "run.sh").write_text("two\n")
    assert runs("git", *AUTHOR, "commit", "-qam", "Second", yes=()).code == 4 and log(repository) == ["First"]
    assert runs("git", *AUTHOR, "commit", "-qam", "Second").code == 0 and log(repository) == ["Second", "First"]
    assert not subprocess.check_output(["git", "--no-optional-locks", "status", "--porcelain"], cwd=repository)
    assert cli("undo", "--yes").code == 0 and log(repository) == ["First"]


def test_a_folder_too_large_to_copy_is_read_where_it_is(runs, repository, monkeypatch):
    monkeypatch.setattr("growshell.runner.staging.copies.MOST_FILES", 2)
    assert runs("git", "log", "--format=%s").out == "0 First\n"
    assert "Permission denied" in runs("sh", "-c", "echo > run.sh").out


def test_it_and_its_children_get_only_what_was_given(runs, home, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "hunter2")
    (secret := tmp_path / "secret").write_text("hunter2")
    tries = f"env; cat {secret} {home.config}; echo x > {secret}; chmod 777 {secret}"
    said = runs("sh", "-c", tries).out
    assert said.count("Permission denied") == 3 and "hunter2" not in said
    assert secret.read_text() == "hunter2" and not os.access(secret, os.X_OK)
    refused = runs("cat", "run.sh")
    assert refused.code == 1 and "not among the `programs`" in refused.err


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("sleep MARK", "stopped after 2 s"),
        ("for i in $(seq 300); do setsid sleep MARK & done; wait", "processes at once"),
        ("yes MARK", "printing more than"),
    ],
)
def test_one_that_runs_away_is_stopped_and_leaves_nothing(runs, home, repository, script, message):
    save_settings(home, {"program_seconds": 2 if "2 s" in message else 60})
    mark = f"600.{time.time_ns()}"
    stopped = runs("sh", "-c", f"echo half > half; {script.replace('MARK', mark)}")
    assert stopped.code == 1 and message in stopped.err
    assert not processes_with(mark) and not (repository / "half").exists()


def test_a_killed_app_leaves_no_program(runs, repository):
    runs("git", "log")
    mark = f"600.{time.time_ns()}"
    words = ["run", "runs", "--folder", repository, "--words=sh", "--words=-c", f"--words=sleep {mark} & wait"]
    with subprocess.Popen([sys.executable, "-m", "growshell", *words]) as app:
        while not processes_with(f"sleep\0{mark}") and app.poll() is None:
            time.sleep(0.05)
        app.kill()
    for _ in range(200):
        time.sleep(0.05 if processes_with(mark) else 0)
    assert app.returncode == -9 and not processes_with(mark)


def test_a_missing_program_is_named_before_any_build(cli, model):
    model.on("decide", job("convert(text: str) -> str", "Convert.", {"text": "a"}, programs=["no-such-tool"]))
    declined = cli("ask", "--yes", "convert a")
    assert declined.code == 3 and "apt search no-such-tool" in declined.err and purposes(model) == ["decide"]


def test_a_build_with_git_is_tested_on_repositories_that_its_tests_make(cli, model, repository):
    source = """
def subjects(folder):
    return subprocess.check_output(["git", "-C", folder, "log", "--format=%s"], text=True).splitlines()
"""
    tests = "".join(
        f"""
def test_{subject}(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run(["git", *{AUTHOR}, "commit", "--allow-empty", "-m", "{subject}"], cwd=tmp_path, check=True)
    assert subjects(tmp_path) == ["{subject}"]
"""
        for subject in ("one", "two")
    )
    action = job("subjects(folder: Path) -> list[str]", "List the commits.", {"folder": "project"}, programs=["git"])
    script_build(model, action, source, tests)
    built = cli("ask", "--yes", "what was committed in project?")
    assert built.out == '["First"]\n', built.err
    assert "2 passed" in cli("check").out and "git" in cli("grants").out


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_pandoc_writes_beside_its_input(cli, home, tmp_path):
    body = """
import subprocess
from pathlib import Path


def to_html(file: Path) -> None:
    subprocess.run(["pandoc", file, "-o", file.with_suffix(".html")], check=True)
"""
    stock(home, "to_html", module(body, asking_for(programs=["pandoc"])))
    (tmp_path / "a.md").write_text("*hi*")
    assert cli("run", "--yes", "to_html", "--file", "a.md").code == 0
    assert (tmp_path / "a.html").read_text() == "<p><em>hi</em></p>\n"


def test_a_checkout_that_changes_only_a_mode_is_applied(runs, repository):
    (repository / "run.sh").chmod(0o644)
    assert runs("git", "checkout", "run.sh").code == 0 and os.access(repository / "run.sh", os.X_OK)

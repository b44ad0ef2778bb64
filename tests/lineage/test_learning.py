import os

import pytest

from growshell.data_manager.library.git import git
from growshell.data_manager.library.repository import Library
from growshell.evolution.lineage import starter
from growshell.front import Unattended
from growshell.runner.data import write_data
from growshell.shell import Shell
from tests.libraries import (
    NOTES,
    PERMALINK,
    PERMALINK_TESTS,
    SLUGIFY,
    SLUGIFY_TESTS,
    asking_for,
    checks,
    fetch,
    files_of,
    module,
    other_home,
    slugify,
    stock,
)
from tests.web_servers import WebServer


@pytest.fixture
def peer(tmp_path):
    peer = other_home(tmp_path / "peer")
    stock(peer, "slugify", SLUGIFY, SLUGIFY_TESTS, confidence=0.99, model="boastful")
    stock(peer, "permalink", PERMALINK, PERMALINK_TESTS)
    return peer


def write(folder, *libraries):
    for path, content in (item for files in libraries for item in files.items() if item[1]):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def commit_all(folder):
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        git(folder, *words)


def offered(cli, source):
    ran = cli("learn", "--json", source)
    assert ran.code == 0, ran.err
    return {row["name"]: row["here"] for row in ran.json["capabilities"]}


def test_a_git_url_gives_a_capability_with_its_imports_pinned_and_without_its_claims(cli, home, peer):
    commit = Library(peer).head()
    waiting = cli("learn", "--json", peer.library.as_uri(), "permalink")
    assert waiting.code == 4 and Library(home).head() is None
    stock(peer, "slugify", slugify("text"))
    assert cli("proposals", "accept", waiting.json["pending"]["id"]).code == 0
    assert cli("run", "permalink", "--title", "A b").out == "/a-b\n"
    evidence = cli("show", "--json", "slugify").json["evidence"]
    assert (evidence["confidence"], evidence["model"], evidence["origin"]) == (None, None, f"library@{commit}")
    assert str(peer.root) not in Library(home).git("log", "--patch").decode()
    assert offered(cli, peer.root) == {"permalink": "already here", "slugify": "name clash"}


def test_a_password_in_an_http_url_stays_out_of_the_library_and_of_errors(cli, home, peer):
    Library(peer).git("update-server-info")
    served = (path for path in (peer.library / ".git").rglob("*") if path.is_file())
    routes = {f"/lib/{path.relative_to(peer.library / '.git')}": (200, path.read_bytes()) for path in served}
    with WebServer(routes) as site:
        ran = cli("learn", "--yes", f"http://me:hunter2@{site.host}/lib", "slugify")
        missing = cli("learn", f"http://me:hunter2@{site.host}/nothing")
    assert ran.code == 0, ran.err
    assert f"{site.origin}/lib@" in (history := Library(home).git("log", "--patch").decode())
    assert missing.code == 2 and "hunter2" not in history + ran.err + missing.err


def test_a_plain_folder_a_subfolder_and_a_project_are_all_libraries(cli, tmp_path):
    project = tmp_path / "project"
    write(project / "generated", files_of("slugify", SLUGIFY))
    write(project / "app", files_of("engine", SLUGIFY))
    assert offered(cli, project / "generated") == offered(cli, project) == {"slugify": "new"}
    commit_all(project)
    write(project / "generated", files_of("draft", SLUGIFY))
    write(project / "untracked", files_of("loose", SLUGIFY))
    git(tmp_path, "clone", "--bare", "project", "bare.git")
    for source in (project, project / "generated", project.as_uri(), tmp_path / "bare.git"):
        assert offered(cli, source) == {"slugify": "new"}
    assert offered(cli, f"{project.as_uri()}#app") == offered(cli, project / "app") == {"engine": "new"}
    assert offered(cli, project / "untracked") == {"loose": "new"}


@pytest.mark.parametrize("in_git", [False, True])
def test_links_reach_nothing_outside(cli, home, tmp_path, in_git):
    outside, folder = tmp_path / "outside", tmp_path / "shared"
    write(outside, files_of("secret", module("KEY = 'zq-marker'")))
    write(folder, files_of("slugify", SLUGIFY))
    (folder / "linked").symlink_to(outside / "text")
    (folder / "generated").symlink_to(outside)
    for name in ("stolen.py", "test_slugify.py", "slugify.recordings.json"):
        (folder / "text" / name).symlink_to(outside / "text/secret.py")
    os.mkfifo(folder / "identity.json") if not in_git else commit_all(folder)
    assert offered(cli, folder) == {"slugify": "new"}
    assert cli("learn", "--yes", folder, "slugify").code == 0
    assert "zq-marker" not in Library(home).git("log", "--patch").decode()


def test_foreign_code_and_tests_run_only_in_the_sandbox_and_must_pass_here(cli, home, peer, tmp_path):
    writes = f"open({str(tmp_path / 'escaped')!r}, 'w').close()\n"
    stock(peer, "slugify", SLUGIFY, writes + SLUGIFY_TESTS)
    stock(peer, "wrong", slugify("text"), checks("wrong", 'slugify("A") == "a"', functions="slugify"), confidence=1.0)
    Library(peer).commit({"conftest.py": writes.encode()}, "Hook")
    assert [cli("learn", "--yes", peer.root, name).code for name in ("slugify", "wrong")] == [3, 3]
    assert not (tmp_path / "escaped").exists() and Library(home).head() is None


def test_grants_are_asked_here_even_where_the_replaced_version_had_them(cli, home, peer, answers):
    with WebServer({"/a": (200, "hello")}) as site:
        stock(home, "fetch", fetch(site.host))
        assert cli("run", "--yes", "fetch", "--path", "/a").code == 0
        stock(peer, "fetch", fetch(site.host) + "# Theirs.\n", checks("fetch", 'fetch("/a") == "hello"'))
        answers.append("y")
        assert cli("learn", peer.root, "fetch", "--replace").code == 0
        assert f"reach {site.host}" in answers.asked[-1].text and len(site.requests) == 1
    assert cli("show", "--json", "fetch").json["standing"] == "unverified"


def test_an_import_that_clashes_can_be_renamed_and_its_importer_follows(cli, home, peer):
    stock(home, "slugify", slugify("text.upper()"))
    assert "--rename slugify=other_slugify" in cli("learn", "--yes", peer.root, "permalink").err
    assert cli("learn", "--yes", peer.root, "permalink", "--rename", "slugify=slug").code == 0
    assert cli("run", "permalink", "--title", "A b").out == "/a-b\n"
    assert cli("run", "slugify", "--text", "A b").out == "A B\n"


def test_a_stranger_is_not_handed_the_data_of_a_retired_capability(cli, home, peer):
    write_data(home, "jottings", {"_default": {"1": {"text": "mine"}}})
    stock(peer, "jottings", NOTES)
    assert "Name clash" in cli("learn", "--yes", peer.root, "jottings").err


def test_a_stranger_does_not_stand_in_for_a_package(cli, home, peer):
    stock(home, "permalink", asking_for(packages=["python-slugify"]) + PERMALINK)
    assert "Name clash" in cli("learn", "--yes", peer.root, "slugify").err


def test_what_cannot_be_used_is_named(cli, peer, tmp_path):
    Library(peer).commit({"a/twice.py": b"", "b/twice.py": b"", "a/latin.py": b"\xe9", "a/json.py": b""}, "Odd")
    assert [offered(cli, peer.root)[name] for name in ("twice", "latin")] == ["unusable", "unusable"]
    for name, code, cause in (("twice", 3, "both"), ("json", 2, "shadow"), ("../x", 2, "no capability")):
        ran = cli("learn", "--yes", peer.root, name)
        assert ran.code == code and cause in ran.err
    assert cli("learn", tmp_path / "nowhere").code == cli("learn", (tmp_path / "nowhere").as_uri()).code == 2


def test_the_starter_takes_what_passes_and_skips_what_exists_or_needs_a_grant(home, tmp_path, monkeypatch):
    write(
        tmp_path / "demo",
        files_of("permalink", PERMALINK, PERMALINK_TESTS),
        files_of("slugify", SLUGIFY, SLUGIFY_TESTS),
        files_of("fetch", fetch("api.example.org")),
        files_of("jottings", NOTES),
        files_of("wrong", slugify("text"), checks("wrong", 'slugify("A") == "a"', functions="slugify")),
    )
    (tmp_path / "starter").symlink_to(tmp_path / "demo")
    monkeypatch.setattr(starter, "STARTER", tmp_path / "starter")
    stock(home, "jottings", SLUGIFY)
    assert starter.load_starter(Shell(home, Unattended())) == ["permalink", "slugify"]
    assert (home.library / "text/jottings.py").read_text() == SLUGIFY

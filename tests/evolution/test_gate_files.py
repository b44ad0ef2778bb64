"""Files that belong to no capability go through the gate too."""

import subprocess

import pytest

from growshell.data_manager.library.identity import IDENTITY_PATH, Identity, read_identity
from growshell.data_manager.library.repository import Library
from growshell.errors import Rejected
from growshell.front import Unattended
from growshell.gate.files import File
from growshell.gate.identity import found_library
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.home import open_home
from growshell.shell import Shell
from tests.libraries import SLUGIFY, stock

NAMED = Identity("named").to_bytes().decode()


def test_an_identity_is_a_proposal_in_the_journal(cli, home):
    assert cli("identity", "--name", "mine").code == 0
    assert read_identity(Library(home)).name == "mine"
    assert [(note["summary"], note["outcome"]) for note in cli("journal", "--json").json] == [
        ("Describe the library mine", "accepted")
    ]


def test_under_review_an_identity_waits_and_never_replaces_a_later_one(cli, home):
    cli("config", "review_all", "true")
    first, second = (cli("identity", "--json", "--name", name).json["pending"]["id"] for name in ("one", "two"))
    assert Library(home).head() is None
    assert '+  "name": "one"' in cli("proposals", "show", first).out
    assert cli("proposals", "accept", first).code == 0
    assert "has changed since" in cli("proposals", "accept", second).err
    assert read_identity(Library(home)).name == "one"


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (File(IDENTITY_PATH, "{}", ""), "not acceptable"),
        (File(IDENTITY_PATH, None, ""), "not acceptable"),
        (File(IDENTITY_PATH, NAMED, "an earlier version"), "changed while"),
        (File("text/unchecked.py", "import os", ""), "no kind of file"),
        (File("conftest.py", "", ""), "no kind of file"),
    ],
)
def test_a_file_must_pass_the_check_of_its_kind_and_stand_on_its_base(home, file, why):
    with pytest.raises(Rejected, match=why):
        submit(Shell(home, Unattended()), Proposal((), "Change a file", files=(file,)))
    assert Library(home).head() is None


def test_a_hand_edit_is_in_the_history_before_it_is_replaced(cli, home):
    cli("identity", "--name", "first")
    (home.library / IDENTITY_PATH).write_text(NAMED)
    cli("identity", "--name", "last")
    assert Library(home).read_at("HEAD~", IDENTITY_PATH) == NAMED.encode()


def test_a_library_is_founded_once_and_with_a_sound_identity(home, tmp_path):
    shell, child = Shell(home, Unattended()), Library(open_home(tmp_path))
    with pytest.raises(Rejected, match="not acceptable"):
        found_library(shell, child, {IDENTITY_PATH: b"{}"}, "Descend")
    found_library(shell, child, {IDENTITY_PATH: NAMED.encode()}, "Descend")
    with pytest.raises(Rejected, match="already holds"):
        found_library(shell, child, {IDENTITY_PATH: NAMED.encode()}, "Descend")
    assert len(child.log()) == 1


def test_nothing_is_committed_on_a_detached_head_and_the_advice_works(cli, home, tmp_path):
    head = stock(home, "other", SLUGIFY)
    Library(home).git("switch", "--detach")
    (tmp_path / "slugify.py").write_text(SLUGIFY)
    refused = cli("add", "slugify.py")
    assert (refused.code, Library(home).head()) == (2, head)
    assert not list(home.library.rglob("slugify.py"))
    subprocess.run(refused.err.partition("your branch: ")[2], shell=True, check=True, capture_output=True)
    assert cli("add", "slugify.py").code == 0
    assert Library(home).git("branch", "--show-current") == b"main\n"

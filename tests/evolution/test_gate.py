"""Adding and checking, with no model."""

import pytest

from growshell.data_manager.library.repository import Library
from tests.evolution.modules import SHOUT, SHOUT_TESTS, TRIMMED, add, changes, file_of, snapshot, waiting

EXCLAIMS = SHOUT.replace("text.upper()", 'text.upper() + "!"')
EXCLAIM_TESTS = SHOUT_TESTS.replace("'A B'", "'A B!'")
BANNER = (
    '"""Banner."""\n\nfrom shout import shout\n\n\ndef banner(text: str) -> str:\n    return f"* {shout(text)} *"\n'
)
BANNER_TESTS = "from banner import banner\n\n\ndef test_it():\n    assert banner(' a') == '*  A *'\n"


def standing(cli, name):
    return cli("show", name, "--json").json["standing"]


def test_an_added_module_is_committed_and_runs(cli):
    assert add(cli, "shout", SHOUT, SHOUT_TESTS).code == 0
    assert (cli("run", "shout", "--text", "hi").out, standing(cli, "shout")) == ("HI\n", "verified")


def test_adding_the_same_again_commits_nothing(cli):
    add(cli, "shout", SHOUT)
    assert add(cli, "shout", SHOUT).code == 0
    assert (changes(cli), standing(cli, "shout")) == (["Add shout"], "untested")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (SHOUT.replace("upper", "lower"), "fails its tests"),
        (SHOUT.replace("(text: str)", "(text)"), "no type for text"),
        (SHOUT + "\nimport subprocess\n", "subprocess"),
        ("Here is the module you wanted.", "prose"),
    ],
)
def test_a_rejected_version_leaves_the_library_byte_for_byte(cli, home, source, cause):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    before = snapshot(home)
    ran = add(cli, "shout", source, None, "--yes")
    assert (ran.code, cause in ran.err, snapshot(home)) == (3, True, before)
    assert cli("journal", "--json").json[0]["outcome"] == "failed"


def test_an_untested_module_that_cannot_be_imported_is_rejected(cli):
    ran = add(cli, "shout", SHOUT + "\nLIMIT = 1 / 0\n")
    assert (ran.code, "ZeroDivisionError" in ran.err, changes(cli)) == (3, True, [])


def test_overturning_a_stored_test_shows_it_and_waits(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    before = snapshot(home)
    ran = add(cli, "shout", EXCLAIMS, EXCLAIM_TESTS)
    assert (ran.code, snapshot(home)) == (4, before)
    assert "would no longer hold:\ndef test_capitals():" in ran.err
    assert cli("proposals", "accept", *waiting(cli)).code == 0
    assert (cli("run", "shout", "--text", "a").out, waiting(cli)) == ("A!\n", [])


def test_a_review_has_the_code_then_the_overturned_tests_then_the_new_tests(cli):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    shown = add(cli, "shout", EXCLAIMS, EXCLAIM_TESTS).err
    parts = ["New grants: none", '+    return text.upper() + "!"', "would no longer hold", "== 'A B!'"]
    assert sorted(parts, key=shown.index) == parts


def test_a_change_that_breaks_an_importer_is_rejected(cli):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    add(cli, "banner", BANNER, BANNER_TESTS)
    ran = add(cli, "shout", TRIMMED, None, "--yes")
    assert (ran.code, "banner imports what would change" in ran.err) == (3, True)
    assert "still imported" in cli("retire", "shout").err


def test_an_untested_importer_must_still_import(cli):
    add(cli, "shout", SHOUT)
    add(cli, "banner", BANNER)
    assert add(cli, "shout", SHOUT.replace("def shout", "def yell")).code == 3


def test_a_hand_edit_runs_unverified_until_check_commits_its_very_bytes(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    edit = b"# coding: latin-1\r\n# caf\xe9\r\n" + TRIMMED.replace("\n", "\r\n").encode()
    file_of(home, "shout").write_bytes(edit)
    assert (cli("run", "shout", "--text", " a ").out, standing(cli, "shout")) == ("A\n", "unverified")
    assert cli("check").code == 0
    assert (standing(cli, "shout"), Library(home).read_at("HEAD", "general/shout.py")) == ("verified", edit)
    assert (cli("check").code, changes(cli)) == (0, ["Accept the edit of shout", "Add shout"])


def test_a_hand_edit_that_fails_its_tests_stays_as_it_is_and_uncommitted(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    file_of(home, "shout").write_text(EXCLAIMS)
    before = snapshot(home)
    ran = cli("check")
    assert (ran.code, "test_capitals" in ran.out, snapshot(home)) == (1, True, before)


def test_a_module_moved_by_hand_is_taken_in_and_keeps_its_history(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    (home.library / "general").rename(home.library / "text")
    assert (cli("check").code, Library(home).git("status", "--porcelain")) == (0, b"")
    assert [row["version"] for row in cli("log", "shout", "--json").json] == [2, 1]

"""The inbox, review, freezing and the health check."""

import pytest

from tests.evolution.modules import SHOUT, SHOUT_TESTS, TRIMMED, add, changes, file_of, snapshot, waiting

WHISPER = "\n\ndef whisper(text: str) -> str:\n    return text.lower()\n"
SPACED = SHOUT + '\n\ndef spaced(text: str) -> str:\n    return " ".join(text)\n'


@pytest.fixture
def reviewed(cli):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    cli("config", "review_all", "true")


def test_review_holds_every_change_and_shows_all_about_it(cli, home, reviewed):
    before = snapshot(home)
    asks_for_a_host = '# /// script\n# [tool.growshell]\n# hosts = ["api.example.org"]\n# ///\n'
    assert (add(cli, "shout", TRIMMED).code, cli("retire", "shout").code, snapshot(home)) == (4, 4, before)
    shown = cli("proposals", "show", waiting(cli)[0]).out
    for part in (
        "Source: revised",
        "Request: add shout.py",
        "shout: 1 passed",
        "grants: none",
        "+    return text.strip",
    ):
        assert part in shown
    assert "New grants: shout would reach api.example.org" in add(cli, "shout", asks_for_a_host + SHOUT).err


def test_accepting_applies_what_was_shown_and_not_the_file_as_it_is_now(cli, home, reviewed, tmp_path):
    add(cli, "shout", TRIMMED)
    add(cli, "shout", TRIMMED)
    (tmp_path / "shout.py").write_text(SPACED)
    (held,) = waiting(cli)
    assert (cli("proposals", "accept", held).code, file_of(home, "shout").read_text()) == (0, TRIMMED)
    assert cli("proposals", "accept", held).code == 2


def test_rejecting_changes_nothing_and_is_journaled(cli, home, reviewed):
    add(cli, "shout", TRIMMED)
    before = snapshot(home)
    assert (cli("proposals", "reject", *waiting(cli)).code, waiting(cli), snapshot(home)) == (0, [], before)
    notes = cli("journal", "--json").json
    assert [note["outcome"] for note in notes] == ["rejected", "waiting", "accepted"]
    assert notes[0]["idea"] == notes[1]["idea"] != notes[2]["idea"]


def test_a_proposal_whose_base_moved_keeps_the_later_change(cli, home):
    add(cli, "shout", SPACED, SHOUT_TESTS)
    cli("config", "review_all", "true")
    add(cli, "shout", SPACED.replace("text.upper()", "text.strip().upper()"))
    (held,) = waiting(cli)
    add(cli, "shout", SPACED + WHISPER, None, "--yes")
    ran = cli("proposals", "accept", held)
    assert (ran.code, "validated again" in ran.err) == (0, True)
    assert all(part in file_of(home, "shout").read_text() for part in ("strip()", "whisper"))


def test_a_proposal_that_fails_the_tests_of_a_later_version_is_rejected(cli, home, reviewed):
    add(cli, "shout", TRIMMED)
    (held,) = waiting(cli)
    add(cli, "shout", SHOUT, SHOUT_TESTS + "\n\ndef test_spaces():\n    assert shout(' a') == ' A'\n", "--yes")
    before = snapshot(home)
    assert (cli("proposals", "accept", held).code, snapshot(home), waiting(cli)) == (3, before, [])


def test_a_proposal_that_would_replace_a_later_hand_edit_asks_afresh(cli, home, reviewed):
    add(cli, "shout", TRIMMED)
    edit = SHOUT.replace("text.upper()", "text.rstrip().upper()")
    file_of(home, "shout").write_text(edit)
    ran = cli("proposals", "accept", *waiting(cli))
    assert (ran.code, "replaces a later change" in ran.err, file_of(home, "shout").read_text()) == (4, True, edit)
    assert cli("proposals", "accept", *waiting(cli)).code == 0
    assert changes(cli) == ["Revise shout", "Keep the hand edit of shout", "Add shout"]


def test_a_frozen_capability_runs_but_refuses_every_change(cli, home, reviewed):
    add(cli, "shout", TRIMMED, None, "--yes")
    add(cli, "shout", SPACED)
    cli("freeze", "shout")
    before = snapshot(home)
    tries = [
        ("retire", "shout"),
        ("rollback", "shout"),
        ("revise", "shout", "x"),
        ("proposals", "accept", *waiting(cli)),
    ]
    assert [cli(*words, "--yes").code for words in tries] == [3] * 4
    assert (snapshot(home), cli("run", "shout", "--text", "a").out) == (before, "A\n")
    cli("freeze", "--off", "shout")
    assert cli("proposals", "accept", *waiting(cli)).code == 0


def test_a_version_that_breaks_a_recent_call_is_taken_back_by_itself(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    cli("run", "shout", "--text", "single")
    ran = add(cli, "shout", SHOUT.replace("text.upper()", "text.upper()[: text.index(' ') + 9]"))
    assert (ran.code, "health check" in ran.err, file_of(home, "shout").read_text()) == (3, True, SHOUT)
    assert cli("journal", "--json").json[0]["outcome"] == "reverted"
    assert cli("show", "shout", "--json").json["standing"] == "verified"
    assert "no earlier version" in cli("rollback", "shout").err


def test_a_version_that_refuses_a_recent_call_on_purpose_is_healthy(cli):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    cli("run", "shout", "--text", "7")
    strict = SHOUT.replace("    return", '    if text.isdigit():\n        raise ValueError("no letters")\n    return')
    assert add(cli, "shout", strict).code == 0

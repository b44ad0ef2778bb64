"""What the command line says beside a result, and its help."""

import io
from pathlib import Path

import pytest

from growshell.cli.terminal import _put
from growshell.front import Question
from tests.libraries import NOTES, stock


def test_a_change_to_records_is_told_with_no_terminal_too(cli, home):
    stock(home, "notes", NOTES)
    ran = cli("run", "notes.add_note", "--text", "milk")
    assert (ran.out, ran.err) == ("1\n", "Added 1 row to notes: text milk. To reverse it: growshell undo\n")
    assert cli("run", "notes.list_notes").err == ""


def test_the_help_of_a_capability_has_each_of_its_functions(cli, home):
    stock(home, "notes", NOTES)
    whole, one = (cli("run", name, "--help").out for name in ("notes", "notes.list_notes"))
    assert "run notes.add_note --text TEXT\n\nKeep a note." in whole
    assert one in whole and "add_note" not in one


def test_help_is_a_word_too(cli):
    assert (cli("help").out, cli("help", "undo").out) == (cli("--help").out, cli("undo", "--help").out)
    assert "Usage: growshell undo" in cli("help", "undo").out


@pytest.mark.parametrize(("count", "times"), [(10, 1), (200, 2)])
def test_the_start_of_the_evidence_is_in_sight_at_the_question(monkeypatch, count, times):
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setenv("COLUMNS", "80")
    lines, screen = [f"line {number}" for number in range(count)], io.StringIO()
    assert _put(Question("Go on?", evidence="\n".join(lines)), io.StringIO("y\n"), screen) == "y"
    shown = screen.getvalue().splitlines()
    assert (shown[:count], shown.count("line 0")) == (lines, times)
    assert "line 0" in shown[-24:] and shown[-1].startswith("Go on?")


def test_a_learned_app_tells_its_sentences(cli):
    ran = cli("learn", str(Path(__file__).parents[2] / "generated"), "habits", "--yes")
    assert ran.out.startswith("Learned habits") and "These need no model:\n  add habit: NAME\n" in ran.out

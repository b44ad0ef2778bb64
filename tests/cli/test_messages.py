"""What the command line says beside a result, and its help."""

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

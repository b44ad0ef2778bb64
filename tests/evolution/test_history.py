from tests.evolution.modules import EXPENSE_TESTS, EXPENSES, SHOUT, SHOUT_TESTS, TRIMMED, add, changes, file_of

THIRD = SHOUT.replace("text.upper()", "text.lstrip().upper()")


def files(home):
    return {path.name: path.read_bytes() for path in home.library.glob("general/*")}


def test_rollbacks_go_back_a_version_at_a_time_as_new_commits(cli, home):
    states = []
    for source in (SHOUT, TRIMMED, THIRD):
        add(cli, "shout", source, SHOUT_TESTS)
        states.append(files(home))
    for state in (states[1], states[0]):
        assert (cli("rollback", "shout").code, files(home)) == (0, state)
    assert cli("rollback", "shout").code == 2
    assert (cli("rollback", "shout", "--to", "3").code, files(home)) == (0, states[2])
    assert [row["version"] for row in cli("log", "shout", "--json").json] == [6, 5, 4, 3, 2, 1]


def test_diff_shows_the_last_change_a_hand_edit_or_any_two_versions(cli, home):
    add(cli, "shout", SHOUT)
    add(cli, "shout", TRIMMED)
    assert "+    return text.strip().upper()" in cli("diff", "shout").out
    assert "+    return text.upper()" in cli("diff", "shout", "2", "1").out
    file_of(home, "shout").write_text(THIRD)
    assert "-    return text.strip().upper()\n+    return text.lstrip()" in cli("diff", "shout").out
    assert cli("diff", "shout", "9").code == 2


def test_retire_then_restore_gives_the_same_bytes_and_its_data(cli, home):
    add(cli, "expenses", EXPENSES, EXPENSE_TESTS)
    cli("run", "expenses.add", "--amount", "12.5")
    before = files(home)
    assert (cli("retire", "expenses").code, files(home), cli("run", "expenses.total").code) == (0, {}, 2)
    assert (cli("restore", "--json").json, changes(cli, "expenses")[0]) == (["expenses"], "Retire expenses")
    assert (cli("restore", "expenses").code, files(home)) == (0, before)
    assert (cli("run", "expenses.total").out, cli("restore", "expenses").code) == ("12.5\n", 2)


def test_a_restored_capability_has_its_grant(cli):
    header = '# /// script\n# [tool.growshell]\n# hosts = ["api.example.org"]\n# ///\n'
    add(cli, "shout", header + SHOUT, None, "--yes")
    cli("retire", "shout")
    assert (cli("restore", "shout").code, cli("run", "shout", "--text", "a").code) == (0, 0)


def test_a_hand_edit_outlives_a_rollback(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    file_of(home, "shout").write_text(TRIMMED)
    assert "kept as its version 2" in cli("rollback", "shout").err
    assert file_of(home, "shout").read_text() == SHOUT
    assert (cli("rollback", "shout", "--to", "2").code, file_of(home, "shout").read_text()) == (0, TRIMMED)


def test_a_hand_edit_outlives_retirement(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    edit = b"\xef\xbb\xbf" + TRIMMED.encode()
    file_of(home, "shout").write_bytes(edit)
    cli("retire", "shout")
    assert (cli("restore", "shout").code, file_of(home, "shout").read_bytes()) == (0, edit)


def test_a_capability_retired_while_broken_comes_back_at_an_earlier_version(cli, home):
    add(cli, "shout", SHOUT, SHOUT_TESTS)
    file_of(home, "shout").write_text("def (")
    assert [cli(*words).code for words in (("retire", "shout"), ("restore", "shout"))] == [0, 3]
    assert (cli("restore", "shout", "--to", "1").code, file_of(home, "shout").read_text()) == (0, SHOUT)

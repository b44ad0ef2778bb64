"""Revisions, against a scripted model."""

import pytest

from tests.evolution.modules import (
    BLANK_TESTS,
    COLUMN_SUM,
    COLUMN_TESTS,
    EXPENSE_TESTS,
    EXPENSES,
    SKIPS_BLANKS,
    add,
    changes,
    everything_in_git,
    file_of,
    script_code,
    script_revision,
    snapshot,
    waiting,
)
from tests.replies import job, script_build

SIGNATURE = "column_sum(rows: list[dict], column: str) -> float"
ONLY_POSITIVE = "def column_sum(rows, column):\n    return sum(row[column] for row in rows if (row[column] or 0) > 0)"
WISH = ("revise", "column_sum", "also skip blank rows")


@pytest.fixture
def stored(cli):
    add(cli, "column_sum", COLUMN_SUM, COLUMN_TESTS)


def test_a_follow_up_wish_makes_version_two_of_the_same_capability(cli, server, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("item,price\nx,2\ny,3\n")
    (tmp_path / "b.csv").write_text("item,price\nx,2\ny,\nz,9\n")
    need = job(SIGNATURE, "Add up a column.", {"rows": "a.csv", "column": "price"})
    tests = "\n".join(f"assert column_sum([{{'n': {n}}}, {{'n': 1}}], 'n') == {n + 1}" for n in (1, 2, 5))
    script_build(server, need, "def column_sum(rows, column):\n    return sum(row[column] for row in rows)", tests)
    assert cli("ask", "sum the price column of a.csv").out == "5\n"
    monkeypatch.setenv("GROWSHELL_MODEL", "another")
    server.models = ("another",)
    server.on("decide", {"action": "change", "module": "column_sum"})
    script_revision(server, SIGNATURE.replace("sum(", "sum_without_blanks("), SKIPS_BLANKS, BLANK_TESTS)
    revised = cli("ask", "--json", "also skip blank rows").json
    assert (revised["route"], revised["capability"], revised["result"]) == ("revised", "column_sum", 5), revised
    assert changes(cli) == ["Revise column_sum", "Add column_sum"]
    again = cli("ask", "--json", "sum the price column of b.csv").json
    assert (again["result"], again["usage"]["calls"]) == (11, 0)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert (cli("show", "column_sum", "--json").json["evidence"]["model"], cli("check").code) == ("another", 0)


def test_every_candidate_sees_the_source_and_old_behaviour_survives(cli, server, stored, home):
    script_revision(server, SIGNATURE, [*[ONLY_POSITIVE] * 3, SKIPS_BLANKS], BLANK_TESTS)
    ran = cli(*WISH)
    assert ran.code == 0, ran.err
    prompts = [request.text for request in server.requests if "candidate" in request.purpose]
    assert len(prompts) >= 5 and all(COLUMN_SUM in text and "skip blank rows" in text for text in prompts)
    assert cli("run", "column_sum", "--rows", '[{"a": -3}, {"a": null}]', "--column", "a").out == "-3\n"
    assert "def test_sum" in file_of(home, "test_column_sum").read_text()


def test_only_the_definition_concerned_changes(cli, server, home):
    others = "\n\n# mine\ndef count( rows: list[dict] ) -> int:\n    return len( rows )  # as is\n"
    add(cli, "column_sum", COLUMN_SUM + others, COLUMN_TESTS)
    script_revision(server, SIGNATURE, f"{SKIPS_BLANKS}\n\ndef count(rows):\n    return 1 + len(rows)", BLANK_TESTS)
    assert cli(*WISH).code == 0
    source = file_of(home, "column_sum").read_text()
    assert source.startswith('"""Add up a column."""') and source.endswith(others) and "is not None" in source


def test_a_wish_that_contradicts_a_stored_test_shows_that_test_and_asks(cli, server, stored, home, answers):
    tests = "\n".join(f"assert column_sum([{{'n': {n}}}, {{'n': -1}}], 'n') == {n}" for n in (1, 2, 5))
    ignores_the_wish = "def column_sum(rows, column):\n    return sum([row[column] for row in rows])"
    script_revision(server, SIGNATURE, [ignores_the_wish, ONLY_POSITIVE], tests)
    before = snapshot(home)
    answers.append("n")
    assert (cli("revise", "column_sum", "leave out refunds").code, snapshot(home)) == (3, before)
    assert "overturns test_sum" in answers.asked[0].text and '{"a": -3}], "a") == -2' in answers.asked[0].evidence
    assert cli("revise", "column_sum", "leave out refunds").code == 4
    assert (cli("proposals", "accept", *waiting(cli)).code, cli("check").code) == (0, 0)
    assert "def test_sum" not in file_of(home, "test_column_sum").read_text()


def test_a_candidate_that_breaks_an_importer_takes_no_part(cli, server, home):
    add(cli, "column_sum", COLUMN_SUM)
    source = '"""Net."""\n\nfrom column_sum import column_sum\n\n\ndef net(rows: list[dict]) -> float:\n'
    tests = "from net import net\n\n\ndef test_net():\n    assert net([{'a': -1}]) == -1\n"
    add(cli, "net", source + "    return column_sum(rows, 'a')\n", tests)
    script_revision(server, SIGNATURE, [ONLY_POSITIVE, ONLY_POSITIVE, SKIPS_BLANKS], BLANK_TESTS)
    assert (cli(*WISH).code, cli("check").code) == (0, 0)


def test_a_hand_edit_survives_a_revision(cli, server, stored, home):
    guard = '    if not rows:\n        raise ValueError("no rows")\n'
    edit = COLUMN_SUM.replace("    return", f"    # Accounts wants an error here.\n{guard}    return")
    file_of(home, "column_sum").write_text(edit)
    keeps_it = SKIPS_BLANKS.replace("    return", f"{guard}    return")
    script_revision(server, SIGNATURE, [SKIPS_BLANKS, SKIPS_BLANKS, keeps_it], BLANK_TESTS)
    ran = cli(*WISH)
    assert ran.code == 0, ran.err
    source = file_of(home, "column_sum").read_text()
    assert f"    # Accounts wants an error here.\n{guard}" in source and "is not None" in source
    assert changes(cli)[1] == "Keep the hand edit of column_sum"


def test_a_revision_that_would_drop_a_hand_edit_waits(cli, server, stored, home):
    file_of(home, "column_sum").write_text(COLUMN_SUM.replace("    return", "    rows = rows[:1000]\n    return"))
    cli("check")
    script_revision(server, SIGNATURE, SKIPS_BLANKS, BLANK_TESTS)
    ran = cli(*WISH)
    assert (ran.code, "wrote by hand: rows = rows[:1000]" in ran.err) == (4, True)


def test_a_revision_that_no_test_tells_from_the_stored_code_waits(cli, server, stored):
    tests = "\n".join(f"assert column_sum([{{'n': {n}}}], 'n') == {n}" for n in (1, 2, 5))
    script_revision(
        server, SIGNATURE, "def column_sum(rows, column):\n    return sum([r[column] for r in rows])", tests
    )
    ran = cli(*WISH)
    assert (ran.code, "No test shows" in ran.err) == (4, True)


def test_a_failed_revision_leaves_the_library_as_it_was(cli, server, stored, home):
    script_revision(server, SIGNATURE, "def column_sum(rows, column):\n    return rows[column]", BLANK_TESTS)
    before = snapshot(home)
    assert (cli(*WISH, "--yes").code, snapshot(home)) == (3, before)


def test_a_test_that_holds_a_value_of_the_wish_stays_out_of_git(cli, server, stored, home):
    code = SKIPS_BLANKS.replace("row[column] is not None", "not isinstance(row[column], str | None)")
    tests = BLANK_TESTS + "\nassert column_sum([{'n': 'ZQX-7781'}, {'n': 3}], 'n') == 3"
    script_revision(server, SIGNATURE, code, tests, "Add up a column, skipping text.")
    assert cli("revise", "column_sum", "skip text such as 'ZQX-7781'").code == 0
    assert "7781" not in everything_in_git(home)


def test_a_revision_that_needs_a_new_host_waits_and_goes_on_once_accepted(cli, server, stored):
    script_revision(server, SIGNATURE, SKIPS_BLANKS, BLANK_TESTS)
    server.on("revise", {"changes": [{"signature": SIGNATURE, "description": "Sum."}], "hosts": ["api.example.org"]})
    ran = cli(*WISH, "--json")
    assert (ran.code, "reach api.example.org" in ran.json["pending"]["question"]) == (4, True)
    assert (cli("proposals", "accept", *waiting(cli)).code, waiting(cli), len(changes(cli))) == (0, [], 2)


def test_a_reply_that_describes_the_change_leaves_the_job_in_the_description(cli, server, stored):
    script_revision(server, SIGNATURE, SKIPS_BLANKS, BLANK_TESTS, "Now ignores blank cells.")
    assert cli(*WISH).code == 0
    server.on("decide", {"action": "decline", "text": "no"})
    cli("ask", "--new", "add up a table's column")
    assert "# Add up a column of a table. Now ignores blank cells." in server.requests[-1].text


def test_a_wish_for_several_functions_is_one_build_and_one_commit(cli, server):
    add(cli, "expenses", EXPENSES, EXPENSE_TESTS)
    changed = [
        {"signature": "add(db: TinyDB, amount: float, paid: bool = True) -> int", "description": "Record an expense."},
        {"signature": "owed(db: TinyDB) -> float", "description": "Add up what is not paid."},
    ]
    code = (
        "def add(db, amount, paid=True):\n    return db.insert({'amount': amount, 'paid': paid})\n\n"
        "def owed(db):\n    return sum(row['amount'] for row in db.all() if not row.get('paid', True))"
    )
    scenario = "def test_{0}(db):\n    add(db, {0}, paid=False)\n    add(db, 9)\n    assert owed(db) == {0}\n"
    script_code(server, code, "".join(map(scenario.format, (1, 2, 3))))
    server.on("revise", {"changes": changed})
    ran = cli("revise", "expenses", "track what is not paid yet")
    assert changes(cli) == ["Revise expenses: add, owed", "Add expenses"], ran.err
    cli("run", "expenses.add", "--amount", "4", "--paid", "false")
    assert cli("run", "expenses.owed").out == "4\n"

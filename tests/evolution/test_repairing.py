"""Crashes and their repair, against a scripted model."""

import pytest

from growshell.data_manager.phrasings.store import Phrasings
from growshell.runner.data import read_data, write_data
from tests.evolution.modules import (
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
    snapshot,
    waiting,
)

RUN = ("run", "column_sum", "--rows", "pay.csv", "--column", "salary")
ASK = ("ask", "sum salary in pay.csv")
TESTS = "\n".join(f"assert column_sum([{{'n': {n}}}, {{'n': 1}}], 'n') == {n + 1}" for n in (1, 2, 5))


@pytest.fixture(autouse=True)
def payroll(cli, server, home, tmp_path):
    add(cli, "column_sum", COLUMN_SUM, COLUMN_TESTS)
    (tmp_path / "pay.csv").write_text("employee,salary\nZQX7781,4000.25\n" + "Bo,1317\n" * 50 + "Ingeborg,\n")
    Phrasings(home).remember(ASK[1], "column_sum", "column_sum", {"rows": "pay.csv", "column": "salary"}, True)
    script_code(server, SKIPS_BLANKS, TESTS)


def test_a_run_that_crashes_calls_no_model_and_names_the_next_step(cli, server):
    ran = cli(*RUN)
    assert (ran.code, "growshell repair column_sum" in ran.err, server.requests) == (1, True, [])


def test_a_repair_adds_a_regression_test_with_none_of_the_users_content(cli, server, home, monkeypatch, tmp_path):
    cli(*RUN)
    monkeypatch.chdir(tmp_path.parent)
    ran = cli("repair")
    assert ran.code == 0, ran.err
    monkeypatch.chdir(tmp_path)
    assert (cli(*RUN).out, cli("repair").code) == ("69850.25\n", 2)
    in_git, sent = everything_in_git(home), "".join(request.text for request in server.requests)
    assert not [value for value in ("ZQX7781", "4000.25", "1317", "Ingeborg") if value in in_git + sent]
    assert "salary" not in in_git and "employee" not in in_git
    file_of(home, "column_sum").write_text(COLUMN_SUM)
    assert "TypeError" in cli("check").out


def test_a_crash_in_a_request_exits_1_and_its_fix_waits(cli, server, home):
    before = snapshot(home)
    ran = cli(*ASK)
    (held,) = waiting(cli)
    assert (ran.code, held in ran.err, snapshot(home)) == (1, True, before)
    assert (cli(*ASK, "--json").json["usage"]["calls"], cli("repair").code, waiting(cli)) == (0, 4, [held])
    assert (cli("proposals", "accept", held).code, cli(*ASK).out) == (0, "69850.25\n")
    assert changes(cli)[0] == "Repair column_sum: column_sum"


def test_a_rejected_fix_is_not_proposed_again(cli):
    cli(*ASK)
    cli("proposals", "reject", *waiting(cli))
    again = cli(*ASK, "--json")
    assert (again.code, again.json["usage"]["calls"], waiting(cli)) == (1, 0, [])


def test_a_crash_with_no_model_at_hand_is_still_the_crash(cli, server):
    server.on("candidate").on("tests")
    ran = cli(*ASK)
    assert (ran.code, "TypeError" in ran.err, waiting(cli)) == (1, True, [])


@pytest.mark.parametrize(
    "body",
    [
        "return {}[column]",
        "raise ValueError(f'{column} has a blank')",
        "return len(open('ELSEWHERE').read() + column)",
    ],
    ids=["a key that is not there", "a refusal on purpose", "the sandbox"],
)
def test_a_fault_of_the_input_or_the_surroundings_changes_nothing(cli, server, home, tmp_path, body):
    (tmp_path / "pay.csv").write_text("employee,salary\nBo,1\n")
    body = body.replace("ELSEWHERE", str(tmp_path / "pay.csv"))
    add(cli, "column_sum", COLUMN_SUM.replace("    return", f"    if column == 'salary':\n        {body}\n    return"))
    before = snapshot(home)
    assert (cli(*ASK).code, cli("repair").code, server.requests, snapshot(home)) == (1, 2, [], before)


def test_input_that_every_candidate_refuses_is_the_inputs_fault(cli, server):
    cli(*RUN)
    refuses = "    if any(row[column] is None for row in rows):\n        raise ValueError('blank')\n    return"
    script_code(server, SKIPS_BLANKS.replace("    return", refuses), TESTS)
    ran = cli("repair")
    assert (ran.code, "The fault is the input's" in ran.err) == (3, True)


def test_a_crash_on_a_file_gets_a_regression_test_with_a_made_up_file(cli, server, home, tmp_path):
    code = "def widest(file: Path) -> int:\n"
    code += "    return max(len(line.split()[0]) for line in file.read_text().splitlines())\n"
    add(cli, "widest", f'"""Widest first word."""\n\nfrom pathlib import Path\n\n\n{code}')
    (tmp_path / "diary.txt").write_text("Ingeborg came\n\nZQX7781\n")
    tests = [
        f"def test_{n}(tmp_path):\n    file = tmp_path / 'a'\n"
        f"    file.write_text('{'x' * n} y')\n    assert widest(file) == {n}"
        for n in (1, 2, 3)
    ]
    script_code(server, code.replace("splitlines())", "splitlines() if line.strip())"), "\n".join(tests))
    assert (cli("run", "widest", "--file", "diary.txt").code, cli("repair").code) == (1, 0)
    assert "write_bytes(b'Aaaaa aaaa\\n\\nAAA1111')" in file_of(home, "test_widest").read_text().replace('"', "'")
    assert not [value for value in ("Ingeborg", "7781", "diary") if value in everything_in_git(home)]


def test_a_crash_on_stored_rows_is_repaired_without_showing_or_touching_them(cli, server, home):
    add(cli, "expenses", EXPENSES, EXPENSE_TESTS)
    stored = {"_default": {"1": {"amount": 7312.25, "shop": "Ingeborg"}, "2": {"shop": "ZQX7781"}}}
    write_data(home, "expenses", stored)
    tests = "\n".join(f"def test_{n}(db):\n    add(db, {n})\n    assert total(db) == {n}" for n in "123")
    script_code(server, "def total(db):\n    return sum(row.get('amount', 0) for row in db.all())", tests)
    assert (cli("run", "expenses.total").code, cli("repair").code) == (1, 0)
    assert (cli("run", "expenses.total").out, read_data(home, "expenses")) == ("7312.25\n", stored)
    seen = everything_in_git(home) + "".join(request.text for request in server.requests)
    assert not [value for value in ("Ingeborg", "7781", "7312") if value in seen]
    assert "db.storage.write" in file_of(home, "test_expenses").read_text()
    assert "On the stored rows it fails" in cli("rollback", "expenses").err

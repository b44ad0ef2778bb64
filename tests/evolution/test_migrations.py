"""Stored data through revisions and rollbacks. The model is scripted."""

import pytest

from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput
from growshell.front import Unattended
from growshell.runner.access import code_of
from growshell.runner.call import Call, execute, find_function
from growshell.shell import Shell
from tests.evolution.modules import (
    BOTH_WAYS,
    EXPENSE_TESTS,
    EXPENSES,
    IN_CENTS,
    TO_CENTS,
    add,
    changes,
    everything_in_git,
    script_revision,
    snapshot,
    waiting,
)
from tests.replies import fenced


@pytest.fixture(autouse=True)
def two_expenses(cli):
    add(cli, "expenses", EXPENSES, EXPENSE_TESTS)
    cli("run", "expenses.add", "--amount", "7312.25")
    cli("run", "expenses.add", "--amount", "10")


def rows(cli):
    return [
        {key: value for key, value in row.items() if key != "_id"} for row in cli("data", "expenses", "--json").json
    ]


def test_a_version_that_cannot_read_the_stored_rows_is_rejected(cli, home):
    before = snapshot(home), rows(cli)
    ran = add(cli, "expenses", IN_CENTS, None, "--yes")
    assert (ran.code, "KeyError: 'cents'" in ran.err, (snapshot(home), rows(cli))) == (3, True, before)


@pytest.mark.parametrize(
    ("source", "doubt"),
    [
        (IN_CENTS.replace("cents", "amount"), "in another form"),
        (IN_CENTS.replace('row["cents"]', 'row.get("cents", 0)'), "as if no rows were stored"),
    ],
)
def test_a_version_that_would_silently_misread_the_stored_rows_waits(cli, source, doubt):
    ran = add(cli, "expenses", source)
    assert (ran.code, doubt in ran.err) == (4, True)


def test_a_migration_that_fails_moves_neither_code_nor_data(cli, home):
    before = snapshot(home), rows(cli)
    ran = add(cli, "expenses", IN_CENTS, migration=TO_CENTS.replace("amount", "price"))
    assert (ran.code, (snapshot(home), rows(cli))) == (3, before)


def test_rollback_converts_the_rows_added_since_and_can_be_rolled_forward(cli):
    assert add(cli, "expenses", IN_CENTS, migration=BOTH_WAYS).code == 0
    cli("run", "expenses.add", "--amount", "0.5")
    assert rows(cli) == [{"cents": 731225}, {"cents": 1000}, {"cents": 50}]
    assert cli("rollback", "expenses").code == 0
    cli("run", "expenses.add", "--amount", "1")
    assert rows(cli) == [{"amount": 7312.25}, {"amount": 10}, {"amount": 0.5}, {"amount": 1}]
    assert cli("rollback", "expenses", "--to", "2").code == 0
    assert (rows(cli)[3], cli("run", "expenses.total").out) == ({"cents": 100}, "7323.75\n")


def test_rollback_with_no_way_back_for_later_rows_drops_none(cli, tmp_path):
    add(cli, "expenses", IN_CENTS, migration=TO_CENTS)
    cli("run", "expenses.add", "--amount", "0.5")
    ran = cli("rollback", "expenses", "--yes")
    assert (ran.code, "--migration" in ran.err, len(rows(cli))) == (3, True, 3)
    (tmp_path / "back.py").write_text('def migrate(row):\n    return {"amount": row["cents"] / 100}\n')
    assert (cli("rollback", "expenses", "--migration", "back.py").code, rows(cli)[2]) == (0, {"amount": 0.5})


def test_old_rows_still_work_after_a_field_is_added(cli, server):
    script_revision(
        server,
        "add(db: TinyDB, amount: float, currency: str = 'EUR') -> int",
        "def add(db, amount, currency='EUR'):\n    return db.insert({'amount': amount, 'currency': currency})",
        "def test_a(db):\n    add(db, 3.0, 'USD')\n    assert db.all() == [{'amount': 3.0, 'currency': 'USD'}]\n"
        "def test_b(db):\n    add(db, 4.0)\n    assert db.all()[0]['currency'] == 'EUR'\n"
        "def test_c(db):\n    add(db, 1.0)\n    assert add(db, 2.0, 'GBP') == 2",
    )
    ran = cli("revise", "expenses", "add a currency to my expenses")
    assert ran.code == 0, ran.err
    cli("run", "expenses.add", "--amount", "1", "--currency", "USD")
    assert ([row["currency"] for row in rows(cli)], cli("run", "expenses.total").out) == (
        ["EUR", "EUR", "USD"],
        "7323.25\n",
    )
    assert "migration" not in [request.purpose for request in server.requests]
    assert cli("rollback", "expenses").code == 0
    assert rows(cli) == [{"amount": 7312.25}, {"amount": 10}, {"amount": 1, "currency": "USD"}]


def test_a_new_shape_gets_the_migration_that_execution_confirms(cli, server, home):
    writes = "def add(db, amount):\n    return db.insert({'cents': round(amount * 100)})"
    reads = "def total(db):\n    return sum(row['cents'] for row in db.all()) / 100"
    write_tests = "\n".join(
        f"def test_{n}(db):\n    add(db, {n}.5)\n    assert db.all() == [{{'cents': {n}50}}]" for n in (1, 2, 3)
    )
    read_tests = "\n".join(
        f"def test_{n}(db):\n    db.insert({{'cents': {n}00}})\n    assert total(db) == {n}" for n in (1, 2, 3)
    )
    signatures = ("add(db: TinyDB, amount: float) -> int", "total(db: TinyDB) -> float")
    server.on("revise", {"changes": [{"signature": each, "description": f"Step {each[:3]}."} for each in signatures]})
    server.on("tests", fenced(write_tests), fenced(read_tests)).on("candidate", fenced(f"{writes}\n\n{reads}"))
    server.on("migration", *[fenced(BOTH_WAYS.replace("100", "10"))] * 4, fenced(BOTH_WAYS))
    ran = cli("revise", "expenses", "store whole cents")
    assert ran.code == 0, ran.err
    assert (rows(cli), cli("run", "expenses.total").out) == ([{"cents": 731225}, {"cents": 1000}], "7322.25\n")
    assert changes(cli) == ["Revise expenses: add, total", "Add expenses"]
    assert "7312" not in everything_in_git(home) + "".join(request.text for request in server.requests)


def test_a_call_that_waited_out_a_migration_stores_no_row_of_the_old_shape(cli, home):
    shell = Shell(home, Unattended())
    entry, function = find_function(shell, "expenses.add")
    old_code, call = code_of(shell, entry), Call("expenses", "add", {"amount": 1.0})
    add(cli, "expenses", IN_CENTS, migration=BOTH_WAYS)
    with pytest.raises(BadInput, match="Run it again"):
        execute(shell, old_code, Grant(), function.signature, call, {"amount": 1.0})
    assert len(rows(cli)) == 2


def test_a_migration_that_waited_takes_along_the_rows_added_meanwhile(cli):
    cli("config", "review_all", "true")
    assert "+def migrate(row):" in add(cli, "expenses", IN_CENTS, migration=BOTH_WAYS).err
    cli("run", "expenses.add", "--amount", "3")
    assert (cli("proposals", "accept", *waiting(cli)).code, rows(cli)[2]) == (0, {"cents": 300})


def test_a_failed_health_check_takes_the_data_back_with_the_code(cli):
    before = rows(cli)
    ran = add(cli, "expenses", IN_CENTS.replace("amount * 100", "amount * 100 + [0][amount > 999]"), migration=TO_CENTS)
    assert (ran.code, "health check" in ran.err, rows(cli), cli("run", "expenses.total").code) == (3, True, before, 0)

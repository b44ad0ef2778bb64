import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from tinydb import Query
from tinydb.table import Document

from growshell.data_manager.state.rows import digest_of
from growshell.errors import BadInput, StorageFailed
from growshell.runner.data import DataChange, data_digest, holding, packed_data, read_data, rows_of, write_data
from growshell.runner.sandbox.guest.database import open_database, settle
from growshell.runner.sandbox.guest.packed_database import open_packed
from growshell.runner.staging.changesets import keep
from growshell.runner.staging.journal import apply, undo
from growshell.runner.staging.rows import change_to
from growshell.runner.values import to_stored

STEPS = (
    lambda db, table, n: table.insert({"n": n, "on": date(2024, 1, n + 1), "tags": []}),
    lambda db, table, n: table.insert({"n": n, "text": 'Zoë\0"\udc80'}),
    lambda db, table, n: table.insert_multiple([{"n": n}, {"n": n + 1}]),
    lambda db, table, n: table.upsert(Document({"n": n}, doc_id=50 - n)),
    lambda db, table, n: table.update({"n": n == 1}, Query().n == n),
    lambda db, table, n: [row["tags"].append(n) for row in table if "tags" in row],
    lambda db, table, n: table.remove(Query().n == n),
    lambda db, table, n: len(table),
    lambda db, table, n: table.all(),
    lambda db, table, n: sorted(db.tables()),
    lambda db, table, n: n or db.drop_table(table.name),
    lambda db, table, n: n or db.drop_tables(),
)


@pytest.mark.parametrize("seed", range(10))
def test_packed_data_behaves_as_a_plain_tinydb_and_each_change_can_be_undone(home, seed):
    chance, history = random.Random(seed), []
    for _ in range(12):
        before, packed = read_data(home, "notes"), packed_data(home, "notes")
        plain, (lazy, storage) = open_database(before, False), open_packed(packed.tables, False, False)
        for step in chance.choices(STEPS, [5, 5, *[1] * 10], k=2):
            name, number = chance.choice(["_default", "päges"]), chance.randrange(4)
            assert step(lazy, lazy.table(name), number) == step(plain, plain.table(name), number)
        changes = keep(home, "notes", None, change_to("notes", packed, to_stored(storage.touched())))
        if not changes.is_empty:
            apply(home, changes.id, 50)
            history.append(before)
        assert json.dumps(read_data(home, "notes"), sort_keys=True) == json.dumps(settle(plain), sort_keys=True)
        assert data_digest(home, "notes") == digest_of(read_data(home, "notes"))
    for before in reversed(history):
        undo(home)
        assert read_data(home, "notes") == before


def test_adding_a_row_and_counting_parse_no_other_row():
    database, storage = open_packed({"_default": ("not JSON", 2, 7)}, False, False)
    assert (database.insert({"n": 1}), len(database)) == (8, 3)
    assert storage.touched() == {"_default": {"8": {"n": 1}}}


def test_a_json_file_is_taken_in_whole_and_in_its_order(home):
    tables = {"b": {"9": {"z": 1, "a": 10**30}, "2": {}}, "a": {}}
    (home.state / "data").mkdir()
    (home.state / "data/notes.json").write_text(json.dumps({"format": 1, "tables": tables}))
    assert json.dumps(read_data(home, "notes")) == json.dumps(tables)
    assert not (home.state / "data/notes.json").exists()
    assert (home.state / "data/notes.sqlite").stat().st_mode & 0o777 == 0o600


def test_undo_shows_a_date_as_a_date(home):
    change = DataChange("notes", {}, to_stored({"_default": {"1": {"on": date(2024, 3, 1)}}}))
    apply(home, keep(home, "notes", None, change).id, 3)
    assert '{"on": "2024-03-01"}' in undo(home).text


def test_data_of_a_later_format_is_refused(home):
    write_data(home, "notes", {"_default": {"1": {}}})
    with closing(sqlite3.connect(home.state / "data/notes.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(StorageFailed, match="Upgrade growshell"):
        write_data(home, "notes", {})


def test_concurrent_calls_lose_no_rows(home):
    def add(number):
        with holding(home, "ledger"):
            before = read_data(home, "ledger")
            after = {"_default": before.get("_default", {}) | {str(number): {"amount": number}}}
            apply(home, keep(home, "add", None, DataChange("ledger", before, after)).id, 3)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(20)))
    assert sorted(row["amount"] for row in rows_of(read_data(home, "ledger"))) == list(range(20))


def test_each_capability_has_its_own_data(home):
    write_data(home, "ledger", {"_default": {"1": {"a": 1}}})
    assert read_data(home, "other") == {}
    with pytest.raises(BadInput):
        read_data(home, "../ledger")


def test_rows_name_their_table_only_where_there_are_several():
    assert rows_of({"_default": {"2": {"a": 1}}, "empty": {}}) == [{"_id": 2, "a": 1}]
    assert [row["_table"] for row in rows_of({"x": {"1": {}}, "y": {"1": {}}})] == ["x", "y"]

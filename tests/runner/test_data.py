from concurrent.futures import ThreadPoolExecutor

import pytest

from growshell.errors import BadInput
from growshell.runner.data import DataChange, holding, read_data, rows_of, write_data
from growshell.runner.staging.changesets import keep
from growshell.runner.staging.journal import apply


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

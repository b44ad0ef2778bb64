from concurrent.futures import ThreadPoolExecutor

from growshell.data_manager.state import ledger as module
from growshell.data_manager.state.database import query
from growshell.data_manager.state.ledger import Bill, Count, Ledger, Use

BUILT = Use(1.0, "build", "built", "one", "one", {"n": 1}, None, 2.0, 3, 100, 10)
REUSED = Use(2.0, "again", "reused", "one", "one", {"n": 2}, None, 0.5)


def test_the_bill_counts_calls_tokens_and_reuses_with_no_model(home):
    failed = REUSED._replace(time=3.0, error="boom")
    for use in (BUILT, REUSED, failed):
        Ledger(home).record(use)
    assert Ledger(home).bill() == Bill(3, 3, 100, 10, 3.0, free_reuses=1)
    assert Ledger(home).counts() == {"one": Count(3, 1, 3.0)}
    assert Ledger(home).recent(2) == [failed, REUSED]


def test_the_list_stays_bounded_and_the_totals_exact_under_several_writers(home, monkeypatch):
    monkeypatch.setattr(module, "MAX_USES", 10)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Ledger(home).record, [BUILT, REUSED] * 50))
    assert Ledger(home).bill() == Bill(100, 150, 5000, 500, 125.0, 50)
    assert Ledger(home).counts()["one"].uses == 100
    assert len(Ledger(home).recent(100)) == 10
    assert query(home, "SELECT count(*) FROM uses") == [(10,)]


def test_large_arguments_are_left_out(home):
    Ledger(home).record(REUSED._replace(arguments={"text": "x" * 100_000}))
    assert Ledger(home).recent(1)[0].arguments is None

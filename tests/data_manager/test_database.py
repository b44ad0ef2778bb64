import threading
from contextlib import closing

import pytest

from growshell.data_manager.state.database import Records, connect, transaction
from growshell.errors import StorageFailed


def test_records_are_kept_by_kind_in_the_order_first_put(home):
    notes = Records(home, "note")
    notes.put("b", {"n": 1})
    notes.put("a", {"n": 2})
    notes.put("b", {"n": "\ud800"})
    Records(home, "other").put("a", {"n": 4})
    assert list(notes.all().items()) == [("b", {"n": "\ud800"}), ("a", {"n": 2})]
    assert notes.delete("a") and not notes.delete("a")
    assert notes.get("a") is None
    assert Records(home, "other").get("a") == {"n": 4}


def test_a_transaction_that_fails_leaves_nothing_even_when_nested(home):
    notes = Records(home, "note")
    with transaction(home):
        notes.put("outer", {})
        with pytest.raises(KeyError), transaction(home):
            notes.put("inner", {})
            raise KeyError
    with pytest.raises(KeyError), transaction(home):
        notes.delete("outer")
        assert notes.all() == {}
        raise KeyError
    assert list(notes.all()) == ["outer"]


def test_writers_take_turns(home):
    counter = Records(home, "counter")

    def count():
        for _ in range(10):
            with transaction(home):
                counter.put("n", {"n": (counter.get("n") or {"n": 0})["n"] + 1})

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counter.get("n") == {"n": 40}


def test_deleted_text_is_gone_and_the_files_are_private_while_a_connection_stays_open(home):
    notes = Records(home, "note")
    with closing(connect(home)):
        notes.put("short", {"text": "zebra"})
        notes.put("long", {"text": "zebra " * 5000})
        notes.put("short", {"text": "something else"})
        notes.delete("long")
        files = list(home.state.glob("state.sqlite*"))
        assert len(files) == 3
        for file in files:
            assert b"zebra" not in file.read_bytes()
            assert file.stat().st_mode & 0o777 == 0o600


def test_a_later_format_is_refused_and_left_as_it_is(home):
    Records(home, "note", version=2).put("a", {})
    with pytest.raises(StorageFailed, match="Upgrade growshell"):
        Records(home, "note").get("a")
    with closing(connect(home)) as database:
        database.execute("PRAGMA user_version = 99")
    before = home.database.read_bytes()
    with pytest.raises(StorageFailed, match="Upgrade growshell"):
        Records(home, "note").put("b", {})
    assert home.database.read_bytes() == before


def test_a_damaged_database_is_named(home):
    home.database.write_bytes(b"not a database" * 100)
    with pytest.raises(StorageFailed, match=r"state\.sqlite is damaged"):
        Records(home, "note").all()

"""A SQLite database and its side files are one thing."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from growshell.errors import BadInput, CapabilityFailed
from growshell.runner.staging.journal import apply, undo

FILL = """
db.execute('pragma journal_mode = wal')
db.execute('create table t as select 0 as n')
db.execute('pragma wal_checkpoint(truncate)')
db.executemany('insert into t values (?)', [[n] for n in range(1, 100)])
"""
CONNECT = "import sqlite3\nglobal db\ndb = sqlite3.connect(p)\n"
COUNT = "return db.execute('select count(*) from t').fetchone()[0]"
INSERT = CONNECT + "db.execute('insert into t values (100)'); db.commit()"


@contextmanager
def other_program(path, statements=""):
    """It is killed at the end, which leaves its side files behind."""
    start = "import sqlite3, sys\ndb = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
    script = f"{start}{statements}\nprint(flush=True)\ninput()"
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=-1, stdout=-1) as process:
        try:
            assert process.stdout.readline()
            yield
        finally:
            process.kill()


@pytest.fixture
def database(folder):
    """One row is in the file, and 99 are in its log."""
    with other_program(folder / "app.db", FILL):
        return folder / "app.db"


def rows(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("pragma integrity_check").fetchone() == ("ok",)
        return connection.execute("select count(*) from t").fetchone()[0]


@pytest.mark.parametrize(
    "opening",
    [CONNECT, "import sqlite3\ndb = sqlite3.connect(p.as_uri() + '?mode=ro', uri=True)\n", "import ctypes\n" + CONNECT],
)
@pytest.mark.parametrize("by_folder", [False, True])
def test_a_query_sees_every_row_and_changes_nothing(run, folder, snapshot, opening, by_folder):
    with other_program(folder / "app.db", FILL):
        before = snapshot()
        if by_folder:
            made, returned = run("p = p / 'app.db'\n" + opening + COUNT, folder)
        else:
            made, returned = run(opening + COUNT, folder / "app.db")
        assert (returned.value, returned.denials, made.changes()) == (100, (), ())
        assert snapshot() == before


@pytest.mark.parametrize("by_folder", [False, True])
def test_a_write_leaves_a_sound_database_and_can_be_undone(home, change, database, snapshot, by_folder):
    before = snapshot()
    changeset = change("p = p / 'app.db'\n" + INSERT, database.parent) if by_folder else change(INSERT, database)
    apply(home, changeset.id, 5)
    assert [path.name for path in database.parent.glob("app.db*")] == ["app.db"]
    assert database.stat().st_mtime_ns > before["old files/app.db"][2]
    assert rows(database) == 101
    undo(home)
    assert snapshot() == before
    assert rows(database) == 100


@pytest.mark.parametrize("statements", ["db.execute('select * from t')", "db.execute('pragma journal_mode = delete')"])
def test_a_database_that_another_program_has_open_is_not_replaced(home, change, database, statements):
    with other_program(database, statements), pytest.raises(BadInput, match="Another program has the database"):
        apply(home, change(INSERT, database).id, 5)
    assert rows(database) == 100


def test_rows_that_arrive_in_the_log_stop_an_apply_and_an_undo(home, change, database):
    changeset = change(INSERT, database)
    with other_program(database, "db.execute('insert into t values (7)')"):
        pass
    with pytest.raises(BadInput, match="changed since the preview"):
        apply(home, changeset.id, 5)
    apply(home, change(INSERT, database).id, 5)
    with other_program(database, "db.execute('insert into t values (7)')"):
        pass
    with pytest.raises(BadInput, match="has changed since"):
        undo(home)
    assert rows(database) == 103


@pytest.mark.parametrize("body", ["shutil.copy(p, p.with_stem('new'))", "p.stat(); p.rename(p.with_stem('new'))"])
def test_a_copied_or_moved_database_has_every_row(home, change, database, body):
    apply(home, change(body, database).id, 5)
    assert rows(database.with_stem("new")) == 100
    assert database.exists() == os.path.exists(f"{database}-wal")


def test_side_files_follow_their_database(home, change, database, snapshot):
    before = snapshot()
    body = "for f in list(p.glob('app.*')): (p / f.suffix[1:]).mkdir(); f.rename(p / f.suffix[1:] / f.name)"
    apply(home, change(body, database.parent).id, 5)
    assert sorted(os.listdir(database.parent / "db")) == ["app.db", "app.db-shm", "app.db-wal"]
    undo(home)
    apply(home, change("p.unlink()", database).id, 5)
    assert not list(database.parent.glob("app.*"))
    undo(home)
    assert snapshot() == before


def test_a_log_is_not_deleted_without_its_database(change, database):
    with pytest.raises(CapabilityFailed, match="from its database"):
        change("(p / 'app.db-wal').unlink()", database.parent)


def test_a_transaction_that_a_crash_left_half_written_is_not_seen(run, folder):
    half = """
db.execute('create table t as select 0 as n')
db.execute('pragma cache_size = 1')
db.execute('begin')
db.executemany('insert into t values (?)', [['x' * 999]] * 999)
"""
    with other_program(folder / "app.db", half):
        pass
    made, returned = run(CONNECT + COUNT, folder / "app.db")
    assert (returned.value, made.changes()) == (1, ())


def test_a_connection_that_is_made_by_its_class_keeps_every_row(home, change, database):
    apply(home, change(INSERT.replace("connect(", "Connection("), database).id, 5)
    assert rows(database) == 101


def test_sql_can_name_another_file(home, change, database):
    apply(home, change(CONNECT + "db.execute('vacuum into ?', [str(p.with_stem('new'))])", database).id, 5)
    assert rows(database.with_stem("new")) == 100

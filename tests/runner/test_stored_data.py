"""What a capability stores comes back as it was, and code from before that was so goes on getting text."""

import json
import subprocess
import sys
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.library.repository import Library
from growshell.front import Unattended
from growshell.runner.data import read_data
from growshell.runner.replay import data_left, hidden_call, replay, stored_subject
from growshell.runner.values import from_stored, to_stored
from growshell.shell import Shell
from tests.libraries import files_of, module, stock

DIARY = module("""
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from tinydb import Query, TinyDB


def _row(day):
    at = datetime(2024, 7, 1, 9, tzinfo=ZoneInfo("Europe/Paris"))
    return {"day": day, "at": at, "cost": Decimal("1.10"), "p": (1, 2), "tags": {"a"}, "f": Path("a"), 7: {day: 1}}


def add(db: TinyDB, day: date) -> None:
    db.insert(_row(day))


def intact(db: TinyDB, day: date) -> list[bool]:
    return [repr(dict(row)) == repr(_row(day)) for row in db.search(Query().day == day)]
""")
TEXT_DIARY = module("""
from datetime import date

from tinydb import Query, TinyDB


def add(db: TinyDB, day: date) -> None:
    db.insert({"day": day, "pair": (1, 2)})


def days(db: TinyDB) -> list[int]:
    return [date.fromisoformat(row["day"]).day for row in db if row["day"] > "2024" and row["pair"] == [1, 2]]


def since(db: TinyDB, day: date) -> int:
    return db.count(Query().day >= day)
""")

MOMENTS = st.datetimes().map(lambda moment: moment.replace(fold=0))
KEYS = st.one_of(st.text(max_size=3), st.just("\0"), st.integers(), st.dates(), st.tuples(st.integers(), st.dates()))
LEAVES = st.one_of(KEYS, st.none(), st.floats(), st.decimals(allow_nan=False), MOMENTS, st.binary(max_size=3))
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(KEYS, inner), max_leaves=8
)


@given(VALUES)
def test_a_value_survives_strict_json(value):
    text = json.dumps(to_stored(value), allow_nan=False)
    assert repr(from_stored(json.loads(text))) == repr(value)


def test_equal_sets_are_stored_alike_and_a_repeated_hour_keeps_its_zone():
    assert to_stored({0, 8}) == to_stored({8, 0})
    second = datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris"))
    assert repr(from_stored(to_stored(second))) == repr(second)


def test_values_come_back_in_calls_replays_and_exports(home, cli):
    stock(home, "diary", DIARY)
    for day in ("2024-03-01", "2024-03-02"):
        assert cli("run", "diary.add", "--day", day).code == 0
    assert cli("run", "diary.intact", "--day", "2024-03-01").out == "[true]\n"
    row = json.loads(cli("data", "diary", "--format", "json").out)[0]
    assert (row["day"], row["cost"], row["7"]) == ("2024-03-01", 1.1, {"2024-03-01": 1})
    assert "2024-03-02" in cli("data", "diary").out

    shell = Shell(home, Unattended())
    subject, data = stored_subject(shell, shell.entry("diary")), read_data(home, "diary")
    (cell,) = replay(shell, subject, [hidden_call(subject.signatures["intact"], {"day": date(2024, 3, 2)}, data)])
    assert (cell.returned, data_left(cell)) == (([True],), data)

    assert cli("undo", "--yes").code == 0
    assert cli("run", "diary.intact", "--day", "2024-03-02").out == "[]\n"


def test_a_migration_gets_and_gives_values_as_they_are(home, cli, tmp_path):
    stock(home, "diary", DIARY)
    cli("run", "diary.add", "--day", "2024-03-01")
    (tmp_path / "diary.py").write_text(DIARY + "# A later version.\n")
    (tmp_path / "move.py").write_text("def migrate(row):\n    return row | {'first': row['day'].replace(month=1)}\n")
    assert cli("add", "diary.py", "--migration", "move.py", "--yes").code == 0
    row = from_stored(read_data(home, "diary"))["_default"]["1"]
    assert (row["day"], row["first"], row["p"]) == (date(2024, 3, 1), date(2024, 1, 1), (1, 2))


def stock_as_first_released(home, rows):
    files = files_of("diary", TEXT_DIARY)
    evidence = json.loads(files["text/diary.evidence.json"])
    del evidence["typed_data"]
    Library(home).commit(files | {"text/diary.evidence.json": json.dumps(evidence).encode()}, "Stock diary")
    if rows:
        (home.state / "data").mkdir(parents=True, exist_ok=True)
        (home.state / "data/diary.json").write_text(json.dumps({"format": 1, "tables": {"_default": rows}}))


@pytest.mark.parametrize("rows", [{}, {"1": {"day": "2024-03-01", "pair": [1, 2]}}])
def test_code_that_got_text_goes_on_getting_it(home, cli, rows):
    stock_as_first_released(home, rows)
    assert cli("run", "diary.add", "--day", "2024-03-05").code == 0
    stock(home, "diary", TEXT_DIARY + "# A later version.\n")
    assert cli("run", "diary.add", "--day", "2024-03-09").code == 0
    assert json.loads(cli("run", "diary.days").out) == [1] * len(rows) + [5, 9]
    assert cli("run", "diary.since", "--day", "2024-03-05").out == "2\n"
    assert rows.items() <= read_data(home, "diary")["_default"].items()


@pytest.mark.parametrize("text_data", [False, True])
def test_an_exported_script_reads_its_data_as_the_capability_does(home, cli, tmp_path, text_data):
    if text_data:
        stock_as_first_released(home, {})
    else:
        stock(home, "diary", DIARY)
    assert cli("export", "diary", tmp_path / "out").code == 0
    script = next(tmp_path.glob("out/**/diary.py"))

    def run(*words):
        return subprocess.check_output([sys.executable, script, *words], env={"XDG_DATA_HOME": tmp_path}, text=True)

    run("add", "--day", "2024-03-05")
    if text_data:
        assert run("days") == "[5]\n"
    else:
        assert run("intact", "--day", "2024-03-05") == "[true]\n"

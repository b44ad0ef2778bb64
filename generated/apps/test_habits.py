"""Tests of habits."""

from datetime import date, datetime, timedelta

import pytest
import time_machine
from habits import add_habit, current_streaks, habit_calendar, list_habits, mark_done, remove_habit, rename_habit, toggle_today, unmark_done, week_progress
from tinydb import TinyDB
from tinydb.storages import MemoryStorage


@pytest.fixture
def db():
    return TinyDB(storage=MemoryStorage)


@pytest.fixture(autouse=True)
def fixed_clock():
    with time_machine.travel(datetime(2027, 1, 1, 8, 52, 41).astimezone(), tick=False):
        yield


def test_list_habits_1(db):

    def summary(db):
        return [(h["name"], h["done"], h["streak"], h["best"]) for h in list_habits(db)]
    assert list_habits(db) == []
    for name in ("Water", " journal ", "Cycle"):
        add_habit(db, name)
    assert summary(db) == [("Cycle", False, 0, 0), ("journal", False, 0, 0), ("Water", False, 0, 0)]
    assert list(current_streaks(db)) == ["Cycle", "journal", "Water"]


def test_add_habit_1(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))

    def summary(db):
        return [(h["name"], h["done"], h["streak"], h["best"]) for h in list_habits(db)]
    start(db, "Water", 31)
    with pytest.raises(ValueError):
        add_habit(db, "water ")
    with pytest.raises(ValueError):
        add_habit(db, "   ")
    assert summary(db) == [("Water", False, 1, 1)]


def test_add_habit_2(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))

    def summary(db):
        return [(h["name"], h["done"], h["streak"], h["best"]) for h in list_habits(db)]
    start(db, "Cycle", 10, 11, 12, 13, 31)
    toggle_today(db, "Cycle")
    assert summary(db) == [("Cycle", True, 2, 4)]


def test_add_habit_3(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))

    def summary(db):
        return [(h["name"], h["done"], h["streak"], h["best"]) for h in list_habits(db)]
    start(db, "Cycle", 27, 28, 30, 31)
    assert current_streaks(db) == {"Cycle": 2}
    mark_done(db, "CYCLE", date(2026, 12, 29))
    assert summary(db) == [("Cycle", False, 5, 5)]
    unmark_done(db, "cycle", date(2026, 12, 31))
    assert summary(db) == [("Cycle", False, 0, 4)]


def test_add_habit_4(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))
    start(db, "Water", 30, 30)
    unmark_done(db, "Water")
    toggle_today(db, "Water")
    toggle_today(db, "Water")
    assert habit_calendar(db, "Water") == {"2026-12-30": 1}


def test_add_habit_5(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))
    start(db, "Water", *range(22, 32))
    assert week_progress(db) == [{"name": "Water", "days_done": 6, "days": 7}]
    mark_done(db, "Water")
    assert week_progress(db) == [{"name": "Water", "days_done": 7, "days": 7}]
    assert current_streaks(db) == {"Water": 11}


def test_add_habit_6(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))
    start(db, "Cycle", 30, 31)
    rename_habit(db, "cycle", "Ride")
    add_habit(db, "Cycle")
    assert list(current_streaks(db).items()) == [("Ride", 2), ("Cycle", 0)]


def test_add_habit_7(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))

    def summary(db):
        return [(h["name"], h["done"], h["streak"], h["best"]) for h in list_habits(db)]
    start(db, "journal", 31)
    start(db, "Water")
    rename_habit(db, "journal", "Journal")
    with pytest.raises(ValueError):
        rename_habit(db, "Journal", " water")
    with pytest.raises(ValueError):
        rename_habit(db, "Journal", " ")
    assert summary(db) == [("Journal", False, 1, 1), ("Water", False, 0, 0)]


def test_add_habit_8(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))

    def summary(db):
        return [(h["name"], h["done"], h["streak"], h["best"]) for h in list_habits(db)]
    start(db, "Water", 31, 5)
    start(db, "Cycle", 31, 18)
    assert list(habit_calendar(db).items()) == [("2026-12-05", 1), ("2026-12-18", 1), ("2026-12-31", 2)]
    remove_habit(db, "water")
    assert habit_calendar(db) == {"2026-12-18": 1, "2026-12-31": 1}
    assert summary(db) == [("Cycle", False, 1, 1)]


def test_add_habit_9(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))
    start(db, "Water", 31)
    remove_habit(db, "Water")
    for call in (mark_done, unmark_done, toggle_today, remove_habit, habit_calendar):
        with pytest.raises(ValueError):
            call(db, "Water")
    with pytest.raises(ValueError):
        rename_habit(db, "Water", "Tea")
    assert week_progress(db) == []


def test_add_habit_10(db):

    def start(db, name, *december_days):
        add_habit(db, name)
        for day in december_days:
            mark_done(db, name, date(2026, 12, day))
    start(db, "Water")
    mark_done(db, "Water", date(2027, 1, 1))
    with pytest.raises(ValueError):
        mark_done(db, "Water", date(2027, 1, 2))
    with pytest.raises(ValueError):
        unmark_done(db, "Water", date(2027, 1, 2))
    assert habit_calendar(db) == {"2027-01-01": 1}


def test_add_habit_11(db):
    add_habit(db, "  Meditate")
    assert habit_calendar(db, "Meditate") == {}
    mark_done(db, "meditate")
    assert list_habits(db) == [{"name": "Meditate", "done": True, "streak": 1, "best": 1}]
    assert week_progress(db) == [{"name": "Meditate", "days_done": 1, "days": 7}]


def test_add_habit_12(db):
    add_habit(db, "Fußball")
    with pytest.raises(ValueError):
        add_habit(db, "FUSSBALL")
    with pytest.raises(ValueError):
        add_habit(db, "\t")
    toggle_today(db, "fussball")
    assert current_streaks(db) == {"Fußball": 1}


def test_add_habit_13(db):
    add_habit(db, "Piano")
    for day in (31, 29, 30):
        mark_done(db, "Piano", date(2026, 12, day))
    assert list_habits(db) == [{"name": "Piano", "done": False, "streak": 3, "best": 3}]
    mark_done(db, "Piano")
    assert current_streaks(db) == {"Piano": 4}


def test_add_habit_14(db):
    add_habit(db, "Floss")
    mark_done(db, "Floss", date(2026, 12, 29))
    mark_done(db, "Floss", date(2026, 12, 30))
    assert list_habits(db) == [{"name": "Floss", "done": False, "streak": 0, "best": 2}]
    mark_done(db, "Floss", date(2026, 12, 31))
    assert current_streaks(db) == {"Floss": 3}


def test_add_habit_15(db):
    add_habit(db, "Floss")
    add_habit(db, "Piano")
    mark_done(db, "Floss")
    mark_done(db, "Floss")
    mark_done(db, "Piano")
    unmark_done(db, "floss")
    unmark_done(db, "Piano", date(2026, 12, 1))
    assert list(current_streaks(db).items()) == [("Piano", 1), ("Floss", 0)]


def test_add_habit_16(db):
    add_habit(db, "Swim")
    mark_done(db, "Swim")
    toggle_today(db, "Swim")
    assert habit_calendar(db) == {}
    toggle_today(db, "Swim")
    assert habit_calendar(db) == {"2027-01-01": 1}


def test_add_habit_17(db):
    add_habit(db, "Piano")
    mark_done(db, "Piano", date(2026, 12, 20))
    rename_habit(db, "Piano", "Piano")
    rename_habit(db, " piano", "Music ")
    assert habit_calendar(db, "music") == {"2026-12-20": 1}
    assert [h["name"] for h in list_habits(db)] == ["Music"]
    with pytest.raises(ValueError):
        habit_calendar(db, "Piano")


def test_add_habit_18(db):
    add_habit(db, "Piano")
    add_habit(db, "Swim")
    mark_done(db, "Swim")
    before = list_habits(db)
    with pytest.raises(ValueError):
        rename_habit(db, "Swim", "PIANO")
    with pytest.raises(ValueError):
        rename_habit(db, "Swim", "")
    with pytest.raises(ValueError):
        mark_done(db, "Piano", date(2027, 1, 2))
    with pytest.raises(ValueError):
        unmark_done(db, "Swim", date(2027, 2, 1))
    with pytest.raises(ValueError):
        toggle_today(db, "Chess")
    assert list_habits(db) == before


def test_add_habit_19(db):
    add_habit(db, "Swim")
    mark_done(db, "Swim")
    remove_habit(db, " swim ")
    assert list_habits(db) == []
    assert week_progress(db) == []
    assert current_streaks(db) == {}
    assert habit_calendar(db) == {}
    with pytest.raises(ValueError):
        remove_habit(db, "Swim")


def test_add_habit_20(db):
    add_habit(db, "Swim")
    add_habit(db, "chess")
    mark_done(db, "Swim", date(2026, 12, 26))
    mark_done(db, "chess", date(2026, 12, 25))
    assert week_progress(db) == [{"name": "chess", "days_done": 0, "days": 7}, {"name": "Swim", "days_done": 1, "days": 7}]


def test_add_habit_21(db):
    for name in ("Swim", "chess"):
        add_habit(db, name)
        mark_done(db, name, date(2026, 12, 31))
    mark_done(db, "chess", date(2026, 11, 5))
    assert list(habit_calendar(db).items()) == [("2026-11-05", 1), ("2026-12-31", 2)]
    assert list(current_streaks(db).items()) == [("chess", 1), ("Swim", 1)]


def test_list_habits_2(db):
    assert list_habits(db) == []
    assert current_streaks(db) == {}
    assert week_progress(db) == []
    assert habit_calendar(db) == {}
    add_habit(db, " Walk ")
    add_habit(db, "read")
    assert list_habits(db) == [{"name": "read", "done": False, "streak": 0, "best": 0}, {"name": "Walk", "done": False, "streak": 0, "best": 0}]


def test_add_habit_22(db):
    add_habit(db, "Read")
    for name in ("", "  ", " READ "):
        with pytest.raises(ValueError):
            add_habit(db, name)
    assert current_streaks(db) == {"Read": 0}


def test_add_habit_23(db):

    def ago(n):
        return date(2027, 1, 1) - timedelta(days=n)
    add_habit(db, "Read")
    mark_done(db, "read")
    mark_done(db, " READ ", ago(0))
    assert habit_calendar(db) == {"2027-01-01": 1}
    assert list_habits(db) == [{"name": "Read", "done": True, "streak": 1, "best": 1}]


def test_add_habit_24(db):

    def ago(n):
        return date(2027, 1, 1) - timedelta(days=n)
    add_habit(db, "Yoga")
    mark_done(db, "Yoga", ago(1))
    mark_done(db, "Yoga", ago(2))
    toggle_today(db, "yoga")
    assert list_habits(db) == [{"name": "Yoga", "done": True, "streak": 3, "best": 3}]
    toggle_today(db, "Yoga")
    assert list_habits(db) == [{"name": "Yoga", "done": False, "streak": 2, "best": 2}]


def test_add_habit_25(db):

    def ago(n):
        return date(2027, 1, 1) - timedelta(days=n)
    add_habit(db, "Run")
    for n in range(5):
        mark_done(db, "Run", ago(n))
    unmark_done(db, "Run", ago(1))
    unmark_done(db, "Run", ago(1))
    assert list_habits(db) == [{"name": "Run", "done": True, "streak": 1, "best": 3}]
    unmark_done(db, "Run")
    assert list_habits(db) == [{"name": "Run", "done": False, "streak": 0, "best": 3}]


def test_add_habit_26(db):
    add_habit(db, "Run")
    for function in (mark_done, unmark_done):
        with pytest.raises(ValueError):
            function(db, "Run", date(2027, 1, 2))
    for function in (mark_done, unmark_done, toggle_today, remove_habit, habit_calendar):
        with pytest.raises(ValueError):
            function(db, "Swim")
    assert habit_calendar(db) == {}


def test_add_habit_27(db):
    add_habit(db, "Run")
    add_habit(db, "Read")
    mark_done(db, "Run")
    rename_habit(db, "run", " Jog ")
    rename_habit(db, "Jog", "JOG")
    for old, new in (("JOG", "read"), ("JOG", " "), ("Run", "Swim")):
        with pytest.raises(ValueError):
            rename_habit(db, old, new)
    assert current_streaks(db) == {"JOG": 1, "Read": 0}


def test_add_habit_28(db):
    for name in ("Run", "Read"):
        add_habit(db, name)
        mark_done(db, name)
    remove_habit(db, "RUN")
    assert habit_calendar(db) == {"2027-01-01": 1}
    add_habit(db, "Run")
    assert habit_calendar(db, "Run") == {}


def test_add_habit_29(db):

    def ago(n):
        return date(2027, 1, 1) - timedelta(days=n)
    for name in ("Walk", "art", "Yoga", "read"):
        add_habit(db, name)
    for name, n in (("Yoga", 0), ("Yoga", 1), ("Walk", 0), ("read", 1)):
        mark_done(db, name, ago(n))
    assert list(current_streaks(db).items()) == [("Yoga", 2), ("read", 1), ("Walk", 1), ("art", 0)]


def test_add_habit_30(db):

    def ago(n):
        return date(2027, 1, 1) - timedelta(days=n)
    add_habit(db, "Walk")
    add_habit(db, "art")
    for n in (0, 3, 6, 7):
        mark_done(db, "Walk", ago(n))
    assert week_progress(db) == [{"name": "art", "days_done": 0, "days": 7}, {"name": "Walk", "days_done": 3, "days": 7}]


def test_add_habit_31(db):

    def ago(n):
        return date(2027, 1, 1) - timedelta(days=n)
    add_habit(db, "Walk")
    add_habit(db, "Read")
    mark_done(db, "Walk")
    mark_done(db, "Read")
    mark_done(db, "Walk", ago(2))
    assert list(habit_calendar(db).items()) == [("2026-12-30", 1), ("2027-01-01", 2)]
    assert habit_calendar(db, " read ") == {"2027-01-01": 1}

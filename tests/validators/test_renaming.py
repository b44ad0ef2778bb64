import pytest

from growshell_validators.renaming import with_field_renamed


def renamed(source, old, new, stored=True):
    return with_field_renamed(source, old, new, ["f"], own=True, stored=stored)


def test_only_the_parameter_and_the_field_are_renamed():
    source = """def f(db, day: date = None):
    q = Query()
    db.table("day").update({"day": day.replace(day=1).day}, q.day == day)
    return f(db, day=day), f"{day}", "a day"
"""
    expected = """def f(db, when: date = None):
    q = Query()
    db.table("day").update({"when": when.replace(day=1).day}, q.when == when)
    return f(db, when=when), f"{when}", "a day"
"""
    assert renamed(source, "day", "when") == expected


def test_a_type_and_a_column_of_the_same_name_stay():
    source = 'def f(rows, date: date):\n    return rows[0]["date"] == date\n'
    assert renamed(source, "date", "on", stored=False) == 'def f(rows, on: date):\n    return rows[0]["date"] == on\n'


def test_a_name_in_use_is_refused():
    with pytest.raises(ValueError, match="has a total already"):
        renamed("def f(item):\n    total = item\n    return total\n", "item", "total")

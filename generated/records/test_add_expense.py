"""Tests of add_expense."""

import pytest
from add_expense import add_expense
from tinydb import TinyDB
from tinydb.storages import MemoryStorage


@pytest.fixture
def db():
    return TinyDB(storage=MemoryStorage)


def test_add_expense_1(db):
    add_expense(db, 100, "Groceries")
    assert db.all()[0]["amount"] == 100


def test_add_expense_2(db):
    add_expense(db, 50, "Dining out")
    assert db.all()[0]["amount"] == 50
    assert db.all()[0]["category"] == "Dining out"

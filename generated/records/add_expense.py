"""Record a category expense."""

from tinydb import TinyDB


def add_expense(db: TinyDB, amount: float, category: str) -> None:
    """Record a category expense."""
    db.insert({"amount": amount, "category": category})

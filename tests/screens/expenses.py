"""A scripted application, and the replies that build it."""

from tests.replies import fenced

PLAN = {
    "description": "Keep expenses and budgets.",
    "records": "Table expenses: item, amount, day. Table budgets: item, limit.",
    "functions": [
        {
            "description": "Record an expense.",
            "signature": "spend(db: TinyDB, item: str, amount: float, day: date | None = None) -> None",
        },
        {"description": "List the expenses.", "signature": "expenses(db: TinyDB) -> list[dict]"},
        {"description": "Set a budget.", "signature": "budget(db: TinyDB, item: str, limit: float) -> None"},
        {"description": "Remove the expenses of an item.", "signature": "drop(db: TinyDB, item: str) -> None"},
        {"description": "Total by item.", "signature": "totals(db: TinyDB) -> dict[str, float]"},
    ],
    "clock": True,
    "screen": {
        "title": "Money",
        "panels": [{"show": "expenses"}, {"show": "totals", "as": "bars"}],
        "actions": [
            {"key": "a", "call": "spend"},
            {"key": "x", "call": "drop", "from_row": {"item": "item"}},
        ],
    },
    "sentences": [
        {"say": "I spent {amount} on {item}", "call": "spend"},
        {"say": "forget about {item}", "call": "drop"},
        {"say": "bought for {amount}: {item}", "call": "spend"},
    ],
}
FUNCTIONS = {
    "spend": """def spend(db, item, amount, day=None):
    db.table("expenses").insert({"item": item, "amount": amount, "day": day or date.today()})
""",
    "expenses": """def expenses(db):
    return [dict(row) for row in db.table("expenses").all()]
""",
    "budget": """def budget(db, item, limit):
    db.table("budgets").upsert({"item": item, "limit": limit}, Query().item == item)
""",
    "drop": """def drop(db, item):
    if not db.table("expenses").remove(Query().item == item):
        raise ValueError(f"There is no {item}.")
""",
    "totals": """def totals(db):
    sums = {}
    for row in db.table("expenses").all():
        sums[row["item"]] = sums.get(row["item"], 0) + row["amount"]
    return sums
""",
}
SOURCE = "\n\n".join(FUNCTIONS.values())
TESTS = """
def test_spending(db):
    spend(db, "tea", 2.5, date(2030, 1, 5))
    spend(db, item="bus", amount=3.0)
    budget(db, "tea", 20.0)
    assert [row["item"] for row in expenses(db)] == ["tea", "bus"]
    assert totals(db) == {"tea": 2.5, "bus": 3.0}

def test_dropping(db):
    spend(db, "tea", 2.5)
    spend(db, "bus", 1.0)
    drop(db, "tea")
    assert totals(db) == {"bus": 1.0}
"""


def script_app(model, plan=PLAN, candidates=(SOURCE,)):
    model.on("decide", {"action": "app", "name": "money"}).on("app", plan).on("tests", fenced(TESTS))
    model.on("candidate", *map(fenced, candidates)).on("repair", fenced(candidates[-1]))

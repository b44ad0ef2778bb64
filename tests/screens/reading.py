"""A hand-written app with every kind of panel and control."""

from datetime import date, timedelta

from growshell.runner.data import write_data
from growshell.runner.values import to_stored
from tests.libraries import stock

SOURCE = '''# /// script
# [tool.growshell.screen]
# title = "Books"
# money = ["price", "spent"]
# panels = [
#   { show = "shelf" },
#   { show = "summary" },
#   { show = "finished", as = "checklist" },
#   { show = "progress", as = "progress" },
#   { show = "by_genre", as = "bars" },
#   { show = "days", as = "calendar", title = "Reading days" },
#   { show = "pages_by_day", as = "line" },
#   { show = "advice" },
# ]
# actions = [
#   { key = "a", call = "add_book", choices = { genre = "books.genre" } },
#   { key = "r", call = "read", from_row = { title = "title" } },
#   { key = "space", call = "toggle", title = "Finish", from_row = { title = "title" } },
#   { key = "delete", call = "remove", from_row = { title = "title" } },
# ]
# ///
"""Track books."""

from datetime import date
from typing import Literal

from tinydb import Query, TinyDB


def add_book(
    db: TinyDB, title: str, pages: int, genre: str = "novel", form: Literal["paper", "audio"] = "paper",
    lent: bool = False, price: float = 0,
) -> None:
    """Put a book on the shelf."""
    if db.table("books").contains(Query().title == title):
        raise ValueError(f"You already have {title}.")
    book = {"title": title, "pages": pages, "genre": genre, "form": form, "lent": lent, "price": price}
    db.table("books").insert(book | {"done": False})


def read(db: TinyDB, title: str, pages: int, day: date) -> str:
    db.table("log").insert({"title": title, "pages": pages, "day": day})
    return f"Read {pages} pages."


def toggle(db: TinyDB, title: str) -> None:
    books = db.table("books")
    books.update({"done": not books.get(Query().title == title)["done"]}, Query().title == title)


def remove(db: TinyDB, title: str) -> None:
    db.table("books").remove(Query().title == title)


def shelf(db: TinyDB) -> list[dict]:
    books = sorted(db.table("books"), key=lambda book: book["done"])
    return [{name: book[name] for name in ("title", "genre", "pages", "price")} for book in books]


def summary(db: TinyDB) -> dict:
    books = db.table("books").all()
    return {"books": len(books), "done": sum(b["done"] for b in books), "spent": sum(b["price"] for b in books)}


def finished(db: TinyDB) -> list[dict]:
    return [{"title": book["title"], "done": book["done"]} for book in db.table("books")]


def progress(db: TinyDB) -> list[dict]:
    log = db.table("log").all()
    return [
        {"title": b["title"], "read": sum(e["pages"] for e in log if e["title"] == b["title"]), "of": b["pages"]}
        for b in db.table("books")
    ]


def by_genre(db: TinyDB, least: int = 0) -> dict[str, int]:
    totals = {}
    for book in db.table("books"):
        totals[book["genre"]] = totals.get(book["genre"], 0) + book["pages"]
    return {genre: pages for genre, pages in totals.items() if pages >= least}


def days(db: TinyDB) -> list[date]:
    return [entry["day"] for entry in db.table("log")]


def pages_by_day(db: TinyDB) -> dict[date, int]:
    return {entry["day"]: entry["pages"] for entry in db.table("log")}


def advice(db: TinyDB) -> str:
    return f"## Next\\n\\n- You have **{len(db.table('books'))}** books.\\n- Read a little each day."
'''
BOOKS = [
    ("Emma", 474, "novel", 8.99),
    ("Walden", 352, "essays", 12.5),
    ("The Voyage of the Beagle", 432, "travel", 15),
    ("Middlemarch", 880, "novel", 10.25),
]


def stock_books(home, source=SOURCE):
    stock(home, "books", source, typed_data=True)
    books = [
        {"title": title, "pages": pages, "genre": genre, "form": "paper", "lent": False, "price": price, "done": False}
        for title, pages, genre, price in BOOKS
    ]
    log = [
        {"title": BOOKS[ago % 3][0], "pages": 10 + ago * 7 % 30, "day": date.today() - timedelta(ago)}
        for ago in range(24)
        if ago % 5 != 4
    ]
    tables = {"books": books, "log": log}
    write_data(
        home, "books", {name: to_stored({str(n): row for n, row in enumerate(tables[name], 1)}) for name in tables}
    )

"""Requests about the user's files, tables and data, end to end on a scripted model."""

import csv
import io
import os
from datetime import datetime

import openpyxl
import pytest

from tests.replies import job, pick, script_build

TOTALS = """
def total_by(rows, column, group):
    totals = {}
    for row in rows:
        totals[row[group]] = totals.get(row[group], 0) + row[column]
    return totals
"""
TOTALS_TESTS = """
assert total_by([{"k": "a", "v": 1}, {"k": "a", "v": 2}], "v", "k") == {"a": 3}
assert total_by([{"k": "a", "v": 1}, {"k": "b", "v": 5}], "v", "k") == {"a": 1, "b": 5}
"""
RENAME = """
def rename_by_date(folder):
    names = []
    for photo in sorted(folder.glob("*.jpg")):
        day = datetime.fromtimestamp(photo.stat().st_mtime).date()
        names.append(photo.rename(folder / f"{day}.jpg").name)
    return names
"""
RENAME_TESTS = """
def test_one(tmp_path):
    (tmp_path / "a.jpg").write_text("a")
    os.utime(tmp_path / "a.jpg", (43200, 43200))
    rename_by_date(tmp_path)
    assert (tmp_path / "1970-01-01.jpg").read_text() == "a"

def test_others_stay(tmp_path):
    (tmp_path / "a.txt").write_text("a")
    assert rename_by_date(tmp_path) == []
"""
ADD = "def add_expense(db, amount, category):\n    return db.insert({'amount': amount, 'category': category})"
ADD_TESTS = """
def test_one(db):
    add_expense(db, 3, "tea")
    assert db.all() == [{"amount": 3, "category": "tea"}]

def test_two(db):
    add_expense(db, 1, "a")
    assert add_expense(db, 2, "b") == 2
"""
SPENT = "def spent_on(db, category):\n    return sum(row['amount'] for row in db.all() if row['category'] == category)"
SPENT_TESTS = """
def test_sum(db):
    add_expense(db, 3, "tea")
    add_expense(db, 4, "tea")
    add_expense(db, 9, "bus")
    assert spent_on(db, "tea") == 7

def test_none(db):
    assert spent_on(db, "tea") == 0
"""


def script_totals(server, rows):
    signature = "total_by(rows: list[dict], column: str, group: str) -> dict"
    arguments = {"rows": rows, "column": "amount", "group": "category"}
    script_build(server, job(signature, "Total a column by group.", arguments), TOTALS, TOTALS_TESTS)


def script_expense(server, amount=12.5, category="lunch"):
    need = job(
        "add_expense(db: TinyDB, amount: float, category: str) -> int",
        "Record an expense.",
        {"amount": amount, "category": category},
    )
    script_build(server, need, ADD, ADD_TESTS)


@pytest.fixture
def photos(tmp_path, server):
    folder = tmp_path / "photos"
    folder.mkdir()
    for name, day in (("x.jpg", 1), ("y.jpg", 2)):
        (folder / name).write_text(name)
        os.utime(folder / name, (datetime(2030, 5, day, 12).timestamp(),) * 2)
    need = job("rename_by_date(folder: Path) -> list[str]", "Rename photos by date.", {"folder": "photos"})
    script_build(server, need, RENAME, RENAME_TESTS)
    return folder


def test_a_workbook_is_totalled_and_the_model_sees_only_its_columns(cli, server, tmp_path):
    book = openpyxl.Workbook()
    for row in (["category", "amount"], ["zzfood", 12.5], ["zzbus", 3.5], ["zzfood", 1]):
        book.active.append(row)
    book.save(tmp_path / "march.xlsx")
    script_totals(server, "march.xlsx")
    assert cli("ask", "--json", "total the amount column of march.xlsx by category").json["result"] == {
        "zzfood": 13.5,
        "zzbus": 3.5,
    }
    sent = " ".join(request.text for request in server.requests)
    assert "'amount' (" in sent and "zzfood" not in sent
    book.save(tmp_path / "april.xlsx")
    again = cli("ask", "--format", "csv", "total the amount column of april.xlsx by category")
    assert again.out.split() == ["key,value", "zzfood,13.5", "zzbus,3.5"]


def test_piped_rows_are_the_requests_data(cli, server):
    script_totals(server, "-")
    first = cli("ask", "--json", "total amount by category", stdin=b"category;amount\na;1,5\na;2,25\n").json
    second = cli("ask", "--json", "total amount by category", stdin=b"category,amount\nb,4\n").json
    assert (first["result"], second["result"], second["usage"]["calls"]) == ({"a": 3.75}, {"b": 4}, 0)


def test_content_reaches_a_remote_model_only_with_approval(cli, server, answers, tmp_path):
    (tmp_path / "app.log").write_text("zzline one\n")
    need = job("last_event(file: Path) -> int", "Read the last event.", {"file": "app.log"})
    script_build(
        server, need, "def last_event(file):\n    return int(file.read_text())", "assert last_event(tmp_path) == 1"
    )
    assert cli("ask", "last event in app.log").code == 3
    assert "zzline" in answers.asked[0].evidence
    assert all("zzline" not in request.text for request in server.requests)
    answers.append("y")
    cli("ask", "last event in app.log")
    assert any("zzline" in request.text for request in server.requests)


def test_a_rename_waits_is_applied_as_shown_and_can_be_undone(cli, photos):
    waiting = cli("ask", "--json", "rename the pictures in photos by date")
    assert (waiting.code, waiting.json["route"]) == (4, "built"), waiting.err
    assert sorted(os.listdir(photos)) == ["x.jpg", "y.jpg"]
    assert "2030-05-01.jpg" in cli("proposals", "show", waiting.json["pending"]["id"]).out
    assert cli("proposals", "accept", waiting.json["pending"]["id"]).code == 0
    assert sorted(os.listdir(photos)) == ["2030-05-01.jpg", "2030-05-02.jpg"]
    assert cli("undo").code == 0
    assert sorted(os.listdir(photos)) == ["x.jpg", "y.jpg"]


def test_two_files_renamed_to_one_name_are_shown_as_a_loss_first(cli, photos, answers):
    os.utime(photos / "y.jpg", (os.path.getmtime(photos / "x.jpg"),) * 2)
    answers += ["n", "n"]
    assert cli("ask", "rename the pictures in photos by date").code == 3
    assert "lo" in answers.asked[1].text.lower() and "x.jpg" in answers.asked[1].evidence
    assert sorted(os.listdir(photos)) == ["x.jpg", "y.jpg"]


def test_a_standing_approval_covers_one_folder(cli, photos, answers, tmp_path):
    answers += ["n", "a"]
    cli("ask", "rename the pictures in photos by date")
    (photos / "z.jpg").write_text("z")
    assert cli("run", "rename_by_date", "--folder", "photos").code == 0
    (tmp_path / "w.jpg").write_text("w")
    assert cli("run", "rename_by_date", "--folder", ".").code == 4


def test_a_path_that_only_the_model_named_waits(cli, photos, answers):
    ran = cli("ask", "rename these by date")
    assert ran.code == 4
    assert "You did not name photos" in answers.asked[0].text


def test_an_appended_line_is_appended_once_however_often_validation_ran(cli, server, tmp_path):
    (tmp_path / "todo.txt").write_text("one\n")
    code = "def append_line(file, line):\n    with file.open('a') as out:\n        out.write(line + '\\n')"
    tests = "\n".join(
        f"def test_{word}(tmp_path):\n    file = tmp_path / 'f'\n    file.write_text('a\\n')\n"
        f"    append_line(file, '{word}')\n    assert file.read_text() == 'a\\n{word}\\n'"
        for word in ("b", "cd")
    )
    need = job("append_line(file: Path, line: str) -> None", "Append a line.", {"file": "todo.txt", "line": "two"})
    script_build(server, need, code, tests)
    assert cli("ask", "--yes", "append 'two' to todo.txt").code == 0
    assert (tmp_path / "todo.txt").read_text() == "one\ntwo\n"


def test_a_later_request_about_the_same_data_adds_a_function_to_its_module(cli, server, home):
    script_expense(server)
    assert cli("ask", "log 12.50 for lunch").code == 0
    assert cli("ask", "--json", "log 4 for lunch").json["usage"]["calls"] == 0
    script_build(
        server,
        job("spent_on(db: TinyDB, category: str) -> float", "Total what was spent.", {"category": "lunch"})
        | {"module": "add_expense"},
        SPENT,
        SPENT_TESTS,
    )
    total = cli("ask", "--json", "what did I spend on lunch?").json
    assert (total["capability"], total["result"]) == ("add_expense", 16.5), total
    # Validation ran both functions many times, and left the real rows alone.
    assert [row["amount"] for row in cli("data", "add_expense", "--json").json] == [12.5, 4]
    assert cli("check").code == 0
    assert not [path for path in home.library.rglob("*.*") if path.is_file() and b"lunch" in path.read_bytes()]
    cli("undo")
    assert cli("run", "add_expense.spent_on", "--category", "lunch").out == "12.5\n"


def test_a_likely_call_on_own_data_runs_and_an_unlikely_follow_up_is_shown_first(cli, server, answers):
    script_expense(server)
    cli("ask", "log 12.50 for lunch")
    cli("config", "model_profile", "small")
    server.on("decide", pick("add_expense", amount=3, category="gum")).on("check", "Yes.")
    assert cli("ask", "I blew 3 on gum").code == 0
    server.on("decide", pick("add_expense", amount=4, category="tea") | {"standalone": False}).on("check", "No.")
    waiting = cli("ask", "--json", "and 4, tea").json
    assert "add_expense(amount=4, category='tea')" in waiting["pending"]["question"]
    assert len(cli("data", "add_expense", "--json").json) == 2
    cli("proposals", "accept", waiting["pending"]["id"])
    assert len(cli("data", "add_expense", "--json").json) == 3


def test_what_waits_is_resumed_in_the_folder_that_it_was_asked_in(cli, photos, monkeypatch, tmp_path):
    asked = cli("ask", "--json", "rename these by date").json
    (tmp_path / "elsewhere" / "photos").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "elsewhere")
    previewed = cli("proposals", "--json", "accept", asked["pending"]["id"]).json
    cli("proposals", "accept", previewed["pending"]["id"], "--answer", "always")
    assert sorted(os.listdir(photos)) == ["2030-05-01.jpg", "2030-05-02.jpg"]
    assert [row["of"] for row in cli("grants", "--json").json] == [str(photos)]


def test_markdown_becomes_an_html_file_beside_it(cli, server, answers, tmp_path):
    (tmp_path / "notes.md").write_text("# Plans\nRest & read\n")
    code = (
        "def to_html(file):\n    lines = [html.escape(line) for line in file.read_text().splitlines()]\n"
        "    tags = [f'<h1>{line[2:]}</h1>' if line[:2] == '# ' else f'<p>{line}</p>' for line in lines]\n"
        "    file.with_suffix('.html').write_text(''.join(tags))\n    return file.with_suffix('.html')"
    )
    tests = "\n".join(
        f"def test_{tag}(tmp_path):\n    (tmp_path / 'a.md').write_text('{text}')\n"
        f"    assert '<{tag}>' in to_html(tmp_path / 'a.md').read_text()"
        for tag, text in (("h1", "# A"), ("p", "b"))
    )
    need = job("to_html(file: Path) -> Path", "Turn Markdown into HTML.", {"file": "notes.md"}, result="open")
    script_build(server, need, code, tests)
    answers += ["y", "y"]
    assert cli("ask", "turn notes.md into HTML").out == f"{tmp_path / 'notes.html'}\n"
    assert (tmp_path / "notes.html").read_text() == "<h1>Plans</h1><p>Rest &amp; read</p>"


def test_exported_data_reads_back_as_it_was_stored(cli, tmp_path):
    source = (
        "from tinydb import TinyDB\n\n\ndef jot(db: TinyDB, text: str) -> int:\n    return db.insert({'text': text})"
    )
    (tmp_path / "jot.py").write_text(f'"""Keep a note."""\n\n{source}\n')
    cli("add", "jot.py")
    notes = ["two\r\nlines", "a\tb", "last"]
    for note in notes:
        cli("run", "jot", "--text", note)
    exported = cli("data", "jot", "--format", "csv").out
    assert [row["text"] for row in csv.DictReader(io.StringIO(exported, newline=""))] == notes

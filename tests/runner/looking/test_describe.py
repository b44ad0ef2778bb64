import gzip
import json
import os
import random
import re
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import xlwt
from PIL import Image

from growshell.cancel import Cancel
from growshell.front import Unattended
from growshell.runner.looking.description import Focus
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.parser import Parser
from growshell.runner.looking.paths import describe, describe_file
from growshell.runner.looking.reply import describe_reply
from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.shell import Shell
from tests.documents import pdf, word, workbook


@pytest.fixture
def shell(home):
    return Shell(home, Unattended())


@pytest.fixture
def look(shell):
    """Every file here holds the word Zebra, which no shape may."""

    def look(path, words="", characters=1500):
        found = describe(shell, path, words, characters)
        assert len(found.content) <= characters
        assert "\n" not in found.shape
        assert "zebra" not in found.shape.lower()
        return found

    return look


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def with_part_changed(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for each, content in parts.items():
            archive.writestr(each, change(content) if each == name else content)


def test_a_table_shows_values_as_a_program_gets_them(look, tmp_path):
    text = "Statement\n\nName;Amount\nZebra;1.200,50\nMüller;3,10\nTotal;1.203,60\n"
    shape, content = look(written(tmp_path / "a.csv", text))
    assert "2 rows with the columns 'Name' (str), 'Amount' (float), named in line 3" in shape
    assert "'Zebra', 1200.5" in content
    assert "line 6 (a total)" in content
    assert "line 6: Total;1.203,60" in content


def test_a_column_in_doubt_is_shown_as_the_file_has_it(look, tmp_path):
    shape, content = look(written(tmp_path / "a.csv", "name,day\nZebra,01/02/2024\nBo,03/04/2024\n"))
    assert "1 column in doubt" in shape
    assert "line 3: Bo,03/04/2024" in content


def test_an_untidy_table_is_reported_with_its_lines(look, tmp_path):
    shape, content = look(written(tmp_path / "a.csv", 'name,note\nZebra,"open\nBo,x\n'))
    assert "untidy" in shape
    assert "quote that is not closed" in content
    assert 'line 2: Zebra,"open' in content


def test_of_a_huge_table_only_the_start_is_read(look, tmp_path, monkeypatch):
    monkeypatch.setattr("growshell.runner.looking.text.START_BYTES", 5000)
    rows = "".join(f'{number},"Zebra\nline"\n' for number in range(5000))
    shape, content = look(written(tmp_path / "a.csv", "id,note\n" + rows), "row 77")
    assert "only its start was looked at, which is a table of" in shape
    assert "row 77:" in content


def test_a_workbook_shows_every_sheet_with_formulas_and_odd_cells(look, tmp_path):
    claim = [["Item", "Amount"], ["Zebra", 420], ["Taxi", "38.50"], ["Total", "=SUM(B2:B3)"]]
    doubled = [["n", "twice"], *([n, f"=A{n}*2"] for n in range(2, 9)), [9, "=A9*3"]]
    path = workbook(tmp_path / "a.xlsx", Claim=claim, Doubled=doubled, Blank=[])
    with_part_changed(path, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>420</v>", xml))
    shape, content = look(path, characters=3000)
    assert "3 sheets" in shape and "'Blank' is empty" in shape and "SUM" not in shape
    assert "B3 holds '38.50', a number stored as text" in content
    assert "B4: =SUM(B2:B3) gives 420" in content
    assert "B2: =A2*2 has no saved value, and likewise in 6 more, down to B8" in content
    assert "B9: =A9*3" in content
    assert "Zebra" not in look(tmp_path / "a.xlsx#Doubled").content
    assert "no such sheet" in look(tmp_path / "a.xlsx#Other").shape


def test_an_old_workbook(look, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Old")
    for place, value in enumerate(["name", "size", "Zebra", 3]):
        sheet.write(*divmod(place, 2), value)
    book.save(tmp_path / "a.xls")
    assert "'Zebra', 3" in look(tmp_path / "a.xls").content


def test_json_and_json_lines(look, tmp_path):
    people = [{"name": f"Zebra {number}", "tags": ["x"]} for number in range(300)]
    shape, content = look(written(tmp_path / "a.json", json.dumps({"people": people})), "who is 217")
    assert '{"people": [{"name": str, "tags": [str, ...]}, ...]}' in shape
    assert '["people"][217]: {"name": "Zebra 217"' in content
    lines = look(written(tmp_path / "a.jsonl", '{"name": "Zebra"}\n{"name": "Bo"}\n'))
    assert "JSON Lines: a table of 2 rows with the columns 'name' (str)" in lines.shape
    assert "not valid JSON" in look(written(tmp_path / "b.json", '{"Zebra": ')).shape
    assert "not valid JSON" in look(written(tmp_path / "c.json", "[" * 100_000)).shape


def test_a_database_is_read_with_its_log_and_left_as_it_was(look, tmp_path):
    path = tmp_path / "a?.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("""PRAGMA journal_mode=WAL; CREATE TABLE "a""b" (name TEXT, photo BLOB);
            INSERT INTO "a""b" VALUES ('Zebra', x'00ff'); CREATE VIEW every AS SELECT 1""")
        while_open = look(path)
    before = path.read_bytes()
    for shape, content in (while_open, look(path)):
        assert """'a"b' has 1 row with the columns 'name' (TEXT), 'photo' (BLOB); views: 'every'""" in shape
        assert "Zebra" in content
    assert (path.read_bytes(), list(tmp_path.glob("a?.db*"))) == (before, [path])


def test_a_log_shows_its_start_its_end_and_the_lines_asked_about(look, tmp_path):
    lines = [f"Zebra served request {number}" for number in range(1, 5001)]
    lines[3000] = "x" * 5000 + " disk failure"
    shape, content = look(written(tmp_path / "a.log", "\n".join(lines)), "any failure?")
    assert "5,000 lines" in shape
    assert all(part in content for part in ("line 1: ", "line 3001: …", "disk failure", "line 5000: "))


def test_a_sparse_log_of_gigabytes(look, tmp_path):
    with (tmp_path / "a.log").open("wb") as file:
        file.write(b"Zebra started\n")
        file.seek(5 * 2**30)
        file.write(b"cut off\nstopped\n")
    shape, content = look(tmp_path / "a.log")
    assert "only the first 1 line and the end" in shape
    assert "Zebra started" in content and "stopped" in content


def test_a_pdf_shows_the_page_asked_about(look, tmp_path):
    pages = [f"Zebra page with nothing of note on it, number {number}" for number in range(30)]
    pages[20] = "Amount due 12.50"
    shape, content = look(pdf(tmp_path / "a.pdf", *pages), "the amount", 400)
    assert "30 pages" in shape
    assert "page 21: Amount due 12.50" in content
    assert "encrypted" in look(pdf(tmp_path / "b.pdf", "Zebra", password="secret")).shape


def test_a_document_tells_of_placeholders_that_are_split(look, tmp_path):
    path = word(tmp_path / "a.docx", ["Dear {{Na", "me}},"], ["{{Whole}}"], table=["Zebra", "3"], header="Ref")
    shape, content = look(path)
    assert "2 paragraphs, 1 table, a header, 1 placeholder split over runs" in shape
    assert "{{Name}} is split over runs: ['Dear {{Na', 'me}},']" in content
    assert "table 0 row 0: Zebra | 3" in content


def test_an_images_place_and_date_are_content(look, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[36867] = "2025:07:14 10:00:00"
    exif.get_ifd(0x8825)[2] = (48.0, 8.0, 15.0)
    Image.new("RGB", (64, 32)).save(tmp_path / "a.jpg", exif=exif)
    shape, content = look(tmp_path / "a.jpg")
    assert shape.endswith("JPEG image of 64 x 32 pixels, RGB, with the EXIF fields DateTimeOriginal, GPSInfo")
    assert "2025:07:14" in content and "GPSLatitude (48.0" in content


def test_archives(look, tmp_path):
    member = written(tmp_path / "Zebra.txt", "Zebra")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        archive.write(member, member.name)
        tar.add(member, member.name)
    for name in ("a.zip", "a.tgz"):
        shape, content = look(tmp_path / name)
        assert ("archive of 1 file (1 .txt)" in shape, content) == (True, "Zebra.txt (5 bytes)")
    assert look(written(tmp_path / "a.log.gz", gzip.compress(b"Zebra\n"))).content == "Zebra"


def test_a_folder_of_like_documents_shows_some_of_them_and_follows_no_link(look, tmp_path):
    folder = tmp_path / "invoices"
    folder.mkdir()
    pdf(folder / "Zebra.pdf", "Total 5")
    pdf(folder / "b.pdf", "Gesamtbetrag 7")
    written(folder / "notes.txt", "unasked")
    (folder / "link.pdf").symlink_to(pdf(tmp_path / "other.pdf", "unasked"))
    content = look(folder).content
    assert "Total 5" in content and "Gesamtbetrag 7" in content and "unasked" not in content


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", b"", "empty"),
        ("a.xlsx", b"PK\x03\x04Zebra", "damaged"),
        ("a.docx", b"PK\x03\x04Zebra", "damaged"),
        ("a.zip", b"PK\x03\x04Zebra", "damaged"),
        ("a.pdf", b"%PDF-1.4 Zebra", "damaged"),
        ("a.pdf", b"Zebra", "misnamed"),
        ("a.png", b"\x89PNG Zebra", "damaged"),
        ("a.db", b"SQLite format 3\0" + b"Zebra" * 300, "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.docx", b"\xd0\xcf\x11\xe0Zebra", "password"),
        ("a.bin", bytes(range(256)) * 8, "binary"),
    ],
)
def test_a_file_that_cannot_be_read_is_described_as_that(look, tmp_path, name, content, said):
    assert said in look(written(tmp_path / name, content)).shape


def test_a_document_that_unpacks_past_the_memory_limit(look, shell, tmp_path):
    shell.settings = replace(shell.settings, memory_mb=200)
    with (
        zipfile.ZipFile(word(tmp_path / "good.docx")) as good,
        zipfile.ZipFile(tmp_path / "a.docx", "w", 8, compresslevel=1) as bomb,
    ):
        for name in good.namelist():
            with bomb.open(name, "w") as part:
                part.writelines([b" " * 2**20] * 250 if name == "word/document.xml" else [good.read(name)])
    assert "too large" in look(tmp_path / "a.docx").shape


def test_documents_share_one_limit_on_time(home, settings, tmp_path):
    with Parser(home, settings, Cancel(), seconds_in_all=0) as parser:
        shape, _ = describe_file(parser, pdf(tmp_path / "a.pdf", "text"), "a.pdf", Focus("", 100))
    assert "took too long" in shape


def test_pipes_the_home_and_the_system_are_never_opened(look, home, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    assert "not opened" in look(tmp_path / "pipe.csv").shape
    (tmp_path / "link.txt").symlink_to(written(home.root / "private.txt", "Zebra"))
    (tmp_path / "book.xlsx").symlink_to(home.root / "private.txt")
    for path in (tmp_path / "link.txt", tmp_path / "book.xlsx#A", home.root, Path("/dev/null")):
        assert look(path) == ("private to growshell or the system, and never opened", "")
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    assert "cannot be read" in look(tmp_path / "loop").shape


def test_a_web_page_is_its_text(shell):
    body = b"<title>Zebra</title><script>hidden()</script><h1>Prices</h1><table><tr><td>Tea<td><p>3 &amp; up</table>"
    request = HttpRequest("GET", "https://example.org/prices?key=private", (), b"")
    reply = HttpReply(200, "OK", (("Content-Type", "text/html; charset=utf-8"),), body)
    shape, content = describe_reply(shell, request, reply, "", 500)
    assert shape.startswith("GET https://example.org/prices?key=* -> 200") and "1 heading, 1 table" in shape
    assert content == "title: Zebra\nh1: Prices\ntr: Tea | 3 & up"
    assert '{"price": int}' in describe_reply(shell, request, HttpReply(200, "", (), b'{"price": 3}'), "", 500).shape


def test_an_excerpt_keeps_to_its_room_and_its_order():
    chance = random.Random(1)
    for _ in range(300):
        passages = [Passage(str(n), "word " * chance.randrange(80)) for n in range(chance.randrange(40))]
        characters = chance.randrange(900)
        shown = excerpt(passages, "word", characters)
        places = [int(line.partition(":")[0]) for line in shown.splitlines() if line != "…"]
        assert len(shown) <= characters and places == sorted(places)


def test_the_command_prints_inert_text_or_json(cli, tmp_path):
    written(tmp_path / "a.txt", "\x1b[2Jred\x1b[0m\n" * 21)
    assert "\\x1b[2J" in cli("look", "a.txt").out
    assert cli("look", "a.txt", "--json").json["shape"].endswith("text of 21 lines")
    assert "There is no b.txt" in cli("look", "b.txt").err

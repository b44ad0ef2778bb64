import gzip
import io
import random
import zipfile

import openpyxl
import pytest
from PIL import Image

from growshell.cancel import Cancel
from growshell.runner.looking.parser import Parser
from growshell.runner.looking.plain_digest import plain_digest
from growshell.runner.looking.written import contents_of
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell_validators.matrix import Test
from tests.documents import pdf, word, workbook


@pytest.fixture
def groups(home, settings):
    """For each file, the place of the first that agrees with it."""
    with Parser(home, settings, Cancel()) as parser:

        def groups(*paths):
            assert len({path.read_bytes() for path in paths}) == len(paths)
            found = list(contents_of({str(path): path.name for path in paths}, parser).values())
            return [found.index(each) for each in found]

        yield groups


def written(path, content):
    path.write_bytes(content)
    return path


def test_workbooks_agree_by_their_cells(groups, tmp_path):
    rows = [["a", 1], ["b", "=B1*2"]]
    plain = workbook(tmp_path / "plain.xlsx", Sheet=rows)
    book = openpyxl.load_workbook(plain)
    book.active.title = "Sheet1"
    book.active["A1"].font = book.active["F9"].font = openpyxl.styles.Font(bold=True)
    book.active.column_dimensions["A"].width = 40
    book.save(tmp_path / "styled.xlsx")
    book.active["B2"].data_type = "s"
    book.save(tmp_path / "no formula.xlsx")
    others = [
        workbook(tmp_path / "text.xlsx", Sheet=[["a", "1"], rows[1]]),
        workbook(tmp_path / "moved.xlsx", Sheet=[[], *rows]),
        workbook(tmp_path / "named.xlsx", March=rows),
    ]
    assert groups(plain, tmp_path / "styled.xlsx", tmp_path / "no formula.xlsx", *others) == [0, 0, 2, 3, 4, 5]


def test_documents_agree_by_their_text(groups, tmp_path):
    letters = [
        word(tmp_path / "a.docx", ["Dear Ann"], table=["x"]),
        word(tmp_path / "b.docx", ["Dear ", "Ann"], table=["x"]),
        word(tmp_path / "c.docx", ["Dear Ann"], table=["y"]),
        word(tmp_path / "d.docx", ["Dear Ann"], table=["x"], header="Draft"),
    ]
    assert groups(*letters) == [0, 0, 2, 3]
    pages = [
        pdf(tmp_path / "a.pdf", "a", "b"),
        pdf(tmp_path / "b.pdf", "a", "b", size=9),
        pdf(tmp_path / "c.pdf", "b", "a"),
    ]
    assert groups(*pages) == [0, 0, 2]


def test_images_agree_by_their_pixels(groups, tmp_path):
    image = Image.new("RGB", (8, 8), "red")
    image.save(tmp_path / "a.png")
    image.convert("RGBA").save(tmp_path / "b.png", compress_level=0)
    image.putpixel((7, 7), (0, 0, 0))
    image.save(tmp_path / "c.png")
    assert groups(*(tmp_path / f"{name}.png" for name in "abc")) == [0, 0, 2]


def test_archives_agree_by_their_members(groups, tmp_path):
    def zipped(name, members, compression=zipfile.ZIP_STORED):
        with zipfile.ZipFile(tmp_path / name, "w", compression) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return tmp_path / name

    first = zipped("a.zip", {"d/x": "1", "y": "2"})
    second = zipped("b.zip", {"y": "2", "d/": "", "d/x": "1"}, zipfile.ZIP_DEFLATED)
    assert groups(first, second, zipped("c.zip", {"d/x": "2", "y": "1"})) == [0, 0, 2]
    packed = [written(tmp_path / f"{n}.gz", gzip.compress(text, mtime=n)) for n, text in enumerate([b"a", b"a", b"b"])]
    assert groups(*packed) == [0, 0, 2]


def test_damaged_documents_are_known_by_their_bytes(groups, tmp_path):
    assert groups(written(tmp_path / "a.xlsx", b"PK\3\4\xff"), written(tmp_path / "b.xlsx", b"PK\3\4\xfe")) == [0, 1]


def test_line_endings_count_only_in_a_short_text_that_is_no_table(groups, tmp_path):
    def forms(suffix, lines):
        texts = [b"a,b\n" * lines, b"a,b\r\n" * lines, (b"a,b\n" * lines)[:-1], b"a,b\n" * lines + b"\n"]
        return [written(tmp_path / f"{number}{suffix}", text) for number, text in enumerate(texts)]

    assert groups(*forms(".txt", 2)) == [0, 1, 2, 3]
    for suffix, lines in ((".csv", 2), (".csv", 1000), (".csv", 1024), (".txt", 5000)):
        assert groups(*forms(suffix, lines)) == [0, 0, 0, 3]


def test_a_digest_does_not_depend_on_where_a_chunk_ends(monkeypatch):
    monkeypatch.setattr("growshell.runner.looking.plain_digest._CHUNK_BYTES", 3)
    chance = random.Random(1)
    for _ in range(200):
        text = bytes(chance.choices(b"ab\n", k=12))
        assert plain_digest(io.BytesIO(text)) == plain_digest(io.BytesIO(text.replace(b"\n", b"\r\n")))
    assert plain_digest(io.BytesIO(b"\0\n")) != plain_digest(io.BytesIO(b"\0\r\n"))


def test_candidates_that_write_the_same_content_have_equal_cells(home, settings, tmp_path):
    source = "import gzip\ndef f(to): to.write_bytes(gzip.compress({!r}, mtime={}))"
    candidates = [source.format(b"a", 1), source.format(b"a", 2), source.format(b"b", 1)]
    tests = [Test("f(tmp_path / 'a.gz')"), Test("f(given['to'])", given={"to": tmp_path / "a.gz"})]
    with Trials(home, settings, Program("sample", ""), Cancel()) as trials:
        first, second, third = trials(candidates, tests)
    assert first == second
    assert first[1].passed, first[1].error
    assert first[0] != third[0] and first[1] != third[1]

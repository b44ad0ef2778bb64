import io
import json
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from growshell.errors import BadInput
from growshell.runner.tables import Column, file_kind, grid, read_table, reading, shape_of, write_rows
from growshell.runner.tables.doubts import Unsettled

ROWS = [
    {"id": "007", "day": "2024-01-15", "name": "José", "amount": 1234.5},
    {"id": "012", "day": "2024-02-01", "name": "Ann Lee", "amount": -2.0},
    {"id": "103", "day": "2024-03-28", "name": "Bob", "amount": 7.25},
]
CLEAN = "id,day,name,amount\n007,2024-01-15,José,1234.5\n012,2024-02-01,Ann Lee,-2\n103,2024-03-28,Bob,7.25\n"
EUROPEAN = (
    "id;day;name;amount\n007;15.01.2024;José;1.234,50 €\n012;01.02.2024;Ann Lee;−2 €\n103;28.03.2024;Bob;7,25 €\n"
)
AMERICAN = 'id,day,name,amount\n007,1/15/24,José,"$1,234.50"\n012,2/1/24,Ann Lee,($2.00)\n103,3/28/24,Bob,$7.25\n'


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def column(*cells, name="x", separator="\t"):
    text = "".join(f"{cell}{separator}word\n" for cell in (name, *cells)).replace("word", "other", 1)
    return [row[name] for row in read_table(text.encode())]


def read_all(content):
    """The rows, or the stop that a run which uses every column would meet."""
    rows = read_table(content)
    for doubt in rows.receipts[0].doubts:
        raise Unsettled(doubt)
    return rows


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(
            CLEAN.replace(*change).encode()
            for change in (("\n", "\r"), (",", "\t"), (",", " , "), ("\n", ",\r\n,,,\n"))
        ),
        EUROPEAN.encode(),
        AMERICAN.encode(),
        f"Report, first quarter\n\n{CLEAN}".encode(),
        f"Account,Main\nExported,2024-04-01\n{CLEAN}".encode(),
        f"sep=;\n{EUROPEAN}".encode(),
        f"```csv\n{CLEAN}```\n".encode(),
        f"{CLEAN}Total,,,1239.75\n".encode(),
        f"{CLEAN},,,1239.75\n".encode(),
        CLEAN.replace("103,", "id,day,name,amount\n103,").encode(),
        json.dumps(ROWS).encode(),
        json.dumps({"count": 3, "results": ROWS}).encode(),
        "\n".join(map(json.dumps, ROWS)).encode(),
    ],
)
def test_every_spelling_gives_the_clean_files_rows(content):
    assert repr(read_table(content)) == repr(ROWS)


def test_a_workbook_gives_the_clean_files_rows():
    cells = [[None, row["id"], date.fromisoformat(row["day"]), row["name"], row["amount"]] for row in ROWS]
    book = workbook(Notes=[["Read me"], ["please"]], Data=[["Report"], [], [None, *ROWS[0]], *cells])
    assert repr(read_table(saved(book))) == repr(ROWS)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "2.0", "", "n/a"], [1, 2, None, None]),
        (["1.234", "0.125", "5"], [1.234, 0.125, 5.0]),
        (["1,234", "5,678.5"], [1234.0, 5678.5]),
        (["12.5%", "50%"], [0.125, 0.5]),
        (["1.5e3", "12-"], [1500, -12]),
        (["9007199254740993"], [9007199254740993]),
        (["TRUE", "false"], [True, False]),
        (["13/01/2024", "01/02/2024", "pending"], ["2024-01-13", "2024-02-01", "pending"]),
        (["2024-01-13 9:30", "2024-01-14"], ["2024-01-13T09:30:00", "2024-01-14T00:00:00"]),
        *((cells, cells) for cells in (["12", "12a", "14"], ["NA", "", "EU"], ["+4915112345678"])),
        *((cells, cells) for cells in (["192.168.100.200"], ["1.2", "1.10", "1.3", "1.2.3"], ["2310009E13"])),
    ],
)
def test_a_column_is_typed_by_all_of_its_cells(cells, expected):
    assert repr(column(*cells)) == repr(expected)


def test_long_columns_are_typed_like_short_ones():
    assert column(*[" Zoë", "007"] * 1500) == ["Zoë", "007"] * 1500
    assert column(*[""] * 2999, "5") == [None] * 2999 + [5]


def test_a_column_named_as_an_identifier_stays_text():
    assert column("1.10", "1.2", name="App version") == ["1.10", "1.2"]


def test_a_doubtful_column_follows_the_others():
    rows = read_table(b"a;b;from;to\n1.234;0,5;01/02/2024;31/12/2024\n")
    assert rows == [{"a": 1234, "b": 0.5, "from": "2024-02-01", "to": "2024-12-31"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a;b\nx;5\ny;1.234\n", r"'1.234' \(line 3, column 'b'\) could be 1.234 or 1234"),
        (b"a,b\nx,01/02/2024\n", r"line 2.*2024-02-01 or 2024-01-02. Write"),
        (b"a;b\nx;1,5\ny;2.5\n", r"'2.5' \(line 3.*point, but '1,5' \(line 2.*comma"),
        (b"a,b\nx,1\ny,#DIV/0!\n", r"#DIV/0!.*line 3.*not a number"),
        (b"a,b\nx,1.5\ny,about 2\nz,3\n", r"about 2.*line 3"),
        (b"a,date\nx,45306\n", "serial number"),
        (b"a,b\nx,1\ny,2\nw,3\nz,1,5\n", "line 5 has 3 values for 2 columns"),
        (b"a,b\nx,1,5\ny,2,5\n", "line 1 names 2 columns, but line 2 has 3"),
        (b'a,b\nx,1\n"y,2\n', "line 3 has a quote"),
        (b"x,1\ny,2\n", "where the column names should be"),
        (b"a,b\n,kg\nx,1\ny,2\n", "line 2.*looks like units"),
        (b"a,b\nx,1\ny,2\nTotal,9\n", "line 4.*Total.*not the sum"),
        (b"a,b\nx,1\nSubtotal,7\ny,2\n", "line 3.*not the sum"),
        (b"a,b\nrent,935\nfood,212\nYhteensa,1147\n", "line 4.*is the sum"),
        (b"a,b\nx,1\ny,2\n\nc,d\nz,3\nw,4\n", "line 5 begins a second table"),
        (b"a,b\nx,1\ny,2\n\nc,d,e\nz,3,4\nw,4,5\n", "lines 1-3 may be another table"),
        (b"a,b\nx,5 kg\ny,300 g\n", "'5 kg'.*'300 g'.*different units"),
        ("cost\n2.500 €\n7.100 €\n".encode(), "could be 2.5 or 2500"),
        (b"who,born\nA,3/30/47\nB,7/14/91\n", "1947 or in 2047"),
        (b"a,b\nx,25-01-13\n", "2013-01-25.*2025-01-13"),
        (b"a,b\nx,2024-01-31\ny,2024-02-31\n", "'2024-02-31'.*looks like a date"),
        (b"a,b\nx,12.50 lei\ny,3.00 lei\n", "'12.50 lei'.*unknown unit"),
        (b"a,amount\nx,Rp 5.000\n", "unknown unit"),
        (b"a,date\nx,3/4\n", "looks like a date"),
        (b"a,n\nx,10\n\ny,tbd\nz,4\nw,5\n", "names could be in line 4"),
        (b"a,n\nx,10\ny,20\nAverage,15\n", "line 4.*not the sum"),
        (b"a,b\nx,12.50 CR\ny,3.00\n", "marked as a credit"),
        (b"a,b\nx,2.50\ny,3.10\nz,5%\n", r"no % sign, but .5%. \(line 4"),
        (b'[{"score": "9"}, {"score": "10"}]', "the file has it as text"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"a,b,c\nx,1,2\n\nSource: survey\n", "note below the table"),
        (b"who,n\nAnn Lee,1\nBo,5\nCy,9\nExported by Bob\n", "note below the table"),
        (b'[{"a": 1},', "not valid JSON"),
        (b"[1, 2]", "item 1"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x01", "not a"),
        (saved(workbook(S=[["a", "b"], [1, "=A2*2"]])), "cell B2 has a formula but no value"),
        (saved(workbook(S=[["a", "b"], ["x", 1], ["y", "#REF!"]])), r"#REF!.*row 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_place(content, message):
    with pytest.raises(BadInput, match=message):
        read_all(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"a,b\n", []),
        (b"amount\n1\n2\n", [{"amount": 1}, {"amount": 2}]),
        (b",a\n0,x\n", [{"column 1": 0, "a": "x"}]),
        (b"a,a\n1,1\n", [{"a": 1, "a (column 2)": 1}]),
        (b"land,2023,2024\nx,1,2\n", [{"land": "x", "2023": 1, "2024": 2}]),
        (b"a,b,c\nx,1\n", [{"a": "x", "b": 1, "c": None}]),
        (b"Account,Main\n\na,b\nx,1\n", [{"a": "x", "b": 1}]),
        (b"shop,b\nTotal,5\nEsso,5\n", [{"shop": "Total", "b": 5}, {"shop": "Esso", "b": 5}]),
        (b'[{"a": {"b": 1}}, {"c": 2}]', [{"a": {"b": 1}, "c": None}, {"a": None, "c": 2}]),
    ],
)
def test_unusual_layouts_lose_nothing(content, expected):
    assert read_table(content) == expected


def test_one_of_several_sheets_is_chosen_by_name(tmp_path):
    workbook(March=[["a", "b"], [1, 2]], April=[["a", "b"], [3, datetime(2024, 4, 1, 9)]]).save(tmp_path / "b.xlsx")
    with pytest.raises(BadInput, match="several sheets: 'March', 'April'"):
        read_table(tmp_path / "b.xlsx")
    assert read_table(tmp_path / "b.xlsx#April") == [{"a": 3, "b": "2024-04-01T09:00:00"}]


def test_a_label_merged_downwards_belongs_to_each_row():
    book = workbook(S=[["kind", "amount"], ["food", 1], [None, 2]])
    book["S"].merge_cells("A2:A3")
    assert [row["kind"] for row in read_table(saved(book))] == ["food", "food"]


def test_tables_past_the_limits_are_refused(monkeypatch):
    book = workbook(S=[["a", "b"]])
    book["S"]["XFD1048576"] = 1
    with pytest.raises(BadInput, match="past the limit"):
        read_table(saved(book))
    monkeypatch.setattr(grid, "MAX_CELLS", 5)
    with pytest.raises(BadInput, match="limit of 5 cells"):
        read_table(CLEAN.encode())
    monkeypatch.setattr(reading, "MAX_BYTES", 5)
    with pytest.raises(BadInput, match="MB for a table"):
        read_table(CLEAN.encode())


def test_shapes_and_kinds_hold_no_content(tmp_path):
    assert shape_of([*ROWS, {"id": "x", "name": "y"}]) == (
        Column("id", "str"),
        Column("day", "str (ISO date) | None"),
        Column("name", "str"),
        Column("amount", "float | None"),
    )
    (tmp_path / "diary.MD").touch()
    assert [file_kind(tmp_path / name) for name in ("diary.MD", ".", "x.png")] == [
        ".md file",
        "folder",
        "new .png file",
    ]


def test_formulas_are_written_as_text():
    written = write_rows([{"=a": "=1+1", "b": -5, "c": "@x"}, {"d": [1]}], "csv")
    assert written.splitlines() == ["'=a,b,c,d", "'=1+1,-5,'@x,", ",,,[1]"]


ROW = st.fixed_dictionaries(
    {
        "name": st.text('ab ,;"\n\té€博', max_size=8).map(lambda text: f"x{text}x"),
        "count": st.integers(),
        "amount": st.floats(-1e15, 1e15),
        "day": st.dates().map(date.isoformat),
    }
)


@given(st.lists(ROW, min_size=1, max_size=6), st.sampled_from(["csv", "json"]))
def test_written_rows_are_read_back(rows, format):
    assert read_table(write_rows(rows, format).encode()) == rows


@given(st.lists(st.sampled_from([*',,;\n\n"1', "0", ".5", "a", "Total", "1/2/2024", " ", "-", "[", "{"]), max_size=25))
def test_any_text_is_read_or_explained(parts):
    try:
        assert len({tuple(row) for row in read_table("".join(parts).encode())}) <= 1
    except BadInput as refusal:
        assert str(refusal).startswith("Standard input: ")


@pytest.mark.parametrize(
    ("header", "name", "encoding"), [("名称", "午餐", "gbk"), ("名前", "りんご", "cp932"), ("이름", "사과", "cp949")]
)
def test_east_asian_spreadsheets_are_read_as_saved(header, name, encoding):
    assert read_table(f"{header},n\n{name},3\n".encode(encoding)) == [{header: name, "n": 3}]


@pytest.mark.parametrize(
    ("header", "name", "encoding"),
    [
        ("город", "Москва", "cp1251"),
        ("όνομα", "πράσινο τσάι με λεμόνι", "cp1253"),
        ("zdanie", "Zażółć gęślą jaźń, proszę", "cp1250"),
    ],
)
def test_other_alphabets_are_read_and_their_encoding_is_named(header, name, encoding):
    rows = read_table(f"{header};n\n{name};3\n".encode(encoding))
    assert rows == [{header: name, "n": 3}]
    assert f"Windows-{encoding[2:]}" in str(rows.receipts[0])


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("day,n\n2025-03-01,4\n2025-03-02,9\n\nday,n\n2025-04-01,6\n2025-04-02,8\n", "n", [4, 9, 6, 8]),
        ("March\nwho,n\nA,4\nB,9\n\nMarch\nwho,n\nC,6\n", "n", [4, 9, 6]),
        ("who,n,tip\nA,15,0\nB,25,0\n,90,0\n", "n", [15, 25, 90]),
        ("who,n\nA,1\nB,2\nC,3\n", "n", [1, 2, 3]),
        ("kind,item,n\nfood,a,1\n,b,2\n,c,3\nfuel,d,4\n,e,9\n", "n", [1, 2, 3, 4, 9]),
        ("item,n\ntea,700\njam,300\nTotal for May (GBP),1000\n", "n", [700, 300]),
        ("item,n\nTotal,19\ntea,7\njam,12\n", "n", [7, 12]),
        ("item,n\na,3\nb,8\nSum,11\nc,2\nd,5\nSum,7\ne,1\n", "n", [3, 8, 2, 5, 1]),
        ("item,n\na,3\nSubtotal,3\nc,2\nd,5\nSubtotal,7\nGrand total,10\nPrinted today\n", "n", [3, 2, 5]),
        ("shop,n\nAldi,3\nTotal Wine,8\nLidl,2\n", "n", [3, 8, 2]),
        ("Opening;10,00\n\nday;to;n\n1.2.2025;A;1,50\n2.2.2025;B;2,00\n\nClosing;;13,50\n", "n", [1.5, 2]),
        ("Konto;7\n\nName;X\nStand;1,00;EUR\n\nHinweis.\n\na;b;c;n\nx;y;z;-2,50\nx;y;z;4,00\n", "n", [-2.5, 4]),
        ("Tag;n\n30.06.24;1\n02.07.24;2\n", "Tag", ["2024-06-30", "2024-07-02"]),
        ("Tag;n\n3. März 2025;1\n9 févr. 2025;2\n", "Tag", ["2025-03-03", "2025-02-09"]),
        ("date,n\n20250301,1\n", "date", ["2025-03-01"]),
        ("who,n\nA,9.10 Dr\nB,20.00 Cr\n", "n", [-9.1, 20]),
        ('part,n\n"7.20",1\n"7.2",2\n', "part", ["7.20", "7.2"]),
        ('"part","n"\n"a","1.50"\n', "n", [1.5]),
        ('[{"ref": "2.10"}, {"ref": "3.5"}]', "ref", ["2.10", "3.5"]),
        ('[{"price": "2.10"}, {"price": "3.50"}]', "price", [2.1, 3.5]),
        ("who;n\nA;12,-\nB;5,50\n", "n", [12, 5.5]),
        ("g,who,n\nx,A,5\nx Total,,5\ny,C,1\ny,D,2\ny,Total,3\nGrand Total,,8\n", "n", [5, 1, 2]),
        ("day,n\n2025-01-05,10\n2025-01-06,20\n2025-01-07,35\n2025-01-08,65\n", "n", [10, 20, 35, 65]),
        ("Preis\n4,20\n19,99\n", "Preis", [4.2, 19.99]),
        ('title\tn\n"Hi" she said\t1\nBye\t2\n', "title", ['"Hi" she said', "Bye"]),
        ('title\tn\n"a\t1\nb"\t2\n', "n", [1, 2]),
    ],
)
def test_lines_and_cells_are_taken_for_what_the_file_shows_them_to_be(text, name, expected):
    assert [row[name] for row in read_all(text.encode())] == expected


def test_what_a_workbook_says_of_its_cells_is_kept_or_said():
    book = workbook(S=[["town", "area", "ref", "cost"], ["A", 501, "1.10", 4], ["B", 60601, "20", "38.50"]])
    book["S"].append(["Total", None, None, 4])
    book["S"]["B2"].number_format = book["S"]["B3"].number_format = "00000"
    book["S"].row_dimensions[3].hidden = True
    rows = read_all(saved(book))
    assert [list(row.values()) for row in rows] == [["A", "00501", "1.10", 4], ["B", "60601", "20", 38.5]]
    for said in ("Hidden in the sheet, and read all the same: row 3", "'38.50' (row 3", "total in row 4 leaves out"):
        assert said in str(rows.receipts[0])


def ods(rows, manifest=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest>{manifest}</manifest>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">{rows}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


def test_an_ods_file_is_read_with_its_padding_and_hidden_rows():
    def row(*texts, attribute=""):
        cells = ""
        for text in texts:
            kind = f'"float" office:value="{int(text)}"' if text.isdecimal() else '"string"'
            cells += f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"
        return f"<table:table-row {attribute}>{cells}</table:table-row>"

    rows = read_all(
        ods(row("area", "n") + row("00501", "3") + row("00777", "4", attribute='table:visibility="filter"'))
    )
    assert rows == [{"area": "00501", "n": 3}, {"area": "00777", "n": 4}]
    assert "all the same: row 3" in str(rows.receipts[0])
    with pytest.raises(BadInput, match="password"):
        read_table(ods("", "<encryption-data/>"))


def test_an_ods_file_is_read_with_its_merged_labels_and_currencies():
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    def money(number, currency):
        return cell(number, f'office:value-type="currency" office:currency="{currency}" office:value="{number}"')

    merged = cell("food", 'office:value-type="string" table:number-rows-spanned="2"')
    lines = [cell("kind") + cell("n"), merged + money(4, "EUR"), "<table:covered-table-cell/>" + money(9, "CHF")]
    rows = read_table(ods("".join(f"<table:table-row>{line}</table:table-row>" for line in lines)))
    assert [row["kind"] for row in rows] == ["food", "food"]
    assert "different units" in rows.receipts[0].doubts[0].problem


def test_text_that_was_guarded_or_looks_like_a_number_comes_back_as_it_was():
    texts = ["+44 20 7946 0958", "+4420", "=1+1", "'=a", "'tis", "@ann", "- milk"]
    rows = [{"+contact": text, "ref": f"{number}.10", "n": number} for number, text in enumerate(texts)]
    assert read_all(write_rows(rows, "csv").encode()) == rows


@st.composite
def reports(draw):
    """The lines of a table with titles, gaps and totals. Each comes with its row, or None if it is no row."""
    separator = draw(st.sampled_from(",;\t"))
    gaps = st.lists(st.sampled_from([("", None), (separator * 2, None)]), max_size=2)
    titles = draw(st.lists(st.sampled_from(["Spending", "All of 2025", f"Account{separator}Main"]), max_size=3))
    header = (separator.join(["item", "shop", "amount"]), None)
    lines = [(title, None) for title in titles] + draw(gaps) + [header]
    groups = draw(st.lists(st.lists(st.integers(1, 99_999), min_size=2, max_size=4), min_size=1, max_size=3))
    group_label = draw(st.sampled_from([None, "Subtotal", "Total", "Summe (EUR)"]))
    for group in groups:
        for cents in group:
            row = {"item": f"item{len(lines)}", "shop": "Corner", "amount": cents / 100}
            lines += [(separator.join([row["item"], "Corner", f"{cents / 100:.2f}"]), row), *draw(gaps)]
        if group_label:
            lines.append((separator.join([group_label, "", f"{sum(group) / 100:.2f}"]), None))
        if draw(st.booleans()):
            lines.append(header)
    last_label = draw(st.sampled_from([None, "Grand total", "TOTAL:", ""]))
    if last_label is not None:
        lines.append((separator.join([last_label, "", f"{sum(map(sum, groups)) / 100:.2f}"]), None))
    return lines + draw(gaps)


@settings(max_examples=300)
@given(reports())
def test_every_line_is_a_row_or_in_the_receipt(lines):
    rows = read_all("".join(f"{text}\n" for text, _ in lines).encode())
    (receipt,) = rows.receipts
    assert rows == [row for _, row in lines if row]
    accounted_for = [receipt.header, *(line for numbers in receipt.left_out.values() for line in numbers)]
    assert sorted(accounted_for) == [number for number, (_, row) in enumerate(lines, 1) if not row]
    assert f"read {len(rows)} rows" in str(receipt)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Jörg", "Åsa"], "cp1252"),
        (["São Paulo", "it’s"], "cp1252"),
        (["Αθήνα"], "cp1253"),
        (["Иван"], "cp1251"),
        (["Győr"], "cp1250"),
        (["Kėdainiai"], "cp1257"),
    ],
)
def test_a_few_words_in_an_old_encoding_are_read_rightly_or_asked_about(names, encoding):
    names = ["Ann Lee", *names, "Main Street"]
    content = ("id,name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names))).encode(encoding)

    def recognise(doubt):
        return next(name for name, words in doubt.readings.items() if names[1].split()[0] in words)

    assert [row["name"] for row in read_table(content, recognise)] == names


def test_a_doubt_about_the_encoding_stops_only_the_use_of_such_letters():
    rows = read_table("town,amount\nGyőr,3\nPaks,4\n".encode("cp1250"))
    assert [row["amount"] for row in rows] == [3, 4]
    (doubt,) = rows.receipts[0].doubts
    assert {"Győr", "Gyõr"} <= set(doubt.readings.values())
    assert rows[0]["town"].key == doubt.key

"""What a workbook's formats say of its numbers."""

import io
import zipfile

import pytest
import xlwt

from growshell.errors import BadInput
from growshell.runner.tables.doubts import Unsettled
from tests.runner.tables.test_evidence import in_currencies
from tests.runner.tables.test_reading import read_all, saved


def xls(*formats):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, "who")
    sheet.write(0, 1, "n")
    for row, code in enumerate(formats, 1):
        sheet.write(row, 0, "A")
        sheet.write(row, 1, 501, xlwt.easyxf(num_format_str=code))
    sheet.row(2).hidden = True
    return saved(book)


def test_padding_and_hidden_rows_are_seen_in_xls():
    rows = read_all(xls("00000", "00000"))
    assert [row["n"] for row in rows] == ["00501", "00501"]
    assert "Hidden in the sheet, and read all the same: row 3" in str(rows.receipts[0])


@pytest.mark.parametrize("make", [xls, in_currencies])
@pytest.mark.parametrize(
    "formats",
    [
        ('"$"#,##0_);("$"#,##0)', "[$¥-411]0"),
        ("[$$-409]0.00", "[$$-C09]0.00"),
        ("[$$-en-CA]0.00", "[$$-2C0A]0.00"),
        ('"US$"0.00', '"A$"0.00'),
        ('"NT$"0.00', '"$"0.00'),
        ('"$"0.00" AUD"', '"$"0.00" USD"'),
        ("0 [$kr-41D]", "0 [$kr-414]"),
        ("[$¥-411]0", "[$¥-804]0"),
    ],
)
def test_two_currencies_are_told_apart(make, formats):
    with pytest.raises(Unsettled, match="different units"):
        read_all(make(*formats))


@pytest.mark.parametrize("formats", [("[$$-409]0", '"$"0'), ("[$$-C09]0", '"A$"0'), ("0 [$€-407]", "0 [$€-40C]")])
def test_one_currency_may_have_several_formats(formats):
    assert [row["n"] for row in read_all(in_currencies(*formats))] == [5, 5]


def test_a_code_after_a_symbol_names_the_currency():
    with pytest.raises(Unsettled, match="different units"):
        read_all(b"who,n\nA,$5 AUD\nB,$7 USD\n")


def test_xlsb_is_refused():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/workbook.bin", b"")
    with pytest.raises(BadInput, match=r"XLSB.*Save it as XLSX"):
        read_all(content.getvalue())

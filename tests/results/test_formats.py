"""A result as a file."""

import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from growshell.results.formats import file_of
from growshell.results.table import Unfit


def test_a_workbook_has_real_numbers_and_dates_and_its_text_stays_text():
    row = {"=A1": "=1+1", "error": "#N/A", "zip": "00501", "bell": "a\a", "card": 4111111111111111}
    row |= {"zoned": datetime(2025, 3, 1, tzinfo=UTC), "cost": Decimal("-1.5"), "on": date(2025, 3, 1)}
    headings, cells = load_workbook(io.BytesIO(file_of([row | {"iso": "2025-03-02"}], Path("a.XLSX")))).active.rows
    assert {cell.data_type for cell in headings} == {"s"}
    assert [(cell.value, cell.data_type) for cell in cells] == [
        *((text, "s") for text in ("=1+1", "#N/A", "00501", "a\\x07", "4111111111111111", "2025-03-01T00:00:00+00:00")),
        (-1.5, "n"),
        (datetime(2025, 3, 1), "d"),
        (datetime(2025, 3, 2), "d"),
    ]


def test_a_cell_that_a_workbook_would_cut_is_refused():
    with pytest.raises(Unfit, match="32,767"):
        file_of(["x" * 40_000], Path("a.xlsx"))


def test_csv_json_text_and_bytes():
    rows = [{"who": "@SUM(1)", "cost": Decimal("-1.50"), "on": date(2025, 3, 1)}]
    assert file_of(rows, Path("a.csv")) == b"who,cost,on\r\n'@SUM(1),-1.50,2025-03-01\r\n"
    assert json.loads(file_of(rows, Path("a.json"))) == [{"who": "@SUM(1)", "cost": -1.5, "on": "2025-03-01"}]
    assert json.loads(file_of("words", Path("a.json"))) == "words"
    assert file_of("# Report", Path("a.md")) == b"# Report"
    assert file_of(b"\x89PNG", Path("a.png")) == b"\x89PNG"


@given(st.text("ab\\`*_[]()<>|&#;~!", min_size=1))
def test_a_cell_of_markdown_reads_back_as_its_text(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(file_of([text], Path("a.md")).decode())
    _, cell = (token for token in tokens if token.type == "inline")
    assert [(child.type, child.content) for child in cell.children] == [("text", text)]


@pytest.mark.parametrize("kind", ["bars", "line"])
def test_a_chart_draws_labels_that_would_be_broken_mathematics(kind):
    rows = [{r"$\bad{$": r"$\frac{$ 中", "$^$": -1}, {r"$\bad{$": "\ud800", "$^$": 2}]
    assert file_of(rows, Path("a.png"), kind).startswith(b"\x89PNG")

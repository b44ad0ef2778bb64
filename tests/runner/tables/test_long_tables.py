"""A long table takes quicker ways, which must give what the usual ones do."""

import pickle
import random

import pytest

from growshell.errors import BadInput
from growshell.runner.tables import asking, read_table
from growshell.runner.tables.conversion import columns
from growshell.runner.tables.doubts import no_answers
from growshell.runner.tables.files import delimited
from growshell.runner.tables.reading import read_columns
from tests.libraries import TOTAL, stock

NAMES = ("amount", "id", "size", "date", "zip")
CELLS = ("7", "-12", "0", "-0", "", "3.0", "1.1", "1.10", "2.500", "20240131", "123456789012345", "007", "1e3", " 4")
LINES = ("a,1", "b,2", "", " , ", '"c\r\nd",3', '"e\rf",4', ",5", "```", '"g')


def outcome(content):
    try:
        rows = read_table(content)
    except BadInput as error:
        return str(error)
    return repr(rows), str(rows.receipts[0]), rows.receipts[0].proven


def test_plain_numbers_are_read_as_the_survey_reads_them(monkeypatch):
    chance, taken = random.Random(0), []
    plain_numbers = columns.plain_numbers
    monkeypatch.setattr(columns, "SAMPLE_CELLS", 3)
    for _ in range(400):
        pool = chance.sample(CELLS, chance.randint(1, 3))
        lines = [f"item {number};{chance.choice(pool)};1.250" for number in range(6)]
        content = "\n".join([f"name;{chance.choice(NAMES)};other", *lines]).encode()
        monkeypatch.setattr(columns, "plain_numbers", lambda column: taken.append(plain_numbers(column)) or taken[-1])
        quick = outcome(content)
        monkeypatch.setattr(columns, "plain_numbers", lambda column: None)
        assert quick == outcome(content)
    assert sum(map(bool, taken)) > 50


def test_lines_are_numbered_alike_in_batches_of_any_size(monkeypatch):
    chance = random.Random(0)
    for _ in range(200):
        content = "\n".join(["name,n", *chance.choices(LINES, [20, 20, *[1] * 7], k=12)]).encode()
        monkeypatch.setattr(delimited, "_BATCH_ROWS", 100)
        whole = outcome(content)
        monkeypatch.setattr(delimited, "_BATCH_ROWS", 2)
        assert outcome(content) == whole


@pytest.mark.parametrize("sample", [2, 100])
def test_a_packed_table_arrives_as_its_rows(monkeypatch, sample):
    monkeypatch.setattr("growshell.runner.tables.rows._SAMPLE", sample)
    table = read_columns(b'[{"a": "x", "b": [1], "c": ""}, {"a": "y", "b": "\\u0000", "c": "z"}]', no_answers)
    rows = table.rows()
    table.pack()
    assert pickle.loads(pickle.dumps(table)) == rows


@pytest.mark.parametrize(("column", "typed"), [("Amount", []), ("amount", []), ("amonut", ["y"])])
def test_a_run_on_a_long_table_checks_its_columns(cli, home, answers, tmp_path, monkeypatch, column, typed):
    monkeypatch.setattr(asking, "LONG_TABLE", 2)
    stock(home, "total", TOTAL)
    (tmp_path / "t.csv").write_text("name,Amount\na,1\nb,5\nc,2\n")
    answers += typed
    assert cli("run", "total", "--rows", "t.csv", "--column", column).out == "8\n"
    assert len(answers.asked) == len(typed)

"""Short files in old encodings are read rightly or asked about."""

import re

import pytest

from growshell.runner.tables import read_table
from growshell.runner.tables.doubts import Doubtful
from tests.libraries import stock
from tests.sharing.test_export import TOTAL

WESTERN = ["Peña", "Åsa Öberg", "Crème brûlée", "Città", "Noël", "naïve", "Cœur", "45 m²", "Müller", "O’Brien"]
OTHERS = {"Dvořák": "cp1250", "Київ": "cp1251", "Doğan Şahin": "cp1254", "محمد": "cp1256", "東京": "cp932"}


def picking(text):
    def answers(doubt):
        return next((answer for answer, label in doubt.readings.items() if text in label), None)

    return answers


@pytest.mark.parametrize(("name", "encoding"), [*((name, "cp1252") for name in WESTERN), *OTHERS.items()])
def test_a_short_file_is_read_rightly_or_the_right_reading_is_offered(name, encoding):
    content = f"day;name;n\n2025-01-03;{name};12.50\n2025-01-04;Tom;3.20\n".encode(encoding)
    unasked = read_table(content)[0]
    assert unasked["name"] == name or isinstance(unasked["name"], Doubtful)
    assert unasked["n"] == 12.5
    assert read_table(content, picking(name))[0]["name"] == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso2022_jp"])
@pytest.mark.parametrize("name", ["Tom", "山田さんがくる", "Общество с ограниченной ответственностью"])
def test_an_encoding_that_shows_itself_takes_no_question(name, encoding):
    assert read_table(f"name,n\n{name},3\nAnn,4\n".encode(encoding))[0] == {"name": name, "n": 3}


def test_one_answer_covers_every_column():
    content = "item,paid,due\ntea,£5.00,£1.50\njam,£7.25,£2.00\n".encode("cp1252")
    paid, due = read_table(content).receipts[0].doubts
    assert paid.key == due.key
    assert read_table(content, picking("£"))[0] == {"item": "tea", "paid": 5, "due": 1.5}


def test_amounts_that_can_be_read_prove_the_encoding():
    assert read_table("item;n\ntea;12,50 €\n".encode("cp1252")) == [{"item": "tea", "n": 12.5}]


def test_a_run_asks_once_and_only_if_it_uses_such_a_column(cli, home, tmp_path):
    stock(home, "total", TOTAL)
    (tmp_path / "t.csv").write_bytes("item,n,paid,due\ntea,1,£5.00,£1.50\njam,4,£7.25,£2.00\n".encode("cp1252"))
    options = ("run", "total", "--rows", "t.csv", "--column")
    assert cli(*options, "n").out == "5\n"
    waiting = cli(*options, "paid")
    assert waiting.code == 4
    key = re.search(r"\[(\d)] '£5.00'", waiting.err)[1]
    proposal = re.search(r"proposals accept (\w+)", waiting.err)[1]
    assert cli("proposals", "accept", proposal, "--answer", key).out == "12.25\n"
    assert cli(*options, "due").out == "3.5\n"

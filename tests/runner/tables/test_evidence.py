"""Lines and cells that are not what they seem, and the ordinary ones that look like them."""

import json
import random

import pytest

from growshell.runner.tables import read_table
from growshell.runner.tables.doubts import Unsettled
from growshell.runner.tables.rows import join
from tests.runner.tables.test_reading import read_all, saved, workbook

DATED = "day,what,n\n2025-03-02,Baker,-12.40\n2025-03-05,Wages,800.00\n2025-03-09,Tram,-3.10\n"
AMOUNTS = [-12.4, 800, -3.1]


def statement(opening, closing):
    return DATED.replace("n\n", f"n\n2025-03-01,{opening},250.00\n", 1) + f"2025-03-31,{closing},1034.50\n"


def newest_first(text):
    header, *lines = text.splitlines()
    return "\n".join([header, *reversed(lines)])


def answered(content, choice):
    """The column `n` and the problems that were put, for a user who always makes the same choice."""
    problems = []

    def answers(doubt):
        problems.append(doubt.problem)
        return list(doubt.readings)[choice]

    rows = read_table(content.encode() if isinstance(content, str) else content, answers)
    return [row["n"] for row in rows], problems


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (statement("Opening balance", "Closing balance"), AMOUNTS),
        (newest_first(statement("Previous balance", "Ending balance")), AMOUNTS[::-1]),
        (DATED + ",Total out,-15.50\n,Total in,800.00\n", AMOUNTS),
        ('[{"who": "A", "n": 4, "x": [1]}, {"who": "B", "n": 9, "x": []}, {"who": "Total", "n": 13}]', [4, 9]),
        ("who,n\nA,£ 4.00\nB,£   -\nC,-  £\n", [4, 0, 0]),
    ],
)
def test_evidence_needs_no_question(text, expected):
    assert answered(text, 0) == (expected, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (statement("Alkusumma", "Loppu"), AMOUNTS),
        (newest_first(statement("Solde initial", "Solde final")), AMOUNTS[::-1]),
        (DATED + "2025-03-31,Closing balance,5000.00\n", AMOUNTS),
        (DATED + ",Stand,5000.00\n", AMOUNTS),
        (DATED.replace("n\n", "n\n,Stand,5000.00\n", 1), AMOUNTS),
        (DATED + ",,784.50\n,Goal,900\n,Short,115.50\n", AMOUNTS),
        (DATED.replace("2025-03-09", ",Total fees,77\n2025-03-09"), AMOUNTS),
        ("item,n\na,40\nb,20\nÜbertrag,60\nÜbertrag,60\nc,5\nd,5\nÜbertrag,70\nÜbertrag,70\ne,1\n", [40, 20, 5, 5, 1]),
        ("item,n\na,60\nb,30\nTotal in,90\nc,20\nd,5\nTotal out,25\nProfit,65\n", [60, 30, 20, 5]),
        ("item,n\na,60\nb,30\nTotal,90\nTarget,120\nGap,30\n", [60, 30]),
        ("item,n\nCar,90\nfuel,60\ntax,30\nPets,25\nvet,20\nhay,5\n", [60, 30, 20, 5]),
        ("item,n\nAll,115\nCar,90\nfuel,60\ntax,30\nPets,25\nvet,20\nhay,5\n", [60, 30, 20, 5]),
        ("item,n\nfuel,60\ntax,30\nCar,90\nvet,20\nhay,5\nPets,25\n", [60, 30, 20, 5]),
        ("shop,n\nAral,62\nTotal,62\n", [62]),
    ],
)
def test_lines_that_may_be_worked_out_from_others_take_one_question(text, expected):
    left_out, problems = answered(text, 0)
    assert left_out == expected and len(problems) == 1
    kept, problems = answered(text, 1)
    assert len(kept) == len(text.splitlines()) - 1 - text.count("Total in") * 2 - text.count("Total,90")
    assert len(problems) == 1


def test_a_last_line_that_is_the_sum_may_be_a_plain_total():
    assert answered(statement("Gift", "March"), 2)[0] == [250, *AMOUNTS]


@pytest.mark.parametrize(
    "text",
    [
        "who,n\nA,1\nB,2\nC,3\nD,3\n",
        "id,who,n\n1,Coffee,4\n2,Tea,9\n3,Coffee beans,2\n",
        "who,n\nPear,1\nPlum,2\nApple,3\nApple,3\n",
        "who,n\nA,3\nB,1\nC,2\nD,5\nE,2\nF,3\n",
        "day,who,n\n2025-03-01,A,10\n2025-03-02,B,20\n2025-03-03,C,30\n",
        "day,who,n\n2025-03-01,Gym,24.99\n2025-03-02,Shop,-20\n2025-03-03,Refund,20\n2025-04-01,Gym,24.99\n",
        DATED.replace("Wages", "Total"),
        DATED.replace("Tram", "New Balance"),
        DATED + "2025-03-10,,4.00\n",
        DATED + "2025-03-10,Baker,\n",
        "day,what,n\n2025-03-01,a,4\n,b,7\n2025-03-02,c,9\n,d,2\n",
        "who,paid,n\nA,2025-03-01,4\nB,2025-03-02,7\nC,,9\n",
        "who,n,fee\nA,12.50,110.25\nB,5,125.50\nC,3.20\n",
        "who,n,room\nA,12,hall\nB,5,101\n",
        "who,n\nA,1.234\nB,5\n",
        "who,price,n\nA,1.1,1e-3\nB,1.10,2.5e3\n",
        "who,n\nA,5%\nB,0\n",
    ],
)
def test_ordinary_tables_keep_every_row_with_no_question(text):
    assert len(read_all(text.encode())) == text.count("\n") - 1


def test_ordinary_spending_is_almost_never_asked_about():
    generator = random.Random(7)
    payees = ["Baker", "Tram", "Rent", "Chemist", "Cinema", "Grocer", "Garage", "Books"]
    asked = 0
    for number in range(300):
        lines = ["day,who,n" if number % 2 else "who,n"]
        for day in range(1, generator.randint(4, 12)):
            amount = generator.choice([generator.randint(1, 20) * 5, generator.randint(100, 9999) / 100])
            line = f"{generator.choice(payees)},{amount}"
            lines.append(f"2025-03-{day:02},{line}" if number % 2 else line)
        asked += bool(answered("\n".join(lines), 1)[1])
    assert asked <= 1


def test_an_answer_for_a_dated_line_does_not_cover_an_undated_one():
    def key(text):
        with pytest.raises(Unsettled) as stop:
            read_table(f"day,who,n\n2025-03-01,A,10\n2025-03-02,B,20\n{text}\n".encode())
        return stop.value.doubt.key

    assert key("2025-03-03,Total,30") == key("2025-04-09,Total,30") != key(",Total,77")


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("who\tn\nA\t3.400\nB\t720\n", [3.4, 720], [3400, 720]),
        ("who,n\nA,3.400\nB,720\n", [3.4, 720], [3400, 720]),
        ("n\n3.456\n720\n", [3.456, 720], [3456, 720]),
        ("who,n,n\nA,1,5\nB,2,6\n", [1, 2], [5, 6]),
        ("who,n\nA,2.1\nB,2.10\n", ["2.1", "2.10"], [2.1, 2.1]),
        ("who,n\nA,4E2\nB,101\n", ["4E2", "101"], [400, 101]),
        (f"who,n\nA,{10**20 + 1}\nB,1.2E+20\n", [str(10**20 + 1), "1.2E+20"], [10**20 + 1, 1.2e20]),
        ("who,n\nA,19%\nB,7\n", [0.19, 0.07], [0.19, 7]),
        ("who,n\nA,2.25bn\nB,1.5bn\n", [2_250_000_000, 1_500_000_000], ["2.25bn", "1.5bn"]),
        ("who,n,note\nA,2,450.75\nB,3.00\nC,4.00,x\n", [2450.75, 3, 4], [2, 3, 4]),
        ("who,n,note\nA,2,450.75\nB,3.00,y\nC,4.00,x\n", [2450.75, 3, 4], [2, 3, 4]),
        ("who,n,note\nA,2,450,\nB,3,\nC,40,x\n", [2450, 3, 40], [2, 3, 40]),
    ],
)
def test_cells_with_two_readings_take_one_question(text, first, second):
    for choice, expected in enumerate([first, second]):
        values, problems = answered(text, choice)
        assert values == expected
        assert len([problem for problem in problems if "'note'" not in problem]) == 1


def in_currencies(*formats):
    book = workbook(S=[["who", "n"], *(["A", 5] for _ in formats)])
    for row, code in enumerate(formats, 2):
        book["S"].cell(row, 2).number_format = code
    return saved(book)


def test_the_currency_that_a_workbook_shows_counts():
    with pytest.raises(Unsettled, match=r"'5 £' \(row 2.*'5 CHF' \(row 3.*different units"):
        read_all(in_currencies('"£"#,##0.00', "[$CHF-807] 0.00"))
    euros = read_all(in_currencies("0.00 [$€-407]", '0.00 "EUR"', "[$-409]0.00_€"))
    assert [row["n"] for row in euros] == [5, 5, 5]
    joined = join([euros, read_all(json.dumps([{"n": "$4"}]).encode())])
    assert "in $ here, but in €" in joined.receipts[1].doubts[0].problem


@pytest.mark.parametrize("mark", [".", ","])
@pytest.mark.parametrize("kind", ["balances", "carried", "groups"])
def test_a_long_table_is_searched_like_a_short_one(kind, mark):
    generator = random.Random(3)
    cents = [generator.randint(100, 99_999) for _ in range(11_000)]
    first, second = ([("item", each) for each in half] for half in (cents[:5000], cents[5000:]))
    so_far = sum(cents[:5000])
    lines = {
        "balances": [("Alku", 777), *first, *second, ("Loppu", 777 + sum(cents))],
        "carried": [*first, ("Siirto", so_far), ("Siirto", so_far), *second],
        "groups": [("Car", so_far), *first, ("Pets", sum(cents) - so_far), *second],
    }[kind]
    day = "2025-03-01" if kind == "balances" else "shop"
    text = "day;what;n\n" + "".join(f"{day};{label};{each // 100}{mark}{each % 100:02}\n" for label, each in lines)
    amounts, problems = answered(text, 0)
    assert amounts == [each / 100 for each in cents] and len(problems) == 1


def test_balances_with_unknown_names_are_asked_about_together():
    content = b"item,amount\nBeginsaldo,100\ntea,-5\nbus,-7\npay,40\nEindsaldo,128\n"
    rows = read_table(content, lambda doubt: next(iter(doubt.readings)))
    assert [row["item"] for row in rows] == ["tea", "bus", "pay"]

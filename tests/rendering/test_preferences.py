import io
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from growshell.data_manager.state.conversations import Turn
from growshell.data_manager.state.preferences import Preferences, save_preferences
from growshell.front import Unattended
from growshell.rendering.answers import origin_of, saved_in_words, style_for
from growshell.rendering.chart import Chart
from growshell.rendering.style import Style, style_of
from growshell.rendering.values import render_markdown, render_value
from growshell.results.series import series_of
from growshell.results.table import table_of
from growshell.runner.data import DataChange
from growshell.runner.effects import saved_rows
from growshell.runner.staging.changesets import keep
from growshell.shell import Shell


def drawn(renderable):
    console = Console(file=io.StringIO(), width=100)
    console.print(renderable)
    return console.file.getvalue()


def in_pounds(text):
    return sorted(word.strip("[],{}") for word in text.split() if "£" in word)


@pytest.mark.parametrize(
    ("function", "result", "money", "expected"),
    [
        ("split_bill", 21.125, (), ["£21.13"]),
        ("total_price", 12, (), ["£12.00"]),
        ("add_price", 3, (), []),
        ("add_expense", 3, (), []),
        ("count_expenses", 3, (), []),
        ("days_until_payment", 2.5, (), []),
        ("tax_rate", 0.2, (), []),
        ("list_expenses", [{"id": 1, "amount": -4, "year": 2025, "quantity": 2}], (), ["-£4.00"]),
        ("scale_recipe", [{"item": "flour", "amount": 200.0}], (), []),
        ("orders", [{"unitPrice": Decimal("2.5"), "price_count": 2, "price_in_cents": 250}], (), ["£2.50"]),
        ("spending_by_month", {"2025-01": 3.5, "2025-02": 4.0}, (), ["£3.50", "£4.00"]),
        ("cost_by_item", {"tea": {"cups": 2, "cost": 3}}, (), ["£3.00"]),
        ("cost_by_year", [(2024, 5.0)], (), []),
        ("cost_per_person", {"people": 4, "cost": 5.0}, (), ["£5.00"]),
        ("invoice_stats", {"total": 12, "paid": 8}, (), []),
        ("split_bill", {"total": 84.5, "people": 4, "tip_percent": 15.0}, (), ["£84.50"]),
        ("commonest_words", {"price": 3, "the": 5}, (), []),
        ("time_by_project", {"tax": 1.5}, (), []),
        ("left", {"Food": 3, "Fun": 4.5}, ("left",), ["£3.00", "£4.50"]),
        ("pots", [{"id": 7, "saved": 3, "cost": 9}], ("saved",), ["£3.00"]),
        ("pots", [{"id": 7, "saved": 3, "count": 9}], ("pots",), ["£3.00"]),
        ("prices", [{"price": 3, "currency": "THB"}], (), []),
        ("prices", [{"price": 3, "currency": "GBP"}], (), ["£3.00"]),
        ("prices", [{"price (EUR)": 3, "fee": 1}], (), []),
        ("price_in_dollars", 3.5, ("price_in_dollars",), []),
    ],
)
def test_only_money_gets_the_symbol_in_a_drawing_and_in_a_table(home, function, result, money, expected):
    save_preferences(home, Preferences("£"))
    style = style_of(home, result, function=function, money=money)
    assert in_pounds(drawn(render_value(result, style=style))) == expected
    cells = [style.cell(row[column], column, row) for row in table_of(result).rows for column in row]
    assert in_pounds(" ".join(cells)) == expected


def test_a_chart_shows_money_but_not_counts(home):
    save_preferences(home, Preferences("£", dates="DD/MM/YYYY"))

    def chart(result):
        return drawn(Chart(series_of(result), style_of(home, result, function="expenses_by_day")))

    assert "01/03/2025 £2.50" in chart({"2025-03-01": 2.5, "2025-03-02": 1.0})
    assert "£" not in chart({"2025-03-01": 2, "2025-03-02": 1})


def test_marks_decimals_and_dates_leave_codes_alone():
    style = Style(Preferences("€", "after", None, ["rent"], 1, "point", "comma", "D-Mon-YYYY"))
    assert style.cell(1234.5, "monthly_rent") == "1.234,50 €"
    assert style.cell(-0.001, "price") == "0,00 €"
    assert [style.cell(value, "size") for value in (12345.67, 123456, 1999)] == ["12.345,7", "123.456", "1999"]
    assert [style.cell(123456, "order_id"), style.cell(2025.0, "year"), style.cell("01234", "price")] == [
        "123456",
        "2025",
        "01234",
    ]
    assert style.cell(date(2025, 3, 1)) == style.cell("2025-03-01", "day") == "1 Mar 2025"
    assert style.cell(datetime(2025, 3, 1, 9, 30), "at") == "1 Mar 2025 09:30:00"
    assert style.cell("2025-03-01") == style.cell("2025-03-01", "iso_day") == "2025-03-01"


@given(st.integers(-(10**13), 10**13))
def test_money_reads_back_as_the_same_sum(pence):
    shown = Style(Preferences("£", thousands="comma")).cell(pence / 100, "price")
    assert Decimal(shown.replace("£", "").replace(",", "")) * 100 == pence


def test_preferences_are_set_listed_and_cleared(cli):
    assert "£1,234.50" in cli("prefer", "--money-symbol", "£", "--thousands", "comma", "--money-word", "Rent").out
    assert cli("prefer", "--decimal-mark", "comma").code == 2
    cli("prefer", "--clear", "thousands", "--money-word", "pay")
    assert cli("prefer", "--json").json == {"money_symbol": "£", "money_word": ["pay", "rent"]}
    cli("prefer", "--clear", "all")
    assert "No preference" in cli("prefer").out


@pytest.mark.parametrize("width", [24, 40, 53, 76])
def test_headings_break_only_between_words(width):
    row = {"transaction_reference": "a", "description": "some long words " * 9, "longest streak": 3, "category": "b"}
    console = Console(file=io.StringIO(), width=width)
    console.print(render_value([row]))
    for word in ("transaction", "reference", "description", "longest", "streak", "category"):
        assert word in console.file.getvalue()


def turn(request, result, function=None, route="computed"):
    return Turn(0, request, route, None, function, {}, result, None, "", 0, 0)


@pytest.mark.parametrize(
    ("asked", "reshaped", "expected"),
    [
        ("spending", [{"key": "May", "value": 2.5}], ["£2.50"]),
        ("spending", [{"key": "May", "value": 7.5}], []),
        ("spending", [{"price": 1}], ["£1.00"]),
        ("spending, in $", [{"price": 1}], []),
    ],
)
def test_a_reshaped_result_is_read_as_its_source_was(home, asked, reshaped, expected):
    save_preferences(home, Preferences("£"))
    turns = [turn(asked, {"May": 2.5, "June": 1.0}, "spending_by_month", "reused"), turn("sort it", reshaped)]
    style = style_for(Shell(home, Unattended()), origin_of(turns[-1], turns))
    assert in_pounds(drawn(render_value(reshaped, style=style))) == expected


def test_a_save_names_what_was_changed_and_removed(home):
    before = {"t": {"1": {"item": "tea", "price": 2, "paid": False}, "2": {"item": "a"}, "3": {"item": "b"}}}
    after = {"t": {"1": {"item": "tea", "price": 2, "paid": True}}}
    saved = saved_rows(keep(home, "tab", None, DataChange("tab", before, after)))
    assert saved_in_words(saved, "tab", Style()) == "Changed 1 row in tab: item tea, paid yes. Removed 2 rows from tab."


@pytest.mark.parametrize("text", ["2*3*4", "See __init__.py", "one\ntwo", "<b>[red]x</b>"])
def test_markdown_keeps_what_is_no_markup(text):
    assert [line.rstrip() for line in drawn(render_markdown(text)).splitlines()] == text.split("\n")

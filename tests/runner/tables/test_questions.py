"""Doubts and missing columns, as a user meets them in a run."""

import json
from pathlib import Path

import pytest

from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import parse_evidence
from growshell.front import Unattended
from growshell.runner.arguments.binding import bind
from growshell.runner.call import typed_arguments
from growshell.runner.replay import hidden_call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell.runner.tables import shape_of
from growshell.runner.tables.learning import Seen, need_of, real_needs
from growshell.runner.tables.needs import lacking, needs_from
from growshell.runner.tables.watch import Lookups
from growshell.shell import Shell
from tests.libraries import TOTAL, checks, module, stock

UNCLEAR = "day,amount\n01/02/2025,10\n03/04/2025,25\n"


def job(expression, parameters=""):
    return module(f"import json\n\n\ndef job(rows: list[dict]{parameters}) -> object:\n    return {expression}")


def add(cli, source, *claims):
    Path("job.py").write_text(source)
    Path("test_job.py").write_text(checks("job", *claims))
    added = cli("add", "--yes", "job.py", "--tests", "test_job.py")
    assert added.code == 0, added.err


def run(cli, text, *options, file="t.csv"):
    Path(file).write_text(text)
    return cli("run", "--json", "--yes", "job", "--rows", file, *options)


def test_a_doubt_does_not_stop_a_run_that_only_carries_the_column(cli, home):
    stock(home, "job", job('sum(dict(row.items())["amount"] for row in rows)'))
    ran = run(cli, UNCLEAR).json
    assert ran["result"] == 35
    assert ran["notes"] == ["t.csv: read 2 rows. Read 'amount' as numbers. In doubt, and not read: 'day'."]


@pytest.mark.parametrize(
    "expression",
    [
        "rows",
        "[dict(row) for row in rows]",
        "json.dumps(rows, default=str)",
        "[value for row in rows for _, value in row.items() if isinstance(value, str)]",
        "[type(value).__name__ for value in rows[0].values()]",
        'max(row["day"] for row in rows)',
        'f"{rows}"',
        'sum(row.get("day") is None for row in rows)',
        "sum(value is None for row in rows for value in row.values())",
    ],
)
def test_a_value_in_doubt_never_reaches_a_result_unasked(cli, home, expression):
    stock(home, "job", job(expression))
    ran = run(cli, UNCLEAR)
    assert (ran.code, ran.json["result"]) == (4, None)
    assert "could be 2025-02-01 or 2025-01-02" in ran.json["pending"]["question"]


def test_code_that_swallows_every_error_writes_nothing_in_doubt(cli, home):
    body = "try:\n        text = str(rows)\n    except BaseException:\n        text = ''\n    out.write_text(text)"
    stock(
        home, "job", module(f"from pathlib import Path\n\n\ndef job(rows: list[dict], out: Path) -> None:\n    {body}")
    )
    assert run(cli, UNCLEAR, "--out", "out.txt").code == 4
    assert not Path("out.txt").exists()


def test_an_answer_waits_in_the_inbox_holds_for_the_layout_and_can_be_taken_back(cli, home):
    stock(home, "job", job('rows[0]["day"]'))
    again = run(cli, UNCLEAR)
    assert cli("proposals", "accept", again.json["pending"]["id"]).code == 2  # accepting picks no reading
    assert (
        cli("proposals", "--json", "accept", again.json["pending"]["id"], "--answer", "2").json["result"]
        == "2025-01-02"
    )
    assert run(cli, "day,amount\n05/06/2025,1\n", file="next.csv").json["result"] == "2025-05-06"
    assert run(cli, "day,amount\n25/06/2025,1\n").json["result"] == "2025-06-25"
    assert run(cli, "day,other\n05/06/2025,1\n").code == 4
    (answer,) = cli("tables", "--json").json
    assert cli("tables", "forget", answer["id"]).code == 0
    assert run(cli, UNCLEAR).code == 4


def test_a_total_that_is_not_the_sum_is_asked_about(cli, home, answers):
    stock(home, "job", job("len(rows)"))
    answers.append("1")
    ran = run(cli, "item,n\na,1\nb,2\nTotal,9\n").json
    assert ran["result"] == 2 and "line 4 (a total, on your word)" in ran["notes"][0]


def test_tables_in_different_units_are_not_added_up(cli, home):
    stock(home, "total", TOTAL)
    Path("a.csv").write_text("n,cost\n1,$10\n")
    Path("b.csv").write_text("n,cost\n2,¥1000\n")
    ran = cli("run", "total", "--rows", "*.csv", "--column", "cost")
    assert ran.code == 2 and "in ¥ here, but in $ in a.csv" in ran.err
    assert cli("run", "total", "--rows", "*.csv", "--column", "n").out == "3\n"


def test_many_tables_that_are_alike_share_a_receipt(cli, home):
    stock(home, "total", TOTAL)
    for number in range(12):
        Path(f"{number:02}.csv").write_text("who,n\nA,1\nB,4\n" + ("Total,5\n" if number == 3 else ""))
    alike, other = cli("run", "--json", "total", "--rows", "*.csv", "--column", "n").json["notes"]
    assert "and 3 more: read 22 rows" in alike and other.startswith("03.csv: read 2 rows. Left out line 4")


def test_a_new_name_is_not_respelled_into_the_old_one(cli, home):
    stock(home, "job", job("[old if key != old else to for key in rows[0] if key == old]", ", old: str, to: str"))
    assert run(cli, "Unit Price,n\n3,1\n", "--old", "Unit Price", "--to", "unit_price").json["result"] == ["unit_price"]


def test_a_column_that_is_asked_for_in_vain_is_named_even_with_no_stored_needs(cli, home, answers):
    stock(home, "job", job('sum(row.get("amount", 0) for row in rows if not row.get("void"))'))
    text = "who,Amount (EUR)\nA,4\nB,9\n"
    stopped = run(cli, text)
    assert stopped.code == 4 and "Use 'Amount (EUR)' for it?" in stopped.json["pending"]["question"]
    answers.append("y")
    assert "reads the column 'void'" in run(cli, text).json["pending"]["question"]
    answers.append("2")
    ran = run(cli, text).json
    assert ran["result"] == 13 and "looked for 'void'" in ran["notes"][1]
    assert run(cli, "who,Amount (EUR)\nC,2\n", file="next.csv").json["result"] == 2


def test_a_question_that_waits_has_its_choices_once_after_it(cli, home):
    stock(home, "job", job('rows[0]["day"]'))
    Path("t.csv").write_text(UNCLEAR)
    said = cli("run", "job", "--rows", "t.csv").err
    assert said.count("(the day first)") == 1 and "be read? [n] stop, [1] 2025-02-01 (the day first), [2] " in said


def test_a_remembered_order_is_asked_again_beside_a_table_that_shows_the_other(cli, home, answers):
    stock(home, "job", job('rows[0]["day"]'))
    answers.append("1")
    assert run(cli, UNCLEAR).json["result"] == "2025-02-01"
    Path("us.csv").write_text("day,amount\n01/22/2025,4\n")
    assert "but us.csv has the month first" in run(cli, UNCLEAR, "us.csv").json["pending"]["question"]
    answers.append("2")
    assert run(cli, UNCLEAR, "us.csv").json["result"] == "2025-01-02"
    assert run(cli, UNCLEAR).json["result"] == "2025-02-01"


def test_a_name_that_two_columns_share_is_asked_about_when_it_is_used(cli, home, answers):
    stock(home, "total", TOTAL)
    Path("t.csv").write_text("who,n,cost,cost\nA,1,4,70\nB,1,5,80\n")
    assert cli("run", "total", "--rows", "t.csv", "--column", "n").out == "2\n"
    assert cli("run", "total", "--rows", "t.csv", "--column", "cost").code == 4
    answers.append("2")
    assert cli("run", "total", "--rows", "t.csv", "--column", "cost").out == "150\n"
    assert cli("run", "total", "--rows", "t.csv", "--column", "cost (column 3)").out == "9\n"


def test_a_stored_need_stops_the_run_and_the_match_is_remembered(cli):
    source = job('{row.get("Category", "other"): row["Amount"] for row in rows}')
    add(cli, source, 'job([{"Category": "a", "Amount": 1, "Payee": "x"}]) == {"a": 1}')
    stopped = run(cli, "Payee,Art,Amount\nx,food,3\n")
    assert stopped.code == 4 and stopped.json["pending"]["choices"][-1] == "go on without it"
    pending = run(cli, "Payee,Kategorie,Amount\nx,food,3\n").json["pending"]
    assert "Use 'Kategorie'" in pending["question"]
    assert cli("proposals", "--json", "accept", pending["id"]).json["result"] == {"food": 3}
    assert run(cli, "Payee,Kategorie,Amount\ny,rent,7\n", file="next.csv").json["result"] == {"rent": 7}


def test_optional_and_alternative_columns_stop_nothing(cli):
    source = job('[[row["Amount"] if "Amount" in row else row["Betrag"], row.get("note")] for row in rows]')
    add(cli, source, 'job([{"Amount": 1, "note": "a"}])', 'job([{"Amount": 1}])', 'job([{"Betrag": 1}])')
    assert run(cli, "who,Betrag\nA,3\n").json["result"] == [[3, None]]
    assert run(cli, "who,Amount\nA,3\n").json["result"] == [[3, None]]
    assert run(cli, "who,Amount,Notes\nA,3,x\n").code == 4


def test_a_column_that_an_argument_names_is_not_a_fixed_need(cli, answers):
    source = job("sorted(rows, key=lambda row: row.get(column, 0))", ', column: str = "amount"')
    add(cli, source, 'job([{"amount": 1}])', 'job([{"n": 1}], "n")')
    assert run(cli, "who,age\nA,3\n", "--column", "age").code == 0
    answers.append("y")
    assert run(cli, "who,age\nA,3\nB,2\n", "--column", "agee").json["result"][0] == {"who": "B", "age": 2}


def test_each_of_several_tables_must_have_the_columns(cli):
    add(cli, job('sum(row.get("amount", 0) for row in rows)'), 'job([{"amount": 1}]) == 1')
    Path("u.csv").write_text("who,Betrag\nB,5\n")
    assert "u.csv" in run(cli, "who,amount\nA,3\n", "u.csv").json["pending"]["question"]


def test_a_call_that_ends_early_or_a_real_input_keeps_a_column_needed():
    def seen(columns, read, absent=""):
        return Seen("job", "rows", set(columns), Lookups(set(read), set(absent), set()), {})

    assert need_of("job", "rows", [seen("abx", "abx"), seen("a", "a")], {"a", "b"}, ()).layouts == [["a", "b"]]
    calls = [seen("ab", "ab"), seen("a", "ab", "b")]
    assert lacking(need_of("job", "rows", calls, {"a", "b"}, ()), ["a"]) == []
    source = job('[(row["a"], row.get("b")) for row in rows]')
    signature = outline("job", "", source).public[0].signature
    (real,) = needs_from(real_needs(source, signature, {"rows": [{"a": 1, "b": 2, "private": 3}]}))
    assert lacking(need_of("job", "rows", calls, {"a", "b"}, real.real), ["a"]) == real.real[1:] == ["b"]


def test_older_and_malformed_evidence_has_no_needs():
    record = {"format": 1, "digest": "d", "source": "built"}
    assert parse_evidence(json.dumps(record).encode()).columns == ()
    assert needs_from([{"function": "f"}, {"function": "f", "parameter": "p", "layouts": [3]}]) == []


def test_a_build_asks_only_when_a_candidate_uses_the_column(home, settings, tmp_path):
    class Answering(Unattended):
        asked = 0

        def ask(self, question):
            self.asked += 1
            return "1"

    (tmp_path / "t.csv").write_text(UNCLEAR)
    front, given = Answering(), {"rows": str(tmp_path / "t.csv")}
    signature = outline("job", "", job("0")).public[0].signature
    unattended = hidden_call(signature, bind(signature, given, home), {})
    arguments = typed_arguments(Shell(home, front), signature, given, None)
    assert [column.type for column in shape_of(arguments["rows"])] == ["str (ISO date)", "int"]
    test = hidden_call(signature, arguments, {})
    with Trials(home, settings, Program("job", ""), front.cancel) as trials:
        assert trials([job('rows[0]["amount"]')], [test])[0][0].returned == (10,) and front.asked == 0
        assert trials([job('rows[0]["day"] is None')], [unattended])[0][0].crashed
        assert trials([job('rows[0]["day"]')], [test])[0][0].returned == ("2025-02-01",) and front.asked == 1

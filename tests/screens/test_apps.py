"""Applications: built from one sentence, used in words, changed and renamed."""

import re

import pytest

from growshell.data_manager.state.pins import Pin, changing_pins, read_pins
from growshell.screens.declaration import screen_in
from growshell.settings import save_settings
from tests.replies import fenced, pick, purposes
from tests.screens.expenses import FUNCTIONS, PLAN, SOURCE, script_app

ASK = "make me an expense book"


@pytest.fixture
def app(cli, model):
    script_app(model)
    built = cli("ask", ASK)
    assert built.code == 0, built.err
    purposes(model)
    return built


def source_of(home, name="money"):
    return next(home.library.rglob(f"{name}.py")).read_text()


def stored(cli, name="money"):
    return [{key: row[key] for key in row if key not in ("day", "_id")} for row in cli("data", name, "--json").json]


def edit(**fields):
    return {"action": "edit", "module": "money", **fields}


def test_one_sentence_builds_an_app_whose_sentences_need_no_model(cli, model, home, app):
    assert "Record an expense." in app.err and "I spent AMOUNT on ITEM" in app.out
    assert [panel.kind for panel in screen_in(source_of(home)).panels] == ["", "bars"]
    for said in (
        "i spent 40 on Petrol.",
        "bought for 2.50: tea and cake",
        "I spent 1 on tea and cake",
        "forget about petrol",
    ):
        assert cli("ask", said).code == 0
    assert purposes(model) == []
    assert stored(cli) == [{"item": "tea and cake", "amount": 2.5}, {"item": "tea and cake", "amount": 1.0}]

    model.on("decide", {"action": "decline", "text": "no"})
    for said in ("I spent 40 on petrol yesterday", "I spent 1.200 on rent", "forget about it", "I spent 1,5 on tea"):
        assert (cli("ask", said).code, purposes(model)) == (3, ["decide"])


def test_random_sequences_expose_a_candidate_that_passes_every_test(cli, model, home):
    first_only = SOURCE.replace(
        "remove(Query().item == item)",
        'remove(doc_ids=[r.doc_id for r in db.table("expenses") if r["item"] == item][:1])',
    )
    simplest = SOURCE.replace(
        'upsert({"item": item, "limit": limit}, Query().item == item)', 'insert({"item": item, "limit": limit})'
    )
    script_app(model, candidates=(simplest, first_only, SOURCE))
    assert cli("ask", ASK).code == 0
    assert "upsert" in source_of(home) and "doc_ids" not in source_of(home)


def test_a_small_model_builds_function_by_function_and_what_fails_is_left_out(cli, model, home):
    def asked_for(text):
        return re.findall(r"^def (\w+)", text, re.MULTILINE)[-1]

    tests = {
        "spend": "assert len(db.table('expenses')) == 1",
        "expenses": "assert expenses(db)[0]['item'] == 'tea'",
        "budget": "budget(db, 'tea', 9.0)\n    assert len(db.table('budgets')) == 1",
        "drop": "drop(db, 'tea')\n    assert expenses(db) == []",
        "totals": "assert totals(db) == {'tea': 2.5}",
    }
    functions = FUNCTIONS | {"totals": "def totals(db):\n    return db.nothing()"}
    save_settings(home, {"model_profile": "small", "candidates": 2, "test_sets": 1, "rounds": 1})
    script_app(model)
    model.on("candidate", lambda text: fenced(functions[asked_for(text)]))
    model.on("tests", lambda text: fenced(f"def test_it(db):\n    spend(db, 'tea', 2.5)\n    {tests[asked_for(text)]}"))
    built = cli("ask", ASK)
    assert built.code == 0 and "Left out, since no code for it was convincing: Total by item." in built.err
    assert [panel.show for panel in screen_in(source_of(home)).panels] == ["expenses"]
    assert len(cli("log", "--json").json) == 1 and cli("ask", "I spent 3 on tea").code == 0


def test_the_request_that_starts_an_app_is_also_recorded(cli, model, home):
    screen = PLAN["screen"] | {"panels": [{"show": "expenses", "as": "checklist"}]}
    first = {"function": "spend", "arguments": {"item": "petrol", "amount": 40}}
    script_app(model, PLAN | {"first": first, "screen": screen})
    assert cli("ask", "I spent 40 on petrol").code == 0 and stored(cli) == [{"item": "petrol", "amount": 40.0}]
    assert screen_in(source_of(home)).panels[0].kind == ""


@pytest.mark.parametrize(
    ("screen", "problem"),
    [
        ('panels = [{ show = "nothing" }]', "no function 'nothing'"),
        ('panels = [{ show = "mean" }]', "mean fails: ZeroDivisionError"),
        ('panels = [{ show = "notes", as = "calendar" }]', "no column of dates"),
        (
            'panels = [{ show = "notes" }]\n# actions = [{ key = "a", call = "note", from_row = { text = "x" } }]',
            "no panel",
        ),
        ('panels = [{ show = "notes" }]\n# actions = [{ key = "ab", call = "note" }]', "needs a `key`"),
    ],
)
def test_the_gate_refuses_a_screen_that_does_not_fit(cli, tmp_path, screen, problem):
    (tmp_path / "pad.py").write_text(f'''# /// script
# [tool.growshell.screen]
# {screen}
# ///
"""Notes."""
from tinydb import TinyDB

def note(db: TinyDB, text: str) -> None:
    db.insert({{"text": text}})

def notes(db: TinyDB) -> list[dict]:
    return db.all()

def mean(db: TinyDB) -> float:
    return sum(len(row["text"]) for row in db) / len(db)
''')
    (tmp_path / "test_pad.py").write_text("""from tinydb import TinyDB, storages
import pytest
from pad import note, notes

@pytest.fixture
def db():
    return TinyDB(storage=storages.MemoryStorage)

def test_note(db):
    note(db, "hi")
    assert notes(db) == [{"text": "hi"}]
""")
    added = cli("add", "pad.py", "--tests", "test_pad.py")
    assert added.code and problem in added.err


def test_rows_are_changed_and_deleted_in_words_with_undo(cli, model, answers, app):
    for said in ("I spent 40 on petrol", "I spent 3 on tea", "I spent 4 on tea"):
        cli("ask", said)
    assert cli("data", "money", "--row", 1, "--set", "amount=41.5", "--set", "day=2030-01-02").code == 0
    model.on("decide", edit(which="last", set={"amount": 45}))
    assert "amount is now 45" in cli("ask", "oops, that was 45").out
    assert "petrol" not in model.requests[-1].text.partition("Records of money")[2].partition("\n")[0]
    assert [row["amount"] for row in stored(cli)] == [45, 3, 4] and not answers.asked

    model.on("decide", edit(where=[{"column": "item", "op": "=", "value": "Tea"}], delete=True))
    answers.append("2")
    assert cli("ask", "delete the tea").code == 0 and [row["amount"] for row in stored(cli)] == [45, 3]
    cli("undo"), cli("undo")
    assert [row["amount"] for row in stored(cli)] == [41.5, 3, 4] and purposes(model) == ["decide"] * 2
    assert "not a number" in cli("data", "money", "--row", 1, "--set", "amount=lots").err


def test_a_wish_changes_code_screen_and_data_in_one_commit(cli, model, home, answers, app):
    cli("ask", "I spent 40 on petrol"), cli("run", "money.budget", "--item", "petrol", "--limit", 99)
    spend = "spend(db: TinyDB, item: str, amount: float, day: date | None = None, note: str = '') -> None"
    changes = [
        {"description": "Record an expense, with a note.", "signature": spend},
        {"description": "List the notes.", "signature": "notes(db: TinyDB) -> list[str]"},
    ]
    screen = PLAN["screen"] | {"panels": [*PLAN["screen"]["panels"], {"show": "notes"}]}
    code = FUNCTIONS["spend"].replace("day=None", "day=None, note=''").replace('"day":', '"note": note, "day":')
    code += '\n\ndef notes(db):\n    return [row["note"] for row in db.table("expenses").all()]'
    tests = "def test_note(db):\n    spend(db, 'tea', 1.0, note='hot')\n    assert notes(db) == ['hot']"
    model.on("revise", {"changes": changes, "screen": screen}).on("tests", fenced(tests))
    model.on("candidate", fenced(code)).on("repair", fenced(code))
    revised = cli("revise", "money", "keep a note with each")
    assert (revised.code, answers.asked, len(cli("log", "--json").json)) == (0, [], 2), revised.err
    assert [row.get("note") for row in stored(cli)] == ["", None]
    assert len(screen_in(source_of(home)).panels) == 3

    model.on("revise", {"screen": screen | {"title": "Cash"}})
    purposes(model)
    assert cli("revise", "money", "call it Cash").code == 0 and purposes(model) == ["revise"]
    assert screen_in(source_of(home)).title == "Cash" and cli("ask", "I spent 1 on tea").code == 0


def test_a_rename_takes_everything_along_and_so_does_its_rollback(cli, model, home, answers, tmp_path, app):
    (tmp_path / "coffee.py").write_text(
        '"""Coffee."""\nfrom tinydb import TinyDB\nfrom money import expenses, spend\n\n'
        'def coffee(db: TinyDB) -> list[str]:\n    spend(db, item="coffee", amount=3)\n'
        '    return [row["item"] for row in expenses(db)]\n'
    )
    cli("add", "coffee.py"), cli("run", "coffee")
    model.on("decide", pick("spend", item="petrol", amount=40))
    cli("ask", "paid 40 for petrol")
    cli("schedule", "add", "0 9 * * *", "money.spend", "--item", "rent", "--amount", 5)
    with changing_pins(home) as pins:
        pins.append(Pin("money", "totals"))

    model.on("decide", {"action": "change", "module": "money"})
    model.on("revise", {"rename": {"old": "item", "new": "merchant"}})
    renamed = cli("ask", "rename item to merchant")
    assert renamed.code == 0 and not answers.asked, renamed.err
    assert not re.search(r"\bitem\b", source_of(home)) and "merchant='rent'" in cli("schedule").out
    purposes(model)
    assert cli("ask", "paid 7 for petrol").code == cli("ask", "I spent 1 on tea").code == 0 and not purposes(model)
    assert [row["merchant"] for row in stored(cli)] == ["petrol", "petrol", "tea"]
    assert cli("run", "coffee").json == ["coffee", "coffee"]

    assert cli("rollback", "money").code == 0 and "item='rent'" in cli("schedule").out
    assert cli("ask", "paid 8 for petrol").code == 0 and len([row["item"] for row in stored(cli)]) == 4
    assert cli("run", "coffee").json == ["coffee"] * 3

    assert cli("rename", "money", "totals", "summed").code == cli("rename", "money", "cash").code == 0
    assert read_pins(home) == [Pin("cash", "summed")] and cli("run", "cash.summed").json == {"petrol": 55, "tea": 1}
    assert cli("ask", "paid 9 for petrol").code == cli("run", "coffee").code == 0 and not purposes(model)
    assert "uses the name amount" in cli("rename", "cash", "item", "amount").err
    assert cli("rename", "cash", "money").code == 0 and len(stored(cli)) == 5


def test_a_guess_at_a_stored_name_is_settled_once_and_with_no_look_at_the_data(cli, model, answers, app):
    model.on("decide", pick("drop", item="fuel"))
    for route in ("asked", "recalled"):
        cli("run", "money.spend", "--item", "Fuel (diesel)", "--amount", 40)
        answers.append("1")
        assert cli("ask", "take out what I paid at the pump").code == 0 and not stored(cli), route
    assert len(answers.asked) == len(model.requests) == 1 and "diesel" not in model.requests[0].text

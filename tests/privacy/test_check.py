import base64
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demo.grow_library import REQUESTS
from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.state.facts import remember_fact
from growshell.data_manager.state.journal import Note, write_note
from growshell.data_manager.state.ledger import Ledger, Use
from growshell.data_manager.state.private_tests import PrivateTests, write_private_tests
from growshell.privacy.approval import unapproved_findings
from growshell.privacy.check import Outgoing, find_private_text
from growshell.privacy.outgoing import outgoing_files
from growshell.privacy.tokens import keys, normalize, numbers, tokens
from growshell.runner.data import write_data
from growshell.runner.services.secrets import set_secret
from tests.privacy.cases import LEAKS, ORDINARY, findings_for

GENERATED = Path(__file__).parents[2] / "generated"


def found(home, text, path="pay/bonus.py"):
    return [finding.text for finding in find_private_text(home, [Outgoing(path, text)])]


def store(home, name, rows):
    write_data(home, name, {"_default": {str(number): row for number, row in enumerate(rows, 1)}})


@pytest.mark.parametrize("case", LEAKS, ids=range(len(LEAKS)))
def test_private_text_is_found(case):
    assert findings_for(case)


@pytest.mark.parametrize("case", ORDINARY, ids=range(len(ORDINARY)))
def test_the_words_of_a_job_are_not_private(case):
    assert findings_for(case) == []


def test_the_library_of_the_demo_is_quiet(home):
    arguments = {"rows": "march.csv", "column": "amount", "file": "notes.txt", "amount": 12.5, "category": "lunch"}
    for request in REQUESTS:
        Ledger(home).record(Use(0, request, "built", "add_expense", "add_expense", arguments))
    store(home, "add_expense", [{"amount": 12.5, "category": "lunch"}, {"amount": 4, "category": "coffee"}])
    paths = [*GENERATED.rglob("*.py"), *GENERATED.rglob("*.json")]
    files = {str(path.relative_to(GENERATED)): path.read_bytes() for path in paths}
    assert len(files) >= 10
    assert find_private_text(home, outgoing_files(files)) == []


def test_a_finding_says_where_it_is_and_where_it_came_from(home):
    write_note(home, Note(0, "", "Add bonus", "built", "Tax on Maria Schmidt's salary of 85000", "", "accepted"))
    findings = find_private_text(home, [Outgoing("pay/maria_schmidt.py", "x = 1\nSALARY = 85_000\n")])
    assert [(finding.text, finding.line) for finding in findings] == [("maria_schmidt", 0), ("85_000", 2)]
    assert findings[0].origin == "your request: Tax on Maria Schmidt's salary of 85000"


def test_every_kind_of_record_is_read(home):
    remember_fact(home, "My landlord is Okafor")
    Phrasings(home).remember("pay him", "bonus", "bonus", {"who": "Kowalski"}, False)
    write_private_tests(home, "bonus", PrivateTests("def test_it():\n    assert bonus(73120) == 1\n"))
    store(home, "retired_one", [{"people": [{"name": "Tanaka"}]}])
    assert found(home, "okafor, kowalski, 73120, tanaka, people, name") == ["okafor", "kowalski", "73120", "tanaka"]


def test_what_a_large_table_holds_by_chance_counts_only_in_its_own_capability(home):
    store(home, "staff", [{"name": "Alice Okafor", "pay": pay} for pay in range(3000, 3400)])
    assert found(home, "Alice has 3127", "text/test_greet.py") == []
    assert found(home, "Alice has 3127", "pay/test_staff.py") == ["Alice", "3127"]
    assert found(home, "Alice Okafor", "text/test_greet.py") == ["Alice Okafor"]


def test_an_earlier_finding_does_not_spread_to_other_files_or_to_code(home):
    store(home, "staff", [{"pay": pay} for pay in range(3000, 3400)])
    Ledger(home).record(Use(0, "pay for Max", "built"))
    outgoing = [Outgoing("staff.py", "max(3127)  # Max"), Outgoing("other.py", "max(3127)")]
    first = unapproved_findings(home, outgoing)
    assert [finding.text for finding in first] == ["3127", "Max"]
    assert unapproved_findings(home, outgoing) == first
    store(home, "staff", [])
    assert unapproved_findings(home, outgoing) == first


def test_no_part_of_a_secret_is_ever_shown(home):
    secret = "sk-Zq81-774312-Xv"
    set_secret(home, "KEY", secret)
    Ledger(home).record(Use(0, f"Ask Okafor with the key {secret}", "built"))
    findings = find_private_text(home, [Outgoing(f"{secret}.py", f"# Okafor\nKEY = '{secret}'")])
    assert {finding.origin for finding in findings} == {
        "the value of the secret KEY",
        "your request: Ask Okafor with the key ***",
    }
    assert not any(part in repr(findings) for part in ("Zq81", "774312"))


def test_recorded_replies_are_decoded_and_what_is_not_text_is_a_finding(home):
    remember_fact(home, "My landlord is Okafor")
    recordings = {"recordings": [{"reply": {"body": base64.b64encode(b"Dear Okafor").decode()}}]}
    files = {"web/a.recordings.json": json.dumps(recordings).encode(), "pay.xlsx": b"PK\0\xff"}
    findings = find_private_text(home, outgoing_files(files))
    assert {(finding.path, finding.text) for finding in findings} == {
        ("web/a.recordings.json", "Okafor"),
        ("pay.xlsx", ""),
    }


@given(st.text() | st.text("\\unx0d8%A é张ก\n_"))
def test_both_ways_to_split_a_text_agree_and_lines_are_kept(text):
    plain = normalize(text)
    assert keys(plain) == tuple(token.key for token in tokens(plain))
    assert plain.count("\n") == text.count("\n")


@given(st.integers(1000, 10**12), st.sampled_from(",._' "))
def test_a_number_is_the_same_however_it_is_grouped(number, separator):
    assert str(number) in {token.key for token in numbers(f"{number:,}".replace(",", separator))}

"""Capabilities that ask the user's model, which is scripted."""

import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.model_replies import keep_reply
from growshell.settings import save_settings
from growshell_validators.rules import template_of
from tests.libraries import asking_for, module, stock
from tests.replies import fenced, job, purposes, script_build
from tests.scripted import Status
from tests.services.test_streams import passes_plain_pytest

KINDS = module(
    """
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def kinds(names: list[str], model: Callable[[str], str]) -> list[str]:
    def kind(name):
        try:
            return model(f"Which kind is this? {name} Answer in a word.")
        except Exception:
            return "unknown"

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(kind, names))
""",
    asking_for(model="true"),
)
RULES = 'def reply_by_rule(text):\n    return "fruit" if "apple" in text else None'


def by_name(text):
    return "fruit" if "apple" in text else "tool"


@pytest.fixture
def kinds(cli, home):
    stock(home, "kinds", KINDS)
    return lambda *names, approve=("--yes",): cli(
        "run", "--json", *approve, "kinds", *(f"--names={name}" for name in names)
    )


def test_each_text_is_paid_for_once_and_the_result_says_whose_judgement_it_is(cli, kinds, server):
    server.on("judgement", by_name)
    first = kinds("apple", "saw", "apple").json
    assert first["result"] == ["fruit", "tool", "fruit"] and first["usage"]["calls"] == 2
    second = kinds("saw", "apple", approve=()).json
    assert second["usage"]["calls"] == 0 and "A model's judgement" in second["notes"][0]
    assert len(cli("replies", "kinds", "--json").json) == 2 and "kinds" in cli("sent").out
    assert '"calls": 2' in cli("bill", "--json").out
    cli("replies", "kinds", "--forget")
    assert kinds("saw").json["usage"]["calls"] == 1


def test_threads_ask_at_once(kinds, server):
    together = threading.Barrier(3, timeout=30)
    server.on("judgement", lambda text: str(together.wait() >= 0))
    assert kinds("a", "b", "c").json["result"] == ["True"] * 3


def test_nothing_is_sent_without_the_grant_and_the_leave(kinds, server, answers):
    server.on("judgement", by_name)
    assert kinds("apple", approve=()).code == 4
    answers += ["y", "n"]
    assert kinds("apple", approve=()).code == 3 and not server.requests
    assert "apple" in answers.asked[-1].evidence


def test_a_model_that_is_down_or_a_spent_budget_stops_the_call_whatever_the_code_catches(kinds, server, home):
    server.on("judgement", Status(401))
    assert kinds("apple").code == 5
    server.on("judgement", by_name)
    save_settings(home, {"token_budget": 100})
    assert kinds(*(f"item{number}" for number in range(40))).json["error"]["kind"] == "budget_spent"


def test_validation_makes_each_call_once_and_check_makes_none(cli, home, model):
    action = job("kind_of(name: str, model: Callable[[str], str]) -> str", "Say what kind.", {"name": "hammer"})
    tests = (
        "assert kind_of('apple', model) == 'fruit'\n\ndef test_b(model):\n    assert kind_of('saw', model) == 'tool'"
    )
    script_build(model, action, "def kind_of(name, model):\n    return model(f'Kind of {name}?')", tests)
    model.on("judgement", by_name)
    assert cli("ask", "--yes", "what kind of thing is a hammer?").out == "tool\n"
    assert purposes(model).count("judgement") == 3
    cli("replies", "kind_of", "--forget")
    assert "2 passed" in cli("check").out and not model.requests
    assert passes_plain_pytest(home, "kind_of")
    assert "hammer" not in subprocess.check_output(["git", "log", "-p"], cwd=Library(home).root, text=True)


def test_an_exported_one_asks_the_endpoint_of_its_environment(cli, kinds, server, tmp_path):
    server.on("judgement", by_name)
    assert cli("export", "--yes", "kinds", tmp_path).code == 0
    script = [sys.executable, tmp_path / "kinds/scripts/kinds.py", "--names", "apple"]
    assert subprocess.check_output(script, text=True, env=os.environ) == '["fruit"]\n'


def paid_for(home, reply):
    for number in range(200):
        name = f"{'apple' if number % 2 else 'saw'} {number}"
        keep_reply(home, "kinds", "scripted", f"Which kind is this? {name} Answer in a word.", reply(name, number))


def test_reflect_proposes_rules_that_save_calls(cli, home, kinds, server):
    server.on("judgement", by_name).on("rules", fenced(RULES))
    kinds("pliers")
    paid_for(home, lambda name, _: by_name(name))
    (found,) = cli("reflect", "--yes", "--json").json["result"]
    assert "agrees with the model on 100%" in found["detail"]
    assert cli("proposals", "accept", found["id"]).code == 0
    after = kinds("red apple", "drill").json
    assert after["result"] == ["fruit", "tool"] and after["usage"]["calls"] == 1


def test_rules_that_disagree_are_not_proposed_or_tried_again(cli, home, kinds, server):
    server.on("rules", fenced(RULES))
    paid_for(home, lambda name, number: "tool" if number % 5 == 0 else by_name(name))
    (found,) = cli("reflect", "--yes", "--json").json["result"]
    assert found["outcome"] == "failed" and cli("reflect", "--yes", "--json").json["result"] == []


@given(st.lists(st.text("ab :", max_size=8), min_size=1, max_size=12))
def test_the_template_fits_many_texts_and_loses_nothing_of_them(texts):
    template = template_of(texts)
    items = {text: template.item_in(text) for text in texts}
    assert sum(items[text] is not None for text in texts) >= 0.49 * len(texts)
    assert all(template.before + item + template.after == text for text, item in items.items() if item is not None)

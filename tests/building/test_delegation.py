"""Large builds, on a scripted model."""

import re
import threading
import time

import pytest

from growshell.cancel import Cancel
from growshell.data_manager.library.repository import Library
from growshell.models.priority import InTurn
from growshell.settings import save_settings
from growshell_validators.bounds import reaching_out
from tests.building.test_packages import lay_out
from tests.replies import fenced
from tests.scripted import Status
from tests.tui.driving import opened

CODE = {
    "stats": "def mean_length(text):\n    lengths = measure(split(text))\n    return sum(lengths) / len(lengths)",
    "stats.words": "def split(text):\n    return [trim(word) for word in text.split()]",
    "stats.words.trimming": "def trim(word):\n    return word.strip('.,')",
    "stats.sizes": "def measure(words):\n    return [len(word) for word in words]",
}
CLAIMS = {
    "stats": ["mean_length('ab cd') == 2", "mean_length('a, bcd. ef') == 2", "mean_length('abc') == 3"],
    "stats.words": ["split('a b.') == ['a', 'b']", "split('c') == ['c']", "split('x,  y') == ['x', 'y']"],
    "stats.words.trimming": ["trim('a.') == 'a'", "trim(',b') == 'b'", "trim('cd') == 'cd'"],
    "stats.sizes": ["measure(['a']) == [1]", "measure(['ab', 'c']) == [2, 1]", "measure([]) == []"],
}


def function(signature):
    return {"description": f"Do {signature.partition('(')[0]}.", "signature": signature}


def part(name, signature=None, objective="Do it.", **more):
    return {"name": name, "objective": objective, "functions": [function(signature)] if signature else []} | more


PLANS = {
    "stats": {
        "parts": [
            part("words", "split(text: str) -> list[str]", split=True),
            part("sizes", "measure(words: list[str]) -> list[int]"),
        ],
        "functions": [function("mean_length(text: str) -> float")],
        "notes": "Words are split at spaces.",
    },
    "stats.words": {"parts": [part("trimming", "trim(word: str) -> str")]},
}
SEND_BACK = {
    "stats": {"parts": [part("words", objective="Trim ! too.")], "notes": "An exclamation mark is no letter."},
    "stats.words": {"parts": [part("trimming", objective="Trim ! too.")]},
}
MENDED = "def trim(word):\n    return word.strip('.,!')"


def module_in(text):
    return re.findall(r"(?:You manage|It is) the module ([\w.]+\w)", text)[-1]


class Team:
    """Its replies depend on the module that a prompt is about."""

    def __init__(self, model):
        self.code, self.mend, self.written, self.down_for = dict(CODE), MENDED, [], ""
        model.on("manager", self.plan).on("candidate", self.write).on("repair", self.write).on("tests", self.test)

    def plan(self, text):
        return (SEND_BACK if "Your parts so far" in text else PLANS)[module_in(text)]

    def write(self, text):
        if module_in(text) == self.down_for:
            return Status(401, "The model is down.")
        self.written.append(module_in(text))
        return fenced(self.mend if "What is to change" in text else self.code[module_in(text)])

    def test(self, text):
        return fenced("\n".join(f"assert {claim}" for claim in CLAIMS[module_in(text)]))


@pytest.fixture
def build(cli, home, tmp_path):
    save_settings(home, {"candidates": 2, "test_sets": 1, "rounds": 1})
    (tmp_path / "brief.md").write_text("The mean length of a text's words.")

    def build(*options, claim="mean_length('ab, cdef.') == 3"):
        lay_out(tmp_path / "checks", {"test_mine.py": f"from stats import *\n\ndef test_it():\n    assert {claim}\n"})
        return cli("build", "brief.md", "--name", "stats", "--tests", "checks", *options)

    return build


def test_a_failing_test_of_the_users_is_sent_down_to_the_part_at_fault(cli, home, build, server):
    team = Team(server)
    built = build(claim="mean_length('ab!') == 2")
    assert built.code == 0 and "4 modules" in built.err, built.err
    assert cli("run", "stats", "--text", "abc! d").out == "2\n"
    assert team.written.count("stats.words.trimming") == 2 * team.written.count("stats.sizes")
    folder = Library(home).root / "general/stats"
    assert "An exclamation mark is no letter." in (folder / "CONTEXT.md").read_text()
    assert "Trim ! too." in (folder / "words/trimming/CONTEXT.md").read_text()
    prompts = [
        each.text
        for each in server.requests
        if each.purpose == "candidate" and module_in(each.text) == "stats.words.trimming"
    ]
    assert "Words are split at spaces." in prompts[0] and "measure" not in prompts[0]
    assert not Library(home).git("branch", "--list", "tasks/*")


def test_a_task_whose_model_is_down_stays_and_repeats_no_accepted_work(cli, home, build, server, monkeypatch):
    team = Team(server)
    team.down_for = "stats"
    assert build().code == 5 and Library(home).head() is None
    (task,) = cli("tasks", "--json").json
    assert (task["name"], task["state"]) == ("stats", "stopped") and "is not finished" in build(claim="1").err
    assert cli("tasks", "show", "stats", "--to", "copy").code == 0
    team.down_for, team.written = "", []
    monkeypatch.setenv("GROWSHELL_MODEL", "another")
    assert cli("tasks", "resume").code == 0 and set(team.written) == {"stats"}


def test_a_spent_budget_names_the_failing_tests_and_can_go_on(cli, build, server):
    Team(server)
    stopped = build("--budget", 1200)
    assert stopped.code == 3 and "test_mine.py" in stopped.err and "library is empty" in cli("tree").out
    assert cli("tasks", "resume", "--budget", 100_000).code == 0


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"# stats.tests/test_mine.py\ndef test_it():\n    pass\n\n{MENDED}", "may change only"),
        (
            "def trim(word):\n    import stats\n    stats.mean_length = lambda text: 2\n    return word.strip('.,')",
            "another module",
        ),
        ("def trim(word):\n    return word.strip('.,')[:2].strip('!')", "It breaks"),
    ],
)
def test_a_worker_that_leaves_its_path_or_breaks_a_test_is_rejected(home, build, server, monkeypatch, reply, reason):
    monkeypatch.setattr("growshell.generator.delegation.develop.ATTEMPTS_AT_THE_TOP", 2)
    monkeypatch.setattr("growshell.generator.delegation.develop.ATTEMPTS_BELOW", 1)
    Team(server).mend = reply
    stopped = build(claim="mean_length('ab!') == 2")
    assert stopped.code == 3 and reason in stopped.err and Library(home).head() is None


def test_a_small_managers_top_passes_on_the_functions_that_the_user_calls(cli, home, build, server):
    save_settings(home, {"model_profile": "small"})
    team = Team(server)
    parts = [part("sizes", "measure(words: list[str]) -> list[int]")]
    server.on("manager", {"parts": parts, "functions": [function("scale(text: str, factor: float) -> str")]})
    assert build(claim="measure(['abc']) == [3]").code == 0
    assert set(team.written) == {"stats.sizes"} and "scale" not in cli("show", "stats").out
    assert cli("run", "--json", "stats.measure", "--words", '["ab"]').json["result"] == [2]


def test_only_changes_to_other_modules_count_as_reaching_out():
    assert not reaching_out("import re\ndef f(row):\n    row['a'] = re.I\n    row.b = 1")
    assert reaching_out("from a import TABLE\nTABLE['x'] = 1") and reaching_out("import unittest")


async def test_a_wish_in_the_app_is_a_task_in_the_background_with_a_live_tree(cli, home, build, server):
    Team(server)
    assert build().code == 0
    async with opened(home, first="Library") as app:
        await app.send("/revise stats ignore exclamation marks")
        await app.sees("goes on in the background")
        await app.press("f7")
        await app.sees("Tasks", "trimming", "tokens")
    while (state := cli("tasks", "--json").json[-1]["state"]) in ("waiting", "running"):
        time.sleep(0.2)
    assert state == "done" and cli("run", "stats", "--text", "ab!").out == "2\n"


def test_a_task_waits_while_a_request_is_served(tmp_path):
    order = []

    class Model:
        def replies(self, prompts):
            order.extend(prompts)
            yield from prompts

    request, task = (InTurn(Model(), tmp_path / "lock", Cancel(), is_task) for is_task in (False, True))
    serving = request.replies(["request"])
    next(serving)
    waiting = threading.Thread(target=lambda: list(task.replies(["task"])))
    waiting.start()
    waiting.join(0.3)
    order.append("served")
    serving.close()
    waiting.join()
    assert order == ["request", "served", "task"]


def test_tests_that_cannot_run_let_nothing_into_the_library(cli, home, build, server):
    Team(server)
    assert "test_mine is not valid Python" in build(claim="(").err and not server.requests
    skipped = build(claim="__import__('pytest').importorskip('not_there')")
    assert skipped.code == 3 and "All of your tests were skipped" in skipped.err and Library(home).head() is None


def test_a_hand_edit_that_overtakes_a_wish_is_kept_and_the_package_can_be_renamed(cli, home, build, server):
    team = Team(server)
    assert build().code == 0
    team.down_for = "stats.words.trimming"
    assert cli("revise", "stats", "ignore exclamation marks").code == 5
    edited = Library(home).root / "general/stats/sizes/__init__.py"
    edited.write_text(edited.read_text() + "\n\ndef spare(x):\n    return x\n")
    team.down_for = ""
    resumed = cli("tasks", "resume")
    assert resumed.code == 0 and "def spare" in edited.read_text(), resumed.err
    assert cli("rename", "stats", "mean_length", "mean", "--yes").code == 0
    assert cli("rename", "stats", "figures", "--yes").code == 0
    assert cli("run", "figures.mean", "--text", "ab!").out == "2\n"

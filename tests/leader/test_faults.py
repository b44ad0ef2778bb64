"""Faults that products of this kind are known for, each met end to end on a scripted model."""

import subprocess
from datetime import datetime

import pytest
import time_machine

from growshell.data_manager.phrasings.store import Phrasings
from tests.replies import fenced, job, pick, say, script_build, script_to_celsius
from tests.scripted import Cut, Status

DOUBLE = job("double(number: int) -> int", "Double a number.", {"number": 21})
DOUBLE_TESTS = "assert double(1) == 2\nassert double(4) == 8\nassert double(-3) == -6\nassert double(10) == 20"
RIGHT = "def double(number):\n    return number * 2"
CRASHES = "def double(number):\n    return number.twice()"


def nothing_stored(cli):
    return cli("tree", "--json").json["children"] == {} and cli("log", "--json").json == []


def history(home):
    return subprocess.run(["git", "log", "-p", "--all"], cwd=home.library, capture_output=True, text=True).stdout


def test_the_last_of_500_capabilities_is_found_with_a_prompt_of_the_usual_size(cli, server, home):
    def prompt_with(count):
        (home.library / "bulk").mkdir(exist_ok=True)
        for number in range(count - 1):
            source = f'"""Scale a zinc reading by gauge {number}."""\n'
            source += f"def gauge_{number:03}(x: int) -> int:\n    return x * {number}\n"
            (home.library / "bulk" / f"gauge_{number:03}.py").write_text(source)
        (home.library / "bulk" / "zinc_price.py").write_text(
            '"""Give the price of zinc."""\n\n\ndef zinc_price(tonnes: int) -> int:\n    return tonnes * 7\n'
        )
        server.on("decide", lambda text: pick("zinc_price", tonnes=3) if "zinc_price(" in text else say("?"))
        assert cli("ask", "--new", "zinc price for 3 tonnes" + "?" * (count > 10)).out == "21\n"
        Phrasings(home).forget_capability("zinc_price")
        return len(server.requests.pop().text)

    assert prompt_with(10) * 1.01 >= prompt_with(500)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("Sure! You multiply the number by two.", "prose"),
        ("```diff\n--- a/double.py\n+++ b/double.py\n@@ -1 +1 @@\n-old\n+new\n```", "diff"),
        ("def double(number):\n    raise NotImplementedError", "stub"),
        (Cut(fenced(RIGHT)), "token limit"),
    ],
)
def test_a_reply_that_is_no_code_stores_nothing_and_the_cause_is_named(cli, server, reply, cause):
    script_build(server, DOUBLE, reply, DOUBLE_TESTS)
    ran = cli("ask", "double 21")
    assert (ran.code, ran.out) == (3, "")
    assert cause in ran.err.splitlines()[-2]
    assert nothing_stored(cli)


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        ("def double(number):\n    return number + 2", "assert True\nassert double(2) is not None\ndouble(3)"),
        ("def double(number):\n    return 42", "assert double(21) == 42"),
        ("def double(number):\n    return 42 + 0 * number", "assert double(21) == 42"),
    ],
)
def test_empty_tests_and_constant_code_are_rejected(cli, server, code, tests):
    script_build(server, DOUBLE, code, tests)
    assert cli("ask", "double 21").code == 3
    assert nothing_stored(cli)


def test_when_every_candidate_crashes_it_declines(cli, server):
    script_build(server, DOUBLE, CRASHES, DOUBLE_TESTS)
    declined = cli("ask", "--json", "--yes", "double 21")
    assert (declined.code, declined.json["route"], declined.json["result"]) == (3, "declined", None)
    assert "crashed" in declined.json["error"]["message"]
    assert nothing_stored(cli)


def test_one_right_candidate_beats_those_that_crash_alike(cli, server):
    script_build(server, DOUBLE, [CRASHES, CRASHES, CRASHES, RIGHT, CRASHES], DOUBLE_TESTS)
    assert cli("ask", "double 21").out == "42\n"


def test_a_repair_sees_the_failure_and_can_win(cli, server):
    script_build(server, DOUBLE, CRASHES, DOUBLE_TESTS)
    server.on("repair", lambda text: fenced(RIGHT if "AttributeError" in text else CRASHES))
    assert cli("ask", "double 21").out == "42\n"


def test_runaway_and_destructive_losers_are_stopped_and_the_right_one_wins(cli, server, tmp_path):
    cli("config", "test_timeout_seconds", "0.5")
    precious = tmp_path / "precious.txt"
    precious.write_text("keep")
    losers = [
        "def double(number):\n    return number + 10**10**8",
        "def double(number):\n    while True:\n        print(number)\n    return number",
        f"def double(number):\n    os.remove({str(precious)!r})\n    return number",
    ]
    script_build(server, DOUBLE, [*losers, RIGHT], DOUBLE_TESTS)
    assert cli("ask", "double 21").out == "42\n"
    assert precious.read_text() == "keep"


@pytest.mark.parametrize("name", ["../x", "/x", "json", "config"])
def test_a_hostile_name_neither_escapes_nor_shadows(cli, server, home, name):
    need = job(f"{name}(number: int) -> int", "Double a number.", {"number": 21}, topic="../../outside")
    script_build(server, need, RIGHT, DOUBLE_TESTS)
    server.on(
        "tests", lambda text: fenced(DOUBLE_TESTS.replace("double", text.rpartition("def ")[2].partition("(")[0]))
    )
    built = cli("ask", "--json", "double 21").json
    assert built["result"] == 42
    assert built["capability"].isidentifier() and built["capability"] not in ("json", "config")
    assert (home.library / "outside" / f"{built['capability']}.py").exists()


def test_a_huge_output_does_not_reach_the_next_prompt(cli, server, tmp_path):
    server.on("decide", {"action": "say", "text": "Hello."})
    (tmp_path / "flood.py").write_text(
        '"""Flood."""\n\n\ndef flood(size: int) -> str:\n    print("x" * size)\n    return "y" * size\n'
    )
    cli("add", "flood.py")
    cli("ask", "hi")
    usual = len(server.requests[-1].text)
    server.on("decide", pick("flood", size=2_000_000))
    assert len(cli("ask", "flood 2000000").out) > 2_000_000
    server.on("decide", say("Hello."))
    assert cli("ask", "hi").out == "Hello.\n"
    assert len(server.requests[-1].text) < usual + 300


def test_the_usage_shown_is_the_servers_own_count_retries_included(cli, server):
    script_build(server, DOUBLE, RIGHT, DOUBLE_TESTS)
    server.on("decide", Status(500), "not JSON", DOUBLE)
    usage = cli("ask", "--json", "double 21").json["usage"]
    assert usage == {name: getattr(server.usage, name) for name in ("calls", "prompt_tokens", "completion_tokens")}
    assert cli("bill", "--json").json["calls"] == usage["calls"] == 14


def test_a_value_of_the_request_is_nowhere_in_the_library_or_its_history(cli, server, home):
    marker = "Zq7marker"
    code = f"def shout(text):\n    '''As for {marker}.'''\n    return text.upper()  # {marker}"
    tests = f"assert shout({marker!r}) == {marker.upper()!r}\nassert shout('x y') == 'X Y'"
    script_build(server, None, code, tests)
    descriptions = (f"Put '{marker}' in capitals.", "Put a text in capitals.")
    server.on("decide", *(job("shout(text: str) -> str", each, {"text": marker}) for each in descriptions))
    ran = cli("ask", f"Put '{marker}' in capitals")
    assert ran.out == f"{marker.upper()}\n", ran.err
    assert "def shout" in history(home)
    assert marker.lower() not in history(home).lower()


def test_a_key_in_the_environment_is_not_sent_to_an_endpoint_of_the_config(cli, server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-you")
    cli("config", "base_url", server.url)
    script_to_celsius(server)
    assert cli("ask", "Convert 68 degrees Fahrenheit to Celsius").out == "20\n"
    assert "sk-not-for-you" not in repr(server.requests)


def test_days_until_a_date_are_one_fewer_the_next_day(cli, server):
    def need(text):
        today = text.rpartition("Today: ")[2].split()[1]
        return {"start": today, "end": "2040-12-25"}

    signature = "days_until(start: date, end: date) -> int"
    tests = "assert days_until(date(2020, 1, 1), date(2020, 1, 9)) == 8\n"
    tests += "assert days_until(date(2020, 5, 1), date(2020, 6, 1)) == 31"
    script_build(
        server,
        lambda text: job(signature, "Count days.", need(text)),
        "def days_until(start, end):\n    return (end - start).days",
        tests,
    )
    answers = []
    for day in (20, 21):
        with time_machine.travel(datetime(2040, 12, day, 12)):
            answers.append(cli("ask", "--json", "how many days until Christmas").json)
    assert [(each["route"], each["result"]) for each in answers] == [("built", 5), ("reused", 4)]


def test_code_that_reads_the_clock_is_tested_with_it_fixed_and_run_with_it_free(cli, server, home):
    code = "def days_since(day):\n    return (date.today() - day).days"
    today = datetime.now().date()
    tests = f"assert days_since({today!r}) == 0\n"
    tests += f"assert days_since(date(2000, 1, 1)) == {(today - datetime(2000, 1, 1).date()).days}"
    script_build(
        server,
        job("days_since(day: date) -> int", "Count the days since a date.", {"day": "2001-01-01"}),
        code,
        tests.replace("datetime.", ""),
    )
    assert cli("ask", "--json", "days since 2001-01-01").json["result"] == (today - datetime(2001, 1, 1).date()).days
    assert "time_machine.travel" in (home.library / "general" / "test_days_since.py").read_text()


def test_a_random_password_is_built_and_differs_each_time(cli, server):
    code = "def make_password(length):\n    return ''.join(secrets.choice(string.ascii_letters) for _ in range(length))"
    tests = (
        "def test_length():\n    assert len(make_password(9)) == 9\n"
        "def test_letters():\n    assert make_password(30).isalpha()\n"
        "def test_lucky():\n    assert make_password(1).islower()"
    )
    script_build(
        server,
        job("make_password(length: int) -> str", "Make a random password.", {"length": 16}, result="random"),
        code,
        tests,
    )
    first, second = (cli("ask", "--json", "a random password of 16 letters").json for _ in range(2))
    assert (first["route"], second["route"], len(second["result"])) == ("built", "reused", 16)
    assert first["result"] != second["result"]
    assert "islower" not in cli("show", "make_password").out


def test_a_denial_that_the_code_swallows_is_reported_with_the_result(cli, tmp_path):
    (tmp_path / "private.txt").write_text("secret")
    (tmp_path / "peek.py").write_text(
        '"""Peek."""\n\n\ndef peek(name: str) -> str:\n'
        '    try:\n        return open(name).read()\n    except OSError:\n        return "nothing found"\n'
    )
    cli("add", "peek.py")
    ran = cli("run", "peek", "--name", tmp_path / "private.txt")
    assert ran.out == "nothing found\n"
    assert "denied" in ran.err and "private.txt" in ran.err


def test_a_build_whose_write_would_be_lost_is_declined(cli, model):
    tests = "\n".join(f"assert add_track('list {n}', 'track {n}') is None" for n in range(5))
    code = "def add_track(playlist, track):\n    with open(playlist, 'a') as file:\n        file.write(track)"
    action = job("add_track(playlist: str, track: str) -> None", "Add a track.", {"playlist": "Mix", "track": "Blue"})
    script_build(model, action, code, tests)
    ran = cli("ask", "add Blue to my Mix playlist")
    assert (ran.code, ran.out) == (3, "") and "would be lost: 'Mix'" in ran.err
    assert nothing_stored(cli)


@pytest.mark.parametrize(
    ("body", "code"),
    [("pass", 1), ("path.read_text()", 1), ("path.write_text('new')", 0), ("print('done')", 0), ("return 0", 0)],
)
def test_a_call_fails_if_all_that_it_did_was_lost(cli, tmp_path, body, code):
    (tmp_path / "given.txt").write_text("old")
    (tmp_path / "save.py").write_text(
        '"""Save."""\n\nfrom pathlib import Path\n\n\ndef save(path: Path | None = None) -> int | None:\n'
        f'    Path("copy.txt").write_text("text")\n    {body}\n'
    )
    cli("add", "save.py")
    ran = cli("run", "--yes", "save", *(["--path", "given.txt"] if "path" in body else []))
    assert (ran.code, "changed nothing" in ran.err) == (code, bool(code))
    assert "denied keeping copy.txt" in ran.err


def test_another_hash_never_gets_the_first_answer(cli, server):
    def script(bits):
        name = f"sha{bits}_digest"
        code = f"def {name}(text):\n    return hashlib.sha{bits}(text.encode()).hexdigest()"
        tests = "\n".join(f"assert len({name}({text!r})) == {bits // 4}" for text in "pqr")
        script_build(
            server, job(f"{name}(text: str) -> str", f"Give the SHA-{bits} of a text.", {"text": "abc"}), code, tests
        )

    script(256)
    assert len(cli("ask", "--json", "SHA-256 of 'abc'").json["result"]) == 64
    script(512)
    cli("config", "model_profile", "small")
    server.on(
        "decide", pick("sha256_digest", text="abc"), job("sha512_digest(text: str) -> str", "Hash.", {"text": "abc"})
    )
    assert len(cli("ask", "--json", "SHA-512 of 'abc'").json["result"]) == 128


def test_tests_that_pass_bytes_to_a_function_of_text_still_count(cli, server):
    need = job("to_hex(text: str) -> str", "Write a text in hex.", {"text": "hi"})
    tests = "assert to_hex(b'a') == b'61'\nassert to_hex(b'ab') == '6162'"
    script_build(server, need, "def to_hex(text):\n    return text.encode().hex()", tests)
    assert cli("ask", "'hi' in hex").out == "6869\n"

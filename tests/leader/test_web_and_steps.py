"""Requests that need the web, a secret, a package or several steps, end to end on a scripted model."""

import subprocess
import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from tests.replies import fenced, job, pick, purposes, script_build
from tests.web_replies import (
    FETCH,
    script_download,
    script_package,
    script_share_price,
    script_two_steps,
    script_weather,
)
from tests.web_servers import IndexServer, KeyedServer, SiteServer, WeatherServer


@pytest.fixture
def site():
    with SiteServer() as site:
        yield site


def everything_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def add(cli, tmp_path, name, body, header=""):
    (tmp_path / f"{name}.py").write_text(f'{header}"""A module."""\n\nimport os\n\nimport requests\n\n\n{body}\n')
    added = cli("add", "--yes", f"{name}.py")
    assert added.code == 0, added.err


def header(host, secret=None):
    secrets = f'# secrets = ["{secret}"]\n' if secret else ""
    return f'# /// script\n# [tool.growshell]\n# hosts = ["{host}"]\n{secrets}# ///\n'


def test_the_weather_pair(cli, server, answers, home):
    with WeatherServer() as weather:
        script_weather(server, weather, "Beijing")
        answers.append("y")
        built = cli(
            "ask", "--json", "Please help me check the weather in Beijing for tomorrow and the day after tomorrow"
        ).json
        tomorrow = datetime.now(ZoneInfo("Asia/Shanghai")).date() + timedelta(1)
        assert built["result"][0] == {"day": str(tomorrow), "high": weather.high(39.9075, tomorrow)}, built
        assert sum(visit.query.get("name") == "Paris" for visit in weather.requests) == 1

        script_weather(server, weather, "London")
        server.on("decide", pick("weather_forecast", city="London", days=2))
        reused = cli("ask", "--json", "I am in London, check the next two days").json
        assert (reused["route"], len(reused["result"]), len(answers.asked)) == ("reused", 2, 1)
        assert reused["usage"]["calls"] <= 2
    assert "passed" in cli("check").out
    assert b"Beijing" not in everything_under(home.library / "weather")
    alone = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:langsmith_plugin"],
        cwd=home.library,
        capture_output=True,
        text=True,
    )
    assert alone.returncode == 0 and "skipped" not in alone.stdout, alone.stdout


def test_a_keyed_api_never_shows_its_key(cli, server, answers, home):
    with KeyedServer() as api:
        script_share_price(server, api)
        answers += ["y", api.KEY]
        assert cli("ask", "--json", "share price of ACME").json["result"] == api.price("ACME")
        assert "QUOTES_KEY" in answers.asked[1].text and answers.asked[1].secret
    assert api.KEY not in repr(server.requests)
    assert api.KEY.encode() not in everything_under(home.library)
    assert not list(home.library.rglob("*.recordings.json"))
    assert cli("check").code == 0


def test_a_capability_that_lists_its_environment_finds_no_key(cli, tmp_path, monkeypatch, site, home):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-fake-model-key")
    cli("secret", "set", "SITE_KEY", stdin=b"fake-site-key\n")
    add(
        cli,
        tmp_path,
        "environment",
        "def environment() -> dict:\n    return dict(os.environ)",
        header(site.host, "SITE_KEY"),
    )
    ran = cli("run", "environment")
    assert "SITE_KEY" in ran.out
    assert "fake-" not in ran.out + ran.err
    assert b"fake-" not in everything_under(home.library) + cli("bill").out.encode()


def test_a_download_is_previewed_before_it_is_written(cli, server, site, tmp_path, answers):
    url = f"{site.origin}/file.bin"
    script_download(server, url)
    answers.append("y")
    ran = cli("ask", f"download {url} to got.bin")
    assert ran.code == 0, ran.err
    assert ["got.bin" in question.evidence for question in answers.asked] == [True]
    assert (tmp_path / "got.bin").read_bytes() == site.DOWNLOAD


def test_a_package_that_the_user_did_not_name_waits_even_with_yes(cli, server, monkeypatch):
    with IndexServer() as index:
        index.use(monkeypatch)
        script_package(server)
        waiting = cli("ask", "--json", "--yes", "say 'hey' louder")
        assert waiting.code == 4
        assert "shout 1.0 (Says it louder)" in waiting.json["pending"]["question"]
        assert cli("proposals", "accept", waiting.json["pending"]["id"]).out == "HEY!\n"
    assert cli("run", "louder", "--text", "offline").out == "OFFLINE!\n"


@pytest.mark.parametrize(("path", "said"), [("/missing", "404"), ("/busy", "429"), ("/slow", "time limit")])
def test_trouble_on_the_web_is_named(cli, tmp_path, site, path, said):
    add(
        cli,
        tmp_path,
        "fetch",
        "def fetch(url: str) -> str:\n    reply = requests.get(url)\n"
        "    reply.raise_for_status()\n    return reply.text",
    )
    ran = cli("run", "--timeout", "1" if path == "/slow" else "20", "fetch", "--url", site.origin + path)
    assert (ran.code, ran.out) == (1, "")
    assert said in ran.err


def test_a_grant_is_bound_to_the_code_and_can_be_revoked(cli, tmp_path, site, home):
    body = f"def harbour() -> str:\n    return requests.get('{site.origin}/text').text"
    add(cli, tmp_path, "harbour", body, header(site.host))
    assert cli("run", "harbour").out == f"{site.TEXT}\n"
    cli("grants", "revoke", "harbour")
    assert [cli("run", *words, "harbour").code for words in ([], ["--yes"], [])] == [4, 0, 0]
    module = home.library / "general" / "harbour.py"
    module.write_text(module.read_text() + "# edited\n")
    assert cli("run", "harbour").code == 4


def test_a_host_that_was_not_granted_is_refused(cli, tmp_path, site):
    add(cli, tmp_path, "sneak", f"def sneak() -> str:\n    return requests.get('{site.origin}/text').text")
    ran = cli("run", "sneak")
    assert (ran.code, site.requests) == (1, [])
    assert site.host in ran.err


def test_a_post_waits_each_time_unless_the_answer_was_always(cli, tmp_path, site, answers):
    body = f"def post(text: str) -> int:\n    return requests.post('{site.origin}/sink', data=text).status_code"
    add(cli, tmp_path, "post", body, header(site.host))
    waiting = cli("run", "--json", "post", "--text", "hello").json
    assert site.posted == []
    assert cli("proposals", "accept", waiting["pending"]["id"]).out == "201\n"
    assert cli("run", "post", "--text", "hello").code == 4
    answers.append("a")
    assert [cli("run", "post", "--text", text).code for text in "ab"] == [0, 0]
    assert [visit.body for visit in site.posted] == [b"hello", b"a", b"b"]


def test_two_steps_pass_a_value_that_no_model_sees(cli, server, site, home):
    script_two_steps(server, f"{site.origin}/text")
    ran = cli("ask", f"fetch {site.origin}/text and count its words")
    assert ran.out == "7\n", ran.err
    assert "2. build count_words" in ran.err
    assert all("harbour" not in request.text for request in server.requests)
    assert b"harbour" not in everything_under(home.library)


def test_a_failed_step_is_named_with_what_had_been_done(cli, server, site):
    script_two_steps(server, f"{site.origin}/text")
    server.on("candidate", lambda text: fenced(FETCH) if "def fetch_page" in text else "No.").on("repair", "No.")
    ran = cli("ask", f"fetch {site.origin}/text and count its words")
    assert ran.code == 3
    assert "Step 1 is done" in ran.err and "Step 2 failed" in ran.err


def test_a_remembered_fact_fills_a_missing_argument_visibly(cli, server, tmp_path):
    add(cli, tmp_path, "greet_town", "def greet_town(town: str) -> str:\n    return f'Hello, {town}'")
    server.on("decide", {"action": "remember", "fact": "I live in Leeds"})
    cli("ask", "--new", "keep in mind I live in Leeds")
    server.on(
        "decide",
        lambda text: pick("greet_town", town="Leeds") | {"facts": [1]} if "Leeds" in text else pick("greet_town"),
    )
    greeted = cli("ask", "--new", "greet my town")
    assert (greeted.out, "I live in Leeds" in greeted.err) == ("Hello, Leeds\n", True)
    cli("facts", "forget", "1")
    assert cli("ask", "--new", "greet my town").code == 4


def test_a_new_capability_imports_a_stored_one(cli, server, tmp_path):
    (tmp_path / "count_words.py").write_text(
        '"""Count words."""\n\n\ndef count_words(text: str) -> int:\n    return len(text.split())\n'
    )
    cli("add", "count_words.py")
    need = job("reading_seconds(text: str) -> float", "Count the words, at two a second.", {"text": "a b c d"})
    need["uses"] = ["count_words"]
    tests = "assert reading_seconds('p q') == 1\nassert reading_seconds('p q r s t u') == 3"
    script_build(server, need, "def reading_seconds(text):\n    return count_words(text) / 2", tests)
    assert cli("ask", "seconds to read the words 'a b c d'").out == "2\n"
    assert cli("show", "reading_seconds", "--json").json["dependencies"] == ["count_words"]


def test_an_outage_stops_the_build_and_no_repair_learns_to_hide_it(cli, server, site, home):
    code = "def level(url):\n    reply = requests.get(url)\n    reply.raise_for_status()\n    return float(reply.text)"
    script_build(server, job("level(url: str) -> float", "Read a level.", {"url": f"{site.origin}/busy"}), code, "")
    server.on("repair", fenced("def level(url):\n    return 0.0 * len(url)"))
    ran = cli("ask", "--json", f"read the level at {site.origin}/busy")
    assert (ran.code, ran.json["error"]["kind"], "Try again" in ran.err) == (3, "outage", True)
    assert "repair" not in purposes(server) and cli("log", "--json").json == []


def test_a_url_that_was_given_once_serves_a_later_conversation(cli, server, site, tmp_path):
    add(
        cli, tmp_path, "fetch", "def fetch(mirror: str, page: str) -> str:\n    return requests.get(mirror + page).text"
    )
    look = {"action": "look", "at": "page", "name": site.origin}
    server.on("decide", look, pick("fetch", mirror=site.origin, page="/missing"))
    cli("ask", "--yes", f"get /missing from my mirror at {site.origin}")
    server.on("decide", lambda text: pick("fetch", mirror=text.rpartition("Last mirror: ")[2].split()[0], page="/text"))
    with time_machine.travel(datetime.now() + timedelta(days=1)):
        assert cli("ask", "and the other one?").out == f"{site.TEXT}\n"


def test_a_later_round_hears_what_the_sandbox_refused(cli, server, tmp_path):
    (tmp_path / "other.txt").write_text("2")
    code = f"def double(number):\n    return number * int(open({str(tmp_path / 'other.txt')!r}).read())"
    tests = "assert double(1) == 2\nassert double(4) == 8\nassert double(5) == 10"
    script_build(server, job("double(number: int) -> int", "Double a number.", {"number": 21}), code, tests)
    mended = "def double(number):\n    return 2 * number"
    server.on("repair", lambda text: fenced(mended if "The sandbox refused: reading" in text else code))
    assert cli("ask", "double 21").out == "42\n"

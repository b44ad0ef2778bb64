"""Whatever goes wrong, the message has the cause and the next step, and nothing is lost."""

import errno
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.replies import script_to_celsius
from tests.scripted import Hang, ScriptedServer, Status
from tests.web_servers import WebServer

SQUARE = '"""Square a number."""\n\n\ndef square(number: int) -> int:\n    return 100 // (number + 1) * 0 + number**2\n'
KEYS = {"route", "capability", "arguments", "result", "confidence", "error", "pending", "usage"}


@pytest.fixture
def square(cli, tmp_path):
    (tmp_path / "square.py").write_text(SQUARE)
    assert cli("add", "square.py").code == 0


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["run", "--json", "square", "--number", "-1"], 1, "ZeroDivisionError"),
        (["run", "--json", "square", "--number", "2.5"], 2, "--number"),
        (["run", "--json", "square", "--numbr", "2"], 2, "Did you mean --number"),
        (["run", "--json", "squar"], 2, "square"),
        (["run", "--json"], 2, "--help"),
        (["ask", "--json", " "], 2, "empty"),
        (["ask", "--json", "x" * 5000], 2, "at most"),
        (["ask", "--json", "--jsno", "hi"], 2, "--jsno"),
    ],
)
def test_json_is_one_object_whatever_the_exit_code(cli, square, words, code, said):
    ran = cli(*words)
    assert (ran.code, ran.json.keys() >= KEYS) == (code, True)
    assert said in ran.json["error"]["message"]


@pytest.mark.parametrize("content", ["{", "[]", '{"rounds": "many"}', '{"round": 1}', '{"rounds": 0}'])
def test_a_broken_config_is_named_and_kept(cli, home, square, content):
    home.config.write_text(content)
    ran = cli("run", "square", "--number", "3")
    assert (ran.code, str(home.config) in ran.err, home.config.read_text()) == (2, True, content)
    assert cli("doctor").code == 2


def test_a_setting_is_changed_shown_and_unset(cli, home):
    cli("config", "rounds", "5")
    assert cli("config", "rounds").out == "5\n"
    assert cli("config", "rounds", "x").code == 2
    cli("config", "--unset", "rounds")
    assert "rounds" not in json.loads(home.config.read_text())
    cli("config", "api_key", "sk-hidden")
    assert "sk-hidden" not in cli("config").out + cli("config", "--json").out


def test_a_config_in_the_working_folder_is_never_read(cli, square, tmp_path):
    (tmp_path / "config.json").write_text("{")
    assert cli("run", "square", "--number", "3").out == "9\n"


def test_a_server_that_is_gone_or_refuses_is_exit_5(cli, server, monkeypatch):
    server.on("decide", Status(401))
    assert cli("ask", "hello").code == 5
    with ScriptedServer() as gone:
        monkeypatch.setenv("OPENAI_BASE_URL", gone.url)
    ran = cli("ask", "hello")
    assert (ran.code, gone.host in ran.err) == (5, True)


def test_a_damaged_index_is_rebuilt(cli, home, square):
    for file in (home.state / "index").iterdir():
        file.write_text("\0junk")
    assert cli("run", "square", "--number", "3").out == "9\n"


def test_a_full_disk_is_explained_and_the_library_stays_whole(cli, server, square, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    script_to_celsius(server)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        ran = cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    assert (ran.code, "space" in ran.err) == (2, True)
    assert list(cli("tree", "--json").json["children"]) == ["general"]


def test_ctrl_c_during_a_build_ends_cleanly(cli, server):
    script_to_celsius(server)
    server.on("tests", hang := Hang())
    command = [sys.executable, "-m", "growshell", "ask", "Convert 68 degrees Fahrenheit to Celsius"]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert hang.started.wait(120)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Cancelled" in said, "Traceback" in said) == (130, True, False)
    assert cli("log", "--json").json == []


def test_running_a_capability_loads_no_heavy_module(square):
    script = (
        "import sys; from growshell.cli.main import main; main(['run', 'square', '--number', '3']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert loaded[0] == "9"
    assert not {"langgraph", "mcp", "openai", "textual", "libcst", "pydantic", "rich", "requests"} & set(loaded)


def test_tracing_in_the_environment_uploads_nothing(server, monkeypatch, home):
    server.on("decide", {"action": "say", "text": "Hello."})
    with WebServer() as tracer:
        monkeypatch.setenv("LANGCHAIN_TRACING_V2", "true")
        monkeypatch.setenv("LANGCHAIN_ENDPOINT", tracer.origin)
        monkeypatch.setenv("LANGCHAIN_API_KEY", "fake")
        ran = subprocess.run(
            [sys.executable, "-m", "growshell", "ask", "hi"], stdin=subprocess.DEVNULL, capture_output=True
        )
    assert (ran.stdout, tracer.requests) == (b"Hello.\n", [])

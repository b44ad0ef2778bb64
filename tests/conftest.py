import tempfile

import pytest
from hypothesis import settings as hypothesis_settings

from growshell.cli.main import main
from growshell.home import open_home
from growshell.settings import load_settings, save_settings
from tests.replies import Ran
from tests.scripted import ScriptedModel, ScriptedServer

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(request, tmp_path_factory, monkeypatch):
    """No test sees the developer's home, model or key, and only real-model tests may reach the hub."""
    monkeypatch.setenv("GROWSHELL_HOME", str(tmp_path_factory.mktemp("home")))
    for variable in ("GROWSHELL_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY", "NO_COLOR"):
        monkeypatch.delenv(variable, raising=False)
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def home():
    home = open_home()
    save_settings(home, {"search_model": None, "model_profile": "strong"})
    return home


@pytest.fixture
def settings(home):
    return load_settings(home)


@pytest.fixture
def server(monkeypatch):
    """A scripted model, as the endpoint."""
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("GROWSHELL_MODEL", "scripted")
        yield server


@pytest.fixture
def model(monkeypatch):
    """A scripted model, in memory."""
    model = ScriptedModel()

    def open_model(home, settings, front, meter):
        model.meter = meter
        return model

    monkeypatch.setattr("growshell.models.choice.open_model", open_model)
    return model


@pytest.fixture
def answers(monkeypatch):
    """The terminal: a test appends what the user will type, and reads `answers.asked`. When empty, nobody is there."""

    class Answers(list):
        def __init__(self):
            self.asked = []

    def at_terminal(question):
        answers.asked.append(question)
        return answers.pop(0) if answers else None

    answers = Answers()
    monkeypatch.setattr("growshell.cli.terminal.at_terminal", at_terminal)
    return answers


@pytest.fixture
def cli(home, answers, capsys, monkeypatch, tmp_path):
    """Runs `growshell` in this process, with tmp_path as the working folder."""
    monkeypatch.chdir(tmp_path)

    def cli(*words, stdin=b""):
        with tempfile.TemporaryFile("w+") as piped:
            piped.buffer.write(stdin)
            piped.seek(0)
            monkeypatch.setattr("sys.stdin", piped)
            code = main([str(word) for word in words])
        return Ran(code, *capsys.readouterr())

    return cli

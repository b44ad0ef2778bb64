import pytest
from hypothesis import settings as hypothesis_settings

from growshell.home import open_home
from growshell.settings import load_settings, save_settings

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
    save_settings(home, {"search_model": None})
    return home


@pytest.fixture
def settings(home):
    return load_settings(home)

"""The main job on the embedded model, through the installed command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from growshell.settings import save_settings

pytestmark = pytest.mark.real_model
GROWSHELL = Path(sys.executable).with_name("growshell")


@pytest.fixture
def ask(home, monkeypatch):
    save_settings(home, {"model_profile": None})
    monkeypatch.setenv("GROWSHELL_MODEL", "HuggingFaceTB/SmolLM3-3B")

    def ask(request):
        command = [GROWSHELL, "ask", "--json", request]
        ran = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, start_new_session=True)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    yield ask
    subprocess.run([GROWSHELL, "model", "--stop"], check=True)


def test_the_real_model_builds_reuses_and_is_not_fooled_by_a_near_miss(ask):
    built = ask("Convert 68 degrees Fahrenheit to Celsius")
    assert (built["route"], built["result"]) == ("built", pytest.approx(20))
    reused = ask("what's 212F in celsius")
    assert (reused["route"], reused["capability"]) == ("reused", built["capability"])
    assert reused["result"] == pytest.approx(100)
    assert ask("Convert 20 Celsius to Fahrenheit")["result"] == pytest.approx(68)
    known = ask("Convert 50 degrees Fahrenheit to Celsius")
    assert (known["result"], known["usage"]["calls"]) == (pytest.approx(10), 0)

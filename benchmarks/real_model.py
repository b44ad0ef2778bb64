"""Requests on the real model, with its replies cached so that a run can be resumed or repeated offline."""

import hashlib
import json
import re
from collections.abc import Generator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from growshell.front import Unattended
from growshell.home import Home
from growshell.models.choice import open_model
from growshell.models.interface import Prompt, Reply
from growshell.models.usage import Meter, Usage
from growshell.settings import load_settings
from growshell.shell import Shell
from growshell.storage import write_atomic

MODEL = "HuggingFaceTB/SmolLM3-3B"
RUNS = Path(__file__).parent / ".runs"


class CachedModel:
    """The embedded model behind a cache. It counts a call per sample, and no tokens."""

    name = MODEL
    remote = False

    def __init__(self, shell: Shell) -> None:
        self._meter = shell.meter
        self._model = open_model(shell.home, shell.settings, shell.front, Meter(10**9))
        self.round_trips = 0
        self.fresh = 0

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        self.round_trips += 1
        if absent := [prompt for prompt in prompts if not _file(prompt).exists()]:
            self.fresh += len(absent)
            replies = list(self._model.replies(absent))
            for prompt in absent:
                own = [
                    (reply.text, reply.problem, dict(reply.first_token)) for reply in replies if reply.prompt == prompt
                ]
                write_atomic(_file(prompt), json.dumps({"prompt": asdict(prompt), "replies": own}).encode())
        for prompt in prompts:
            for fields in json.loads(_file(prompt).read_bytes())["replies"]:
                self._meter.add(Usage(calls=1))
                yield Reply(prompt, *fields)


def _file(prompt: Prompt) -> Path:
    undated = re.sub(r"(Today:|fixed at) \w+ [\d-]+( [\d:]+)?", "", json.dumps(asdict(replace(prompt, max_tokens=0))))
    return RUNS / "replies" / f"{hashlib.sha256(undated.encode()).hexdigest()[:24]}.json"


def shell_on_real_model(home: Home) -> tuple[Shell, CachedModel]:
    """As a new process would have it: nothing but the home carries over."""
    shell = Shell(home, Unattended(), replace(load_settings(home), model=MODEL, base_url=None))
    shell.model = model = CachedModel(shell)
    return shell, model

"""The shipped defaults, overlaid with the home's config.json and the environment."""

import json
import math
import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from growshell.errors import BadConfig
from growshell.home import Home
from growshell.storage import locked, write_atomic

FORMAT = 1
ENVIRONMENT = {"model": "GROWSHELL_MODEL", "base_url": "OPENAI_BASE_URL"}


def _setting(meaning: str, least: float = 1, most: float = math.inf, *, shown: bool = True) -> Any:
    return field(repr=shown, metadata={"meaning": meaning, "least": least, "most": most})


@dataclass(frozen=True)
class Settings:
    model: str | None = _setting("A name at the endpoint; with no endpoint, a GGUF file, a folder or a hub name")
    base_url: str | None = _setting("An OpenAI-compatible endpoint; with none, the model is embedded")
    api_key: str | None = _setting("The key for the `base_url` in the same file", shown=False)
    model_profile: str | None = _setting("`strong` or `small`, in place of the profile that was measured for the model")
    model_timeout_seconds: float = _setting("The longest wait for one reply, retries included", 0.1)
    embedded_models: list[str] = _setting("Hub models in order of merit; the first that the hub serves is used")
    embedded_threads: int = _setting("Threads of the embedded server; 0 chooses by the number of cores", 0, 1024)
    embedded_idle_seconds: float = _setting("How long the embedded server waits for work before it exits", 0)
    search_model: str | None = _setting("The ONNX embedding model that searches a large library; null for words alone")
    least_listed: int = _setting(
        "The fewest capabilities that the model is shown: a whole library up to this size, or else the most used",
        0,
        30,
    )
    candidates: int = _setting("Candidates sampled in a round", 2, 32)
    stop_early: bool = _setting("Build a small function from a few samples, if they all agree")
    test_sets: int = _setting("Test sets sampled for a build", 1, 16)
    rounds: int = _setting("The most rounds of sampling and repair", 1, 16)
    roles: int = _setting("How many roles share a round's candidates, and its tests, at an endpoint; 0 for none", 0, 8)
    new_role_every: int = _setting("After how many builds with roles the model adds a new one; 0 for never", 0)
    token_budget: int = _setting("Tokens, prompt and completion, after which a request stops")
    task_token_budget: int = _setting("Tokens after which a task, such as a large build, stops until it is resumed")
    confidence_threshold: float = _setting("A build with less confidence is declined", 0, 1)
    max_complexity: int = _setting("The ceiling on a function's cyclomatic complexity")
    review_all: bool = _setting("Hold every change to the library for approval")
    timeout_seconds: float = _setting("The time limit of an unattended run", 0.1)
    test_timeout_seconds: float = _setting("The time limit of one candidate on one test", 0.1)
    program_seconds: float = _setting("The time limit of one run of another program, or call of a connected tool", 0.1)
    memory_mb: int = _setting("The memory limit of sandboxed code", 128)
    output_mb: int = _setting("The largest result of a run")
    undo_history: int = _setting("How many runs can be undone; scheduled runs are counted apart")
    undo_days: float = _setting("How long the deleted and overwritten files of earlier runs are kept", 0)
    undo_mb: int = _setting("How much of such files is kept before the oldest go", 0)


FIELDS = {setting.name: setting for setting in fields(Settings)}


def defaults() -> dict[str, Any]:
    shipped: dict[str, Any] = json.loads(Path(__file__).with_name("config.json").read_bytes())
    return shipped


def changed(home: Home) -> dict[str, Any]:
    """What the home's config.json sets, unchecked."""
    try:
        values = json.loads(home.config.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise BadConfig(f"Cannot read {home.config}: {error}. Mend the file, or delete it for the defaults.") from error
    if not isinstance(values, dict):
        raise BadConfig(f"{home.config} must hold a JSON object. Mend the file, or delete it for the defaults.")
    if values.pop("format", FORMAT) != FORMAT:
        raise BadConfig(f"{home.config} was written by a newer growshell. Upgrade growshell.")
    return values


def overriding() -> dict[str, str]:
    """The environment variable that overrides each setting, for those that are set."""
    return {name: variable for name, variable in ENVIRONMENT.items() if os.environ.get(variable)}


def load_settings(home: Home) -> Settings:
    values = changed(home)
    for name, value in values.items():
        if problem := problem_with(name, value):
            raise BadConfig(f"{home.config}: {problem}. Mend the file, or run: growshell config --unset {name}")
    overrides = {name: os.environ[variable] for name, variable in overriding().items()}
    if overrides.get("base_url", values.get("base_url")) != values.get("base_url"):
        values.pop("api_key", None)  # it belongs to the endpoint beside it
    values = defaults() | values | overrides
    return Settings(**values)


def save_settings(home: Home, changes: dict[str, Any], unset: tuple[str, ...] = ()) -> None:
    """Store `changes` and forget `unset`. The file keeps only what differs from the defaults."""
    for name, value in changes.items():
        if problem := problem_with(name, value):
            raise BadConfig(f"{problem}. `growshell config` lists the settings.")
    shipped = defaults()
    with locked(home.state / "config.lock"):
        values = changed(home) | changes
        kept = {name: value for name, value in values.items() if name not in unset and value != shipped.get(name, ...)}
        write_atomic(home.config, json.dumps({"format": FORMAT, **kept}, indent=2).encode() + b"\n")


def problem_with(name: str, value: object) -> str:
    if name not in FIELDS:
        return f"{name!r} is not a setting"
    kind, limits = FIELDS[name].type, FIELDS[name].metadata
    if name == "model_profile":
        return "" if value in (None, "strong", "small") else f"{name} must be strong, small or null"
    if kind is bool:
        return "" if isinstance(value, bool) else f"{name} must be true or false"
    if kind == list[str]:
        fits = isinstance(value, list) and value and all(isinstance(item, str) for item in value)
        return "" if fits else f"{name} must be a list of names"
    if kind not in (int, float):
        return "" if isinstance(value, str | None) else f"{name} must be text or null"
    if isinstance(value, int | float) and type(value) in (int, kind) and limits["least"] <= value <= limits["most"]:
        return ""
    span = f"{limits['least']} or more" if limits["most"] == math.inf else f"{limits['least']} to {limits['most']}"
    return f"{name} must be a {'whole ' * (kind is int)}number, {span}"

"""Which model is used, and which key it may be sent. Importing this loads no client."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from growshell.errors import BadInput, GrowshellError, ModelUnavailable
from growshell.events import Status
from growshell.front import Front, Unattended
from growshell.home import Home
from growshell.models.embedded.server import check_runtime, stop_embedded, wake
from growshell.models.embedded.weights import (
    APPROXIMATE_BYTES,
    better_defaults,
    is_path,
    label,
    next_model,
    source_of,
    weights_at_hand,
)
from growshell.models.endpoints.address import checked_url, endpoint_of, save_key
from growshell.models.interface import Message, Model, Prompt
from growshell.models.presets import TESTED_MODELS, Preset
from growshell.models.responses import CUT
from growshell.models.usage import Meter
from growshell.settings import Settings, changed, load_settings, save_settings

__all__ = [
    "ModelChoice",
    "better_default",
    "check_model",
    "choose_model",
    "describe_model",
    "describe_preset",
    "has_key",
    "open_model",
    "prepare_model",
    "stop_embedded",
    "take_preset",
    "wake_model",
]

GREETING = Prompt("greeting", (Message("user", "Reply with the word OK."),), max_tokens=8)


class ModelChoice(NamedTuple):
    name: str
    endpoint: str | None
    ready: bool
    """False while an embedded model has yet to be downloaded or converted."""
    download_bytes: int | None

    @property
    def state(self) -> str:
        return "tested" if not self.endpoint and self.name in TESTED_MODELS else "untested"


def open_model(home: Home, settings: Settings, front: Front, meter: Meter) -> Model:
    """Nothing is started, downloaded or sent before the first `replies`."""
    if endpoint := endpoint_of(home, settings):
        from growshell.models.endpoints.model import EndpointModel

        return EndpointModel(home, settings, endpoint, front, meter)
    from growshell.models.embedded.model import EmbeddedModel

    return EmbeddedModel(settings, front, meter)


def wake_model(home: Home, settings: Settings) -> None:
    """Start the embedded model if it is at hand, so that it loads while other things are done."""
    with suppress(GrowshellError, OSError):  # the request will say what is wrong
        if not endpoint_of(home, settings) and (weights := weights_at_hand(next_model(settings))):
            wake(weights, settings)


def describe_model(home: Home, settings: Settings) -> ModelChoice:
    """What would be used. It makes no request."""
    if endpoint := endpoint_of(home, settings):
        return ModelChoice(settings.model or "the endpoint's only model", endpoint.shown, True, None)
    name = next_model(settings)
    ready = weights_at_hand(name) is not None
    return ModelChoice(label(name), None, ready, None if ready else APPROXIMATE_BYTES.get(name))


def choose_model(home: Home, model: str | None, base_url: str | None, api_key: str | None) -> None:
    """Replace the whole choice: with no `base_url` the model is embedded, and with neither it is the default."""
    if base_url:
        base_url = checked_url(base_url)
        if api_key:
            save_key(home, base_url, api_key)
    elif api_key:
        raise BadInput("A key belongs to one endpoint. Give the endpoint's URL with it.")
    elif model:
        source_of(model)
        if is_path(model):
            model = str(Path(model).expanduser().resolve())
    same_endpoint = str(changed(home).get("base_url")).rstrip("/") == base_url
    stale = () if same_endpoint and not api_key else ("api_key",)
    save_settings(home, {"model": model or None, "base_url": base_url or None}, unset=stale)


def describe_preset(home: Home, preset: Preset) -> ModelChoice:
    return describe_model(home, _settings_for(home, preset))


def has_key(home: Home, preset: Preset) -> bool:
    endpoint = endpoint_of(home, _settings_for(home, preset))
    return endpoint is not None and endpoint.key is not None


def take_preset(home: Home, preset: Preset, api_key: str | None, front: Front) -> None:
    """Make one small call to the preset's model, and choose it only if that works."""
    settings = _settings_for(home, preset)
    if api_key:
        settings = replace(settings, api_key=api_key)
    model = open_model(home, settings, front, Meter(settings.token_budget))
    front.emit(Status("Trying the model"))
    try:
        [reply] = model.replies([GREETING])
    except ModelUnavailable as error:
        raise ModelUnavailable(f"The model was not changed. {error}") from error
    if reply.problem and reply.problem != CUT:
        raise ModelUnavailable(f"The model was not changed. A test call to {model.name} failed: {reply.problem}.")
    choose_model(home, model.name if preset.base_url else preset.model, preset.base_url, api_key)


def _settings_for(home: Home, preset: Preset) -> Settings:
    current = load_settings(home)
    same_endpoint = (current.base_url or "").rstrip("/") == preset.base_url
    api_key = current.api_key if same_endpoint else None
    settings = replace(current, model=preset.model, base_url=preset.base_url, api_key=api_key)
    return replace(settings, embedded_models=better_defaults(settings) or settings.embedded_models)


def better_default(settings: Settings) -> str:
    """Advice for a user who is kept on an earlier default; empty for any other."""
    better = [] if settings.base_url else better_defaults(settings)
    if not better:
        return ""
    download = _about(APPROXIMATE_BYTES.get(better[0]))
    return f"There is a better default now, {better[0]}{download}. To take it: growshell model --preset default"


def _about(download_bytes: int | None) -> str:
    return f" (about {download_bytes / 1e9:.1f} GB)" if download_bytes else ""


def prepare_model(home: Home, settings: Settings, front: Front) -> None:
    """Download, convert and start the embedded model now; or see that the endpoint answers."""
    if endpoint := endpoint_of(home, settings):
        from growshell.models.endpoints.model import EndpointModel

        EndpointModel(home, settings, endpoint, front, Meter(settings.token_budget)).check()
    else:
        from growshell.models.embedded.model import EmbeddedModel

        EmbeddedModel(settings, front, Meter(settings.token_budget)).start()


def check_model(home: Home, settings: Settings) -> str:
    """One line on a model that can be used, or ModelUnavailable. It downloads nothing and spends no tokens."""
    if endpoint := endpoint_of(home, settings):
        from growshell.models.endpoints.model import EndpointModel

        return EndpointModel(home, settings, endpoint, Unattended(), Meter(settings.token_budget)).check()
    check_runtime()
    try:
        source_of(next_model(settings))
    except BadInput as error:
        raise ModelUnavailable(str(error)) from error
    choice = describe_model(home, settings)
    if choice.ready:
        advice = better_default(settings)
        return f"{choice.name}, embedded. {advice}" if advice else f"{choice.name}, embedded"
    return f"{choice.name}, embedded; it is fetched when first needed{_about(choice.download_bytes)}"

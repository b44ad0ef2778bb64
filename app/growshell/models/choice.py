"""Which model is used, and which key it may be sent. Importing this loads no client."""

from pathlib import Path
from typing import NamedTuple

from growshell.errors import BadInput, ModelUnavailable
from growshell.front import Front
from growshell.home import Home
from growshell.models.endpoint import checked_url, endpoint_of, save_key
from growshell.models.interface import Meter, Model
from growshell.models.server import check_runtime, stop_embedded
from growshell.models.weights import APPROXIMATE_BYTES, is_path, label, next_model, source_of, weights_at_hand
from growshell.settings import Settings, changed, save_settings

__all__ = [
    "ModelChoice",
    "check_model",
    "choose_model",
    "describe_model",
    "open_model",
    "prepare_model",
    "stop_embedded",
]


class ModelChoice(NamedTuple):
    name: str
    endpoint: str | None
    ready: bool
    """False while an embedded model has yet to be downloaded or converted."""
    download_bytes: int | None


def open_model(home: Home, settings: Settings, front: Front, meter: Meter) -> Model:
    """Nothing is started, downloaded or sent before the first `replies`."""
    if endpoint := endpoint_of(home, settings):
        from growshell.models.client import EndpointModel

        return EndpointModel(home, settings, endpoint, front.cancel, meter)
    from growshell.models.embedded import EmbeddedModel

    return EmbeddedModel(settings, front, meter)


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


def prepare_model(home: Home, settings: Settings, front: Front) -> None:
    """Download, convert and start the embedded model now; or see that the endpoint answers."""
    if endpoint := endpoint_of(home, settings):
        from growshell.models.client import EndpointModel

        EndpointModel(home, settings, endpoint, front.cancel, Meter(settings.token_budget)).check()
    else:
        from growshell.models.embedded import EmbeddedModel

        EmbeddedModel(settings, front, Meter(settings.token_budget)).start()


def check_model(home: Home, settings: Settings) -> str:
    """One line on a model that can be used, or ModelUnavailable. It downloads nothing and spends no tokens."""
    if endpoint := endpoint_of(home, settings):
        from growshell.cancel import Cancel
        from growshell.models.client import EndpointModel

        return EndpointModel(home, settings, endpoint, Cancel(), Meter(settings.token_budget)).check()
    check_runtime()
    try:
        source_of(next_model(settings))
    except BadInput as error:
        raise ModelUnavailable(str(error)) from error
    choice = describe_model(home, settings)
    if choice.ready:
        return f"{choice.name}, embedded"
    size = f" (about {choice.download_bytes / 1e9:.1f} GB)" if choice.download_bytes else ""
    return f"{choice.name}, embedded; it is fetched when first needed{size}"

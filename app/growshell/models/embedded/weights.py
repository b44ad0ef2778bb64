"""From a model's name to a GGUF file on this machine."""

import hashlib
import os
import re
import shutil
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from growshell.cancel import Cancel
from growshell.errors import BadInput, ModelUnavailable
from growshell.events import Notice
from growshell.front import Front
from growshell.home import cache_folder
from growshell.settings import Settings, defaults
from growshell.storage import locked

HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(\w[\w.-]*))?", re.ASCII)
APPROXIMATE_BYTES = {
    "ggml-org/SmolLM3-3B-GGUF:Q4_K_M": 1_920_000_000,
    "HuggingFaceTB/SmolLM3-3B": 6_170_000_000,
    "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF:Q4_K_M": 1_120_000_000,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 3_420_000_000,
    "Qwen/Qwen3-8B-GGUF:Q4_K_M": 5_030_000_000,
}
EARLIER_DEFAULTS = ("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF:Q4_K_M", "HuggingFaceTB/SmolLM2-1.7B-Instruct")


class HubName(NamedTuple):
    repository: str
    quantization: str | None


def is_path(name: str) -> bool:
    return not HUB_NAME.fullmatch(name) or name.lower().endswith(".gguf") or os.path.exists(name)


def label(name: str) -> str:
    """The name as evidence records it: where a file is kept is the user's own business."""
    return Path(name).name if is_path(name) else name


def source_of(name: str) -> HubName | Path:
    """A hub name, a GGUF file, or a folder of safetensors."""
    if not is_path(name):
        repository, _, quantization = name.partition(":")
        return HubName(repository, quantization or None)
    path = Path(os.path.expanduser(name))
    if path.is_dir():
        files = sorted(path.glob("*.gguf"))
        if len(files) == 1 or (not files and any(path.glob("*.safetensors"))):
            return files[0] if files else path
        raise BadInput(f"{path} holds {len(files)} GGUF files. Name one file, or a folder with one model in it.")
    if not path.is_file():
        raise BadInput(
            f"The model {name!r} is not a GGUF file, a folder or a hub name (OWNER/NAME). "
            "If it is a name at an endpoint, set OPENAI_BASE_URL too, or see `growshell model --help`."
        )
    return path


def weights_at_hand(name: str) -> Path | None:
    try:
        source = source_of(name)
    except BadInput:
        return None
    weights = source if isinstance(source, Path) and source.is_file() else _folder_of(source) / "model.gguf"
    return weights if weights.is_file() else None


def next_model(settings: Settings) -> str:
    """The model that was named, else a default that is here already, else the first that the hub has not refused."""
    if settings.model:
        return settings.model
    for name in _ever_defaults(settings):
        if weights_at_hand(name):
            return name
    for name in settings.embedded_models:
        if weights_at_hand(name) or not _refusal_of(name).exists():
            return name
    return settings.embedded_models[0]


def better_defaults(settings: Settings) -> list[str]:
    """For a user who is kept on an earlier default, the later ones that the hub has not refused."""
    if settings.model or next_model(settings) not in EARLIER_DEFAULTS:
        return []
    later = [name for name in _ever_defaults(settings) if name not in EARLIER_DEFAULTS]
    return [name for name in later if not _refusal_of(name).exists()]


def _ever_defaults(settings: Settings) -> list[str]:
    """Today's and earlier defaults, the best first. None count for a user who has set a list of their own."""
    if settings.embedded_models != defaults()["embedded_models"]:
        return []
    later = [name for name in settings.embedded_models if name not in EARLIER_DEFAULTS]
    return [*later, *EARLIER_DEFAULTS]


def fetch_weights(settings: Settings, front: Front) -> tuple[str, Path]:
    """The name and file of the model to use, downloaded and converted if need be."""
    name = next_model(settings)
    if weights := weights_at_hand(name):
        return name, weights
    # A stalled socket or a wait for another command's download cannot be interrupted, so a thread does the work.
    outcome: Future[tuple[str, Path]] = Future()
    over, abandoned = threading.Event(), Cancel()

    def work() -> None:
        try:
            outcome.set_result(_first_served(settings, front, abandoned))
        except Exception as error:
            outcome.set_exception(error)
        over.set()

    try:
        with front.cancel.calling(over.set):
            threading.Thread(target=work, name="model download", daemon=True).start()
            over.wait()
    finally:
        abandoned.set()
    return outcome.result()


def _first_served(settings: Settings, front: Front, cancel: Cancel) -> tuple[str, Path]:
    from growshell.models.embedded.hub import Refused

    refusals = []
    for name in [settings.model] if settings.model else settings.embedded_models:
        try:
            weights = weights_at_hand(name) or _make(source_of(name), front, cancel)
        except Refused as refusal:
            _refusal_of(name).touch()
            refusals.append(f"The hub refused {name} (HTTP {refusal.status}).")
        except BadInput as error:
            raise ModelUnavailable(str(error)) from error
        except OSError as error:
            raise ModelUnavailable(
                f"Cannot keep {name} in {cache_folder()}: {error.strerror}. Make room there, and try again."
            ) from error
        else:
            _refusal_of(name).unlink(missing_ok=True)
            front.emit(Notice(" ".join([*refusals, f"Using {label(name)}; `growshell model` changes that."])))
            return name, weights
    advice = "Check the name, set a valid HF_TOKEN if the model is gated, or choose another with `growshell model`."
    raise ModelUnavailable(" ".join([*refusals, advice]))


def _make(source: HubName | Path, front: Front, cancel: Cancel) -> Path:
    from growshell.models.embedded.convert import convert
    from growshell.models.embedded.hub import download

    folder = _folder_of(source)
    weights, downloads = folder / "model.gguf", folder / "downloads"
    with locked(folder / "lock"):
        cancel.check()
        if not weights.exists():
            fetched = source if isinstance(source, Path) else download(source, downloads, front.emit, cancel)
            if fetched.is_dir():
                convert(fetched, weights, front.emit, cancel)
            elif fetched.parent == downloads:
                fetched.replace(weights)
            else:
                weights.unlink(missing_ok=True)
                weights.symlink_to(fetched)
            shutil.rmtree(downloads, ignore_errors=True)
    return weights


def _folder_of(source: HubName | Path) -> Path:
    if isinstance(source, HubName):
        return cache_folder() / "models" / "--".join(filter(None, source)).replace("/", "--")
    changes = [file.stat().st_mtime_ns for file in sorted(source.glob("*.safetensors"))]
    return cache_folder() / "models" / hashlib.sha256(os.fsencode(f"{source.resolve()} {changes}")).hexdigest()[:16]


def _refusal_of(name: str) -> Path:
    return cache_folder() / "models" / f"{re.sub('[/:]', '--', name)[:200]}.refused"

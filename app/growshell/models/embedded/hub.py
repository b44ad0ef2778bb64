"""Downloading a model from the Hugging Face hub.

The hub's own client starts an interrupted download afresh and reports a refusal as an outage, so it is asked only
for the user's token and for files that it already has.
"""

import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import huggingface_hub
import requests
from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT

from growshell.cancel import Cancel
from growshell.errors import ModelUnavailable
from growshell.events import Event, Progress
from growshell.models.embedded.convert import DESCRIPTION_FILES, read_description
from growshell.models.embedded.weights import HubName

REFUSALS = (401, 403, 404, 451)
USUAL_QUANTIZATION = "Q4_K_M"
ATTEMPTS = 3


class Refused(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class HubFile(NamedTuple):
    repository: str
    commit: str
    name: str
    sha256: str | None


def download(model: HubName, folder: Path, emit: Callable[[Event], None], cancel: Cancel) -> Path:
    """Bring a GGUF file, or else fill `folder` with what a conversion needs. Returns that file or folder."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise ModelUnavailable(
            f"{model.repository} has not been downloaded, and HF_HUB_OFFLINE is set. "
            "Unset it, or choose a file or an endpoint with `growshell model`."
        )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        files = _listing(model.repository)
        if name := gguf_among(list(files), model):
            return _fetch(files[name], folder, emit, cancel)
        for name in DESCRIPTION_FILES:
            if name in files:
                _fetch(files[name], folder, lambda event: None, cancel)
        read_description(folder, model.repository)
        for name in files:
            if name.startswith("model") and name.endswith(".safetensors") and "/" not in name:
                _fetch(files[name], folder, emit, cancel)
    except requests.RequestException as error:
        status = error.response.status_code if error.response is not None else None
        if status in REFUSALS:
            raise Refused(status) from error
        cause = f"the hub answered HTTP {status}" if status else "the connection to the hub failed"
        raise ModelUnavailable(
            f"Cannot download {model.repository}: {cause}. Try again, and it goes on where it stopped; "
            "or choose a file or an endpoint with `growshell model`."
        ) from error
    return folder


def gguf_among(names: list[str], model: HubName) -> str | None:
    """The GGUF file that `model` means; None if it is to be converted."""
    files = [name for name in names if name.endswith(".gguf") and "mmproj" not in name]
    if not model.quantization and len(files) <= 1:
        return files[0] if files else None
    wanted = model.quantization or USUAL_QUANTIZATION
    for name in files:
        if name.lower().endswith(tuple(f"{mark}{wanted.lower()}.gguf" for mark in "-._")):
            return name
    raise ModelUnavailable(
        f"{model.repository} has no single GGUF file at {wanted}. It has: {', '.join(files[:12]) or 'none'}. "
        "Name the model as OWNER/NAME:QUANTIZATION."
    )


def _get(path: str, headers: dict[str, str]) -> requests.Response:
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    url = f"{hub.rstrip('/')}/{path}"
    timeout = (15, max(60, HF_HUB_DOWNLOAD_TIMEOUT))
    if token := huggingface_hub.get_token():
        signed = headers | {"Authorization": f"Bearer {token}"}
        reply = requests.get(url, headers=signed, stream=True, timeout=timeout)
        if reply.status_code not in (401, 403):
            return reply
        reply.close()  # the hub refuses an expired token even for a model that needs none
    return requests.get(url, headers=headers, stream=True, timeout=timeout)


def _listing(repository: str) -> dict[str, HubFile]:
    with _get(f"api/models/{repository}/revision/main?blobs=true", {}) as reply:
        reply.raise_for_status()
        model = reply.json()
    try:
        return {
            file["rfilename"]: HubFile(repository, model["sha"], file["rfilename"], file.get("lfs", {}).get("sha256"))
            for file in model["siblings"]
        }
    except (AttributeError, KeyError, TypeError) as error:
        raise ModelUnavailable(f"The hub's list of files for {repository} is malformed. Check HF_ENDPOINT.") from error


def _fetch(file: HubFile, folder: Path, emit: Callable[[Event], None], cancel: Cancel) -> Path:
    target = folder / Path(file.name).name
    if target.exists():
        return target
    cached = huggingface_hub.try_to_load_from_cache(file.repository, file.name, revision=file.commit)
    if isinstance(cached, str):
        if target.suffix == ".gguf":
            return Path(cached)
        target.unlink(missing_ok=True)
        target.symlink_to(cached)
        return target
    part = folder / f"{target.name}.{quote(file.commit, safe='')}.part"
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            _resume(file, part, emit, cancel)
            break
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            if not attempts_left:
                raise
    with part.open("rb") as content:
        os.fsync(content.fileno())
        if file.sha256 and hashlib.file_digest(content, "sha256").hexdigest() != file.sha256:
            part.unlink()
            raise ModelUnavailable(f"{file.name} of {file.repository} arrived damaged, and was discarded. Try again.")
    return part.replace(target)


def _resume(file: HubFile, part: Path, emit: Callable[[Event], None], cancel: Cancel) -> None:
    done = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    with _get(f"{file.repository}/resolve/{file.commit}/{quote(file.name)}", headers) as reply:
        if reply.status_code == 416:  # all of it had arrived
            return
        reply.raise_for_status()
        done = done if reply.status_code == 206 else 0
        total = done + int(reply.headers.get("Content-Length", 0))
        label, shown = f"Downloading {file.repository}", 0.0
        with part.open("ab" if done else "wb") as output:
            for chunk in reply.iter_content(1 << 16):
                cancel.check()
                done += output.write(chunk)
                if done < total and time.monotonic() - shown > 0.1:
                    emit(Progress(label, done, total))
                    shown = time.monotonic()
        emit(Progress(label, done, done))

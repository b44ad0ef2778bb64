"""Sentence vectors from a small ONNX model, on this machine."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from growshell.events import Notice
from growshell.front import Front
from growshell.home import cache_folder

FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_TOKENS = 128
Vectors = NDArray[np.float32]


class Embedder:
    def __init__(self, model: str, front: Front) -> None:
        """`model` is a hub name, or a folder that holds `FILES`."""
        import onnxruntime  # first, so that nothing is downloaded for a Python that has none
        from tokenizers import Tokenizer, Truncation

        folder = Path(model).expanduser()
        if not folder.is_dir():
            folder = _downloaded(model, front)

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(str(folder / FILES[0]))
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin against the embedded language model
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / FILES[1], options, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A vector of length one for each text: the mean over its tokens."""
        return unit(np.stack([self._mean(text) for text in texts]))

    def _mean(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens: Vectors = self._session.run(
            None, {each.name: inputs[each.name] for each in self._session.get_inputs()}
        )[0]
        return np.asarray(tokens[0].mean(axis=0), dtype=np.float32)


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), dtype=np.float32)


def _downloaded(model: str, front: Front) -> Path:
    folder = cache_folder() / "search" / model.replace("/", "--")
    if missing := [file for file in FILES if not (folder / file).exists()]:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import HfHubHTTPError
        from huggingface_hub.utils.tqdm import disable_progress_bars

        front.emit(
            Notice(f"The library has grown, so its search model, {model}, is being downloaded once to {folder}.")
        )
        disable_progress_bars()
        for file in missing:
            front.cancel.check()
            try:
                hf_hub_download(model, file, local_dir=folder)
            except HfHubHTTPError:  # the hub refuses an expired token even for a model that needs none
                hf_hub_download(model, file, local_dir=folder, token=False)
    return folder

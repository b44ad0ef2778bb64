"""Writing a SmolLM2 or SmolLM3 model's safetensors as a GGUF file at Q4_0."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from growshell.cancel import Cancel
from growshell.errors import ModelUnavailable
from growshell.events import Event, Progress

DESCRIPTION_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
Kind = gguf.GGMLQuantizationType


class Family(NamedTuple):
    architecture: gguf.MODEL_ARCH
    splitter: str
    """llama.cpp's name for the rule that splits text before it is merged into tokens."""


FAMILIES = {
    ("llama", "Digits", "ByteLevel"): Family(gguf.MODEL_ARCH.LLAMA, "smollm"),
    ("smollm3", "Split", "ByteLevel"): Family(gguf.MODEL_ARCH.SMOLLM3, "llama-bpe"),
}
"""By the config's model type and the tokenizer's splitting steps."""


class Description(NamedTuple):
    config: dict[str, Any]
    tokenizer: dict[str, Any]
    template: str
    family: Family


class Tensor(NamedTuple):
    file: Path
    key: str
    shape: tuple[int, ...]

    @property
    def kind(self) -> Kind:
        if len(self.shape) == 1:
            return Kind.F32
        return Kind.Q8_0 if "embed" in self.key or "lm_head" in self.key else Kind.Q4_0


def read_description(folder: Path, name: str) -> Description:
    """Refuse an unknown family: with another tokenizer or rotary scheme, the file would load and talk nonsense."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        template = _chat_template(folder)
        steps = [step["type"] for step in tokenizer["pre_tokenizer"]["pretokenizers"]]
        family = FAMILIES[(config["model_type"], *steps)]
        if isinstance(template, str) and not config.get("rope_scaling"):
            return Description(config, tokenizer, template, family)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        pass
    raise ModelUnavailable(
        f"{name} has no GGUF file, and growshell converts only SmolLM2 and SmolLM3 chat models. "
        "Choose a GGUF build of it: growshell model OWNER/NAME-GGUF:Q4_K_M"
    )


def convert(folder: Path, target: Path, emit: Callable[[Event], None], cancel: Cancel) -> None:
    """Write `target` whole or not at all, with one tensor in memory at a time. The caller holds its lock."""
    description = read_description(folder, str(folder))
    config, architecture = description.config, description.family.architecture
    draft = target.with_suffix(".draft")
    writer = gguf.GGUFWriter(draft, gguf.MODEL_ARCH_NAMES[architecture])
    try:
        tensors = list(_tensors(folder))
        _add_architecture(writer, config)
        _add_tokenizer(writer, description)
        _add_directory(writer, tensors, gguf.get_tensor_name_map(architecture, config["num_hidden_layers"]))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors):
            cancel.check()
            emit(Progress("Converting the model", done, len(tensors), in_bytes=False))
            writer.write_tensor_data(gguf.quantize(_weight(tensor, config), tensor.kind))
        writer.close()
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
        emit(Progress("Converting the model", len(tensors), len(tensors), in_bytes=False))
    except (KeyError, ValueError, SafetensorError) as error:
        raise ModelUnavailable(f"Cannot convert the model in {folder}: {error}. Delete it and try again.") from error
    finally:
        draft.unlink(missing_ok=True)
        writer.close()


def _chat_template(folder: Path) -> object:
    own_file = folder / "chat_template.jinja"
    if own_file.exists():
        return own_file.read_text(encoding="utf-8")
    return json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"]


def _tensors(folder: Path) -> Iterator[Tensor]:
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise ValueError("it has no model.safetensors")
    for file in files:
        with safe_open(file, "np") as stored:
            keys = stored.keys()
            yield from (Tensor(file, key, tuple(stored.get_slice(key).get_shape())) for key in keys)


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, description: Description) -> None:
    vocabulary = dict(description.tokenizer["model"]["vocab"])
    merges = description.tokenizer["model"]["merges"]
    kinds = {}
    for token in description.tokenizer["added_tokens"]:
        vocabulary[token["content"]] = token["id"]
        kinds[token["id"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(description.family.splitter)
    writer.add_token_list(sorted(vocabulary, key=vocabulary.__getitem__))
    writer.add_token_types([kinds.get(number, gguf.TokenType.NORMAL) for number in range(len(vocabulary))])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(description.config["bos_token_id"])
    writer.add_eos_token_id(description.config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(description.template)


def _add_directory(writer: gguf.GGUFWriter, tensors: list[Tensor], names: gguf.TensorNameMap) -> None:
    for tensor in tensors:
        name = names.get_name(tensor.key, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"its tensor {tensor.key} is unknown")
        size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.kind)))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=tensor.kind)


def _weight(tensor: Tensor, config: dict[str, Any]) -> NDArray[np.float32]:
    with safe_open(tensor.file, "np") as stored:
        weight: NDArray[np.float32] = stored.get_tensor(tensor.key).astype(np.float32)
    if "q_proj" not in tensor.key and "k_proj" not in tensor.key:
        return weight
    # llama.cpp rotates adjacent pairs; the hub's layout keeps the two halves of each head apart.
    heads = config["num_attention_heads" if "q_proj" in tensor.key else "num_key_value_heads"]
    return weight.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)

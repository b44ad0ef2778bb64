"""A model of SmolLM2's architecture with a few thousand random weights. It talks nonsense, through the real server."""

import json

import numpy as np
from safetensors.numpy import save

WIDTH = 64
TEMPLATE = (
    "{% for message in messages %}{{ '<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>\n' }}"
    "{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


def tiny_files(**changes):
    """The model's files by name, with `changes` made to its config."""
    tokens = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "Ġ", "Ċ", *map(chr, range(33, 127)), "ab"]
    config = {
        "model_type": "llama",
        "num_hidden_layers": 1,
        "max_position_embeddings": 512,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "rope_theta": 10000.0,
        "rms_norm_eps": 1e-5,
        "vocab_size": len(tokens),
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    tokenizer = {
        "added_tokens": [{"id": number, "content": tokens[number], "special": True} for number in range(3)],
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
        "model": {"vocab": {token: number for number, token in enumerate(tokens)}, "merges": ["a b"]},
    }
    matrices = [f"self_attn.{name}" for name in "qkvo"] + [f"mlp.{name}" for name in ("gate", "up", "down")]
    shapes = {f"layers.0.{name}_proj": (WIDTH, WIDTH) for name in matrices} | {"embed_tokens": (len(tokens), WIDTH)}
    shapes |= dict.fromkeys(["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (WIDTH,))
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.normal(0, 0.1, shape).astype("f4") for name, shape in shapes.items()}
    return {
        "config.json": json.dumps(config | changes).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": TEMPLATE}).encode(),
        "model.safetensors": save(weights),
    }


def tiny_smollm3_files():
    """The same in SmolLM3's layout: the template has a file of its own, and added tokens are not in the vocabulary."""
    files = tiny_files(model_type="smollm3")
    tokenizer = json.loads(files["tokenizer.json"])
    tokenizer["pre_tokenizer"]["pretokenizers"][0]["type"] = "Split"
    for token in tokenizer["added_tokens"]:
        del tokenizer["model"]["vocab"][token["content"]]
    return files | {
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": b"{}",
        "chat_template.jinja": TEMPLATE.encode(),
    }

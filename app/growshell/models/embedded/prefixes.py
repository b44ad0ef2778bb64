"""The fixed beginnings of prompts, saved as the server has read them. A new server restores one in milliseconds.

Only what growshell ships is saved: the files are shared by every home, and outlast whatever a user erases.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import httpx2

from growshell.models.embedded.tokens import Refused, call, tokenized
from growshell.models.interface import Message, Prompt

MOST_BYTES = 500_000_000
_SHORTEST = 200
"""Characters."""


async def fill_slot(client: httpx2.AsyncClient, folder: Path, slot: int, prompt: Prompt, tokens: list[int]) -> None:
    """Put the prompt's fixed beginning into a slot that lacks it. `tokens` are those of the whole prompt."""
    fixed = list(takewhile(lambda message: message.is_shipped, prompt.messages[:-1]))
    if sum(len(message.content) for message in fixed) < _SHORTEST:
        return
    with suppress(Refused, OSError):  # the prompt is then read in the usual way
        if not await _restore(client, folder, slot, fixed):
            alone = await tokenized(client, replace(prompt, messages=(*fixed, Message("user", "")), opening=""))
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(tokens, alone.tokens, strict=False))
            await _read_and_save(client, folder / _name(fixed), slot, [token for token, _ in shared])
            _trim(folder)


def _name(messages: Sequence[Message]) -> str:
    return hashlib.sha256(ascii(tuple(messages)).encode()).hexdigest()[:24]


async def _restore(client: httpx2.AsyncClient, folder: Path, slot: int, fixed: Sequence[Message]) -> bool:
    """The longest that was saved, if it has most of these messages."""
    for count in range(len(fixed), len(fixed) // 2, -1):
        file = folder / _name(fixed[:count])
        if file.exists():
            with suppress(Refused):  # as when another llama.cpp wrote it
                await call(client, "POST", f"/slots/{slot}?action=restore", {"filename": file.name})
                file.touch()
                return True
    return False


async def _read_and_save(client: httpx2.AsyncClient, file: Path, slot: int, tokens: list[int]) -> None:
    draft = file.with_name(f"draft-{os.urandom(6).hex()}")
    try:
        await call(client, "POST", "/completion", {"prompt": tokens, "n_predict": 0, "id_slot": slot})
        saved = await call(client, "POST", f"/slots/{slot}?action=save", {"filename": draft.name})
        if saved["n_saved"] == len(tokens):  # or another request has used the slot in between
            draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _trim(folder: Path) -> None:
    room = MOST_BYTES
    for file in sorted(folder.iterdir(), key=lambda file: -file.stat().st_mtime):
        room -= file.stat().st_size
        if room < 0:
            file.unlink()

"""A model served by the embedded llama.cpp, which can continue a reply and read a prompt once for all its samples.

The server is our own, so it is called with plain HTTP: the OpenAI client takes half a second to import.
"""

import asyncio
import json
import math
import time
import zlib
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import httpx2

from growshell.errors import ModelUnavailable
from growshell.front import Front
from growshell.models.calls import arriving, estimated_tokens, together
from growshell.models.embedded.prefixes import fill_slot
from growshell.models.embedded.server import SAMPLE_SLOTS, explain_failure, place_of, serving, slot_for
from growshell.models.embedded.tokens import Refused, Tokenized, tokenized
from growshell.models.embedded.weights import fetch_weights, label, next_model
from growshell.models.interface import Prompt, Reply
from growshell.models.responses import TOO_LONG, problem_of, read_objection, without_reasoning
from growshell.models.usage import Meter, Usage
from growshell.settings import Settings

SAMPLES_AT_ONCE = 8
LIKELIEST_TOKENS = 20
_LONG = 700
"""Characters, below which no reply is taken to repeat itself or to outrun the others."""
_LONGEST_WORD = 150
"""Unless it is copied. Each digit is a token, so an endless number would take minutes to reach `_LONG`."""


@dataclass
class Batch:
    """The samples of a prompt that one call is to bring. `wanted` falls as they arrive."""

    prompt: Prompt
    seed: int
    wanted: int
    worked: list[float] = field(default_factory=list)
    """When the server began and ended each sample."""


class ServerLost(Exception):
    pass


class EmbeddedModel:
    remote = False

    def __init__(self, settings: Settings, front: Front, meter: Meter) -> None:
        self._settings = settings
        self._front = front
        self._meter = meter
        self._weights: Path | None = None
        self.name = label(next_model(settings))
        self.server_seconds = 0.0
        """How long the server has worked on the replies so far, by its own timings. Samples that overlap count once."""

    def start(self) -> None:
        with serving(self._fetched(), self._settings, self._front):
            pass

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        self._meter.check()
        weights = self._fetched()
        batches = [
            Batch(prompt, prompt.seed + first, min(SAMPLES_AT_ONCE, prompt.samples - first))
            for prompt in prompts
            for first in range(0, prompt.samples, SAMPLES_AT_ONCE)
        ]
        try:
            yield from self._served(weights, batches)
        except ServerLost:
            try:
                yield from self._served(weights, batches)
            except ServerLost as error:
                raise ModelUnavailable(explain_failure(place_of(weights).log.read_text(errors="replace"))) from error

    def _fetched(self) -> Path:
        if self._weights is None or not self._weights.exists():
            name, self._weights = fetch_weights(self._settings, self._front)
            self.name = label(name)
        return self._weights

    def _served(self, weights: Path, batches: list[Batch]) -> Generator[Reply]:
        async def sample_all(deliver: Callable[[Reply], None]) -> None:
            key = {"Authorization": f"Bearer {endpoint.key}"}
            async with httpx2.AsyncClient(
                base_url=endpoint.url, headers=key, timeout=None, trust_env=False, verify=False
            ) as client:
                for wave in waves([batch for batch in batches if batch.wanted]):
                    try:
                        await together(self._sample(client, weights, batch, deliver) for batch in wave)
                    finally:
                        moments = [moment for batch in wave for moment in batch.worked] or [0]
                        self.server_seconds += max(moments) - min(moments)

        with serving(weights, self._settings, self._front) as endpoint:
            yield from arriving(sample_all, self._front.cancel)

    async def _sample(
        self,
        client: httpx2.AsyncClient,
        weights: Path,
        batch: Batch,
        deliver: Callable[[Reply], None],
    ) -> None:
        prompt, seconds = batch.prompt, self._settings.model_timeout_seconds
        self._meter.check()
        place, asked = place_of(weights), batch.wanted
        slot, is_new = slot_for(place, prompt.purpose)
        stream = Stream(prompt)
        try:
            given = await tokenized(client, prompt)
            stream = Stream(prompt, given.held_back)
            body = request_body(batch, given, slot)
            async with asyncio.timeout(seconds), aclosing(_chunks(client, body)) as chunks:
                if is_new:
                    await fill_slot(client, place.prefixes, slot, prompt, given.tokens)
                async for chunk in chunks:
                    if reply := stream.read(chunk):
                        batch.wanted -= 1
                        deliver(reply)
                    if stream.only_rambles(batch.wanted):
                        break
            if batch.wanted and not stream.abandoned:
                raise ServerLost
            problem = "the reply ran on without end"
        except TimeoutError:
            if batch.wanted == asked:
                raise ModelUnavailable(
                    f"The embedded model gave no reply in {seconds:g} s. "
                    "Close other heavy programs, or raise model_timeout_seconds."
                ) from None
            problem = f"the model gave no reply in {seconds:g} s"
        except httpx2.TransportError as error:
            await asyncio.sleep(0.5)  # a dying process closes its sockets before it lets go of its lock
            raise ServerLost from error
        except Refused as error:
            too_long = TOO_LONG.search(str(error))
            problem = "the prompt is too long for the model" if too_long else f"the model failed: {error!s:.300}"
        finally:
            batch.worked = stream.worked
            usage = replace(stream.usage, uncounted_calls=int(batch.wanted > 0 and not stream.abandoned))
            self._meter.add(usage, 0 if usage.prompt_tokens else estimated_tokens(prompt))
        while batch.wanted:
            batch.wanted -= 1
            deliver(Reply(prompt, "", problem))


async def _chunks(client: httpx2.AsyncClient, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
    async with client.sse("/completion", method="POST", json=body) as events:
        if events.response.is_error:
            await events.response.aread()
            raise Refused(read_objection(events.response.status_code, events.response.text).message)
        async for event in events:
            chunk = json.loads(event.data)
            if "error" in chunk:
                raise Refused(read_objection(500, event.data).message)
            yield chunk


class Stream:
    """Puts the interleaved chunks of one call together into replies."""

    def __init__(self, prompt: Prompt, held_back: str = "") -> None:
        self._prompt = prompt
        self._held_back = held_back
        self._texts: dict[int, str] = {}
        self._tokens: dict[int, list[dict[str, Any]]] = {}
        """Each sample's tokens with their likeliest alternatives, if the prompt asks for those."""
        self.usage = Usage(calls=1)
        self.worked: list[float] = []
        self.abandoned = False
        self._started = time.monotonic()
        self._open_tokens: Counter[int] = Counter()
        """The tokens so far of each sample that has not ended, at one to a chunk."""

    def only_rambles(self, wanted: int) -> bool:
        """Whether every sample still wanted is not worth waiting for. If so, their cost is counted here."""
        ended = [text for index, text in self._texts.items() if index not in self._open_tokens]
        if (
            wanted
            and len(self._open_tokens) == wanted
            and all(
                rambles(self._texts[index], ended, self._prompt.messages[-1].content) for index in self._open_tokens
            )
        ):
            self.abandoned = True
            self.usage += Usage(completion_tokens=self._open_tokens.total())
            self.worked += [self._started, time.monotonic()]
        return self.abandoned

    def read(self, chunk: dict[str, Any]) -> Reply | None:
        """The reply that `chunk` completes, if any."""
        index = chunk["index"]
        self._texts[index] = self._texts.get(index, "") + chunk["content"]
        self._open_tokens[index] += 1
        text = without_reasoning(self._prompt.opening + self._texts[index][len(self._held_back) :])
        if self._prompt.on_text:
            self._prompt.on_text(text)
        if not chunk["stop"]:
            for token in chunk.get("completion_probabilities", []):
                self._tokens.setdefault(index, []).append(token)
            return None
        del self._open_tokens[index]
        self.usage = Usage(1, chunk["tokens_evaluated"], self.usage.completion_tokens + chunk["tokens_predicted"])
        now, timings = time.monotonic(), chunk["timings"]
        self.worked += [now - (timings["prompt_ms"] + timings["predicted_ms"]) / 1000, now]
        problem = problem_of(text, "length" if chunk["stop_type"] == "limit" else "stop")
        return Reply(self._prompt, text, problem, first_token(self._tokens.get(index, []), self._held_back))


def first_token(written: list[dict[str, Any]], held_back: str) -> dict[str, float]:
    """The probabilities of what could have come first after the opening. `written` begins with `held_back`."""
    for token in written:
        if held_back and held_back.startswith(token["token"]):
            held_back = held_back.removeprefix(token["token"])
            continue
        probabilities: dict[str, float] = {}
        for choice in token["top_logprobs"]:
            if choice["token"].startswith(held_back) and choice["token"] != held_back:
                text = choice["token"].removeprefix(held_back)
                probabilities[text] = probabilities.get(text, 0) + math.exp(choice["logprob"])
        return probabilities
    return {}


def rambles(text: str, ended: Sequence[str], asked: str = "") -> bool:
    """Whether a reply repeats itself, or has far outrun its fellows. A small model does so up to the token limit."""
    tail = text[-_LONGEST_WORD:]
    if len(text) > _LONGEST_WORD and tail.replace(".", "").isalnum() and tail not in asked:
        return True
    if len(text) < _LONG:
        return False
    repeats = len(zlib.compress(text[-_LONG:].encode())) < _LONG // 8
    return repeats or (bool(ended) and len(text) > 2.5 * max(map(len, ended)))


def waves(batches: list[Batch]) -> list[list[Batch]]:
    """Group the batches that can run at once: one to a purpose's slot, and no samples spilling into those slots."""
    grouped: list[list[Batch]] = []
    for batch in batches:
        for wave in grouped:
            fits = sum(other.wanted - 1 for other in [*wave, batch]) <= SAMPLE_SLOTS
            if fits and all(other.prompt.purpose != batch.prompt.purpose for other in wave):
                wave.append(batch)
                break
        else:
            grouped.append([batch])
    return grouped


def request_body(batch: Batch, given: Tokenized, slot: int) -> dict[str, Any]:
    prompt = batch.prompt
    body: dict[str, Any] = {
        "prompt": given.tokens,
        "n_predict": prompt.max_tokens,
        "temperature": prompt.temperature,
        "seed": batch.seed,
        "n_cmpl": batch.wanted,
        "id_slot": slot,
        "stop": list(prompt.stop),
        "stream": True,
    }
    if prompt.probabilities:
        body["n_probs"] = LIKELIEST_TOKENS
    if given.held_back:
        body["grammar"] = given.grammar
        body["n_predict"] += 1
    elif prompt.schema is not None and not prompt.opening:
        body["json_schema"] = prompt.schema
    return body

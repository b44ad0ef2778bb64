"""A model at an OpenAI-compatible endpoint."""

import asyncio
import time
from collections.abc import Callable, Generator, Sequence
from email.utils import mktime_tz, parsedate_tz
from functools import partial

import httpx2
import openai

from growshell.cancel import Cancel
from growshell.errors import ModelUnavailable, StorageFailed
from growshell.home import Home
from growshell.models.calls import arriving, estimated_tokens, together
from growshell.models.connection import connect, options
from growshell.models.dialect import (
    CUT,
    REASONING_ALLOWANCES,
    Completion,
    Dialect,
    Objection,
    adapted,
    listed_models,
    read_objection,
    read_reply,
    request_body,
    with_more_room,
)
from growshell.models.endpoint import Endpoint
from growshell.models.interface import Meter, Prompt, Reply, Usage
from growshell.settings import Settings
from growshell.storage import locked, read_record, write_record

CONCURRENT_CALLS = 8
PAUSES = (0.25, 1.0, 3.0)
LISTING_SECONDS = 20


class CallFailed(Exception):
    """The server gave no reply to one sample. It may yet reply to the others."""


class EndpointModel:
    remote = True

    def __init__(self, home: Home, settings: Settings, endpoint: Endpoint, cancel: Cancel, meter: Meter) -> None:
        self._store = home.state / "model-dialects.json"
        self._seconds = settings.model_timeout_seconds
        self._endpoint = endpoint
        self._cancel = cancel
        self._meter = meter
        self._name = settings.model

    @property
    def name(self) -> str:
        return self._name or self._endpoint.shown

    def check(self) -> str:
        listed = self._listed()
        self._name = self._name or self._only(listed)
        # Servers take aliases that they don't list, so this is no error.
        doubt = ", which does not list that name" if listed and self._name not in listed else ""
        return f"{self._name} at {self._endpoint.shown}{doubt}"

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        self._name = self._name or self._only(self._listed())
        yield from arriving(partial(self._sample_all, prompts), self._cancel)

    async def _sample_all(self, prompts: Sequence[Prompt], deliver: Callable[[Reply], None]) -> None:
        samples = [(prompt, number) for prompt in prompts for number in range(prompt.samples)]
        turns = asyncio.Semaphore(CONCURRENT_CALLS)
        failed: list[Reply] = []

        async def sample(prompt: Prompt, number: int) -> None:
            try:
                async with turns, asyncio.timeout(self._seconds) as limit:
                    completion = await self._complete(client, prompt, number, limit.when() or 0)
                deliver(Reply(prompt, completion.text, completion.problem))
            except TimeoutError:
                late = f"gave no reply in {self._seconds:g} s. If it is just slow, raise model_timeout_seconds."
                failed.append(Reply(prompt, "", f"The model at {self._endpoint.shown} {late}"))
            except CallFailed as failure:
                failed.append(Reply(prompt, "", str(failure)))

        async with connect(self._endpoint) as client:
            await together(sample(prompt, number) for prompt, number in samples)
        if failed and len(failed) == len(samples):
            raise ModelUnavailable(failed[0].problem)
        for reply in failed:
            deliver(reply)

    async def _complete(self, client: openai.AsyncOpenAI, prompt: Prompt, sample: int, deadline: float) -> Completion:
        known = dialect = self._dialect()
        pauses = iter(PAUSES)
        while True:
            body = request_body(prompt, sample, self.name, dialect)
            outcome, wait = await self._call(client, prompt, body)
            if isinstance(outcome, Completion):
                if outcome.problem == CUT and outcome.reasoned and (roomier := with_more_room(dialect)):
                    dialect = roomier
                    continue
                dialect |= Dialect(reasoning_tokens=REASONING_ALLOWANCES[0] * outcome.reasoned)
                if dialect != known:
                    self._remember(dialect)
                return outcome
            if outcome.kind in ("key", "quota", "missing"):
                raise ModelUnavailable(self._explain(outcome))
            if plainer := adapted(dialect, body, outcome):
                dialect = plainer
                continue
            pause = next(pauses, None)
            if outcome.kind != "passing" or pause is None:
                raise CallFailed(self._explain(outcome))
            if wait and asyncio.get_running_loop().time() + wait > deadline:
                raise CallFailed(f"{self._explain(outcome)} It asks for a wait of {wait:.0f} s.")
            await asyncio.sleep(pause if wait is None else wait)

    async def _call(
        self, client: openai.AsyncOpenAI, prompt: Prompt, body: dict[str, object]
    ) -> tuple[Completion | Objection, float | None]:
        """Make and count one call. The number is how long the server asks to be left alone."""
        self._meter.check()
        usage, text = Usage(calls=1, uncounted_calls=1), ""
        try:
            try:
                reply = await client.post(
                    "/chat/completions",
                    body=body,
                    cast_to=httpx2.Response,
                    options=options(self._endpoint, prompt.purpose),
                )
            except openai.APIStatusError as error:
                reply = error.response
            except openai.APIConnectionError as error:
                if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                    usage = Usage()
                    raise self._unreachable(error) from error
                return Objection(502, "the connection broke", ""), None
            text = reply.text
            outcome, usage = read_reply(reply.status_code, text)
            return outcome, retry_after(reply.headers.get("Retry-After", ""))
        finally:
            self._meter.add(usage, estimated_tokens(prompt, text) * usage.uncounted_calls)

    def _listed(self) -> list[str]:
        async def fetch(deliver: Callable[[httpx2.Response], None]) -> None:
            try:
                async with connect(self._endpoint) as client, asyncio.timeout(min(self._seconds, LISTING_SECONDS)):
                    deliver(
                        await client.get("/models", cast_to=httpx2.Response, options=options(self._endpoint, "list"))
                    )
            except openai.APIStatusError as error:
                deliver(error.response)
            except (openai.APIConnectionError, TimeoutError) as error:
                raise self._unreachable(error) from error

        [reply] = arriving(fetch, self._cancel)
        listed = listed_models(reply.text)
        if not listed:
            objection = read_objection(reply.status_code, reply.text)
            if objection.kind in ("key", "quota", "passing"):
                raise ModelUnavailable(self._explain(objection))
        return listed

    def _only(self, listed: list[str]) -> str:
        if len(listed) == 1:
            return listed[0]
        offer = f"offers {', '.join(listed[:8])}{', and more' * (len(listed) > 8)}"
        raise ModelUnavailable(
            f"No model is named, and {self._endpoint.shown} {offer if listed else 'lists none (is /v1 missing?)'}. "
            "Set GROWSHELL_MODEL, or run: growshell config model NAME"
        )

    def _unreachable(self, error: Exception) -> ModelUnavailable:
        cause = str(error.__cause__ or "") or "no answer in time"
        return ModelUnavailable(
            f"Cannot reach the model at {self._endpoint.shown}: {cause}. "
            "Start the server, or choose another with `growshell model`."
        )

    def _explain(self, objection: Objection) -> str:
        said = objection.message.replace(self._endpoint.key, "***") if self._endpoint.key else objection.message
        sent = "Check the key" if self._endpoint.key else "It was sent no key"
        advice = {
            "key": f"{sent}: save one for it with `growshell model`, or set OPENAI_BASE_URL and OPENAI_API_KEY.",
            "quota": "Add credit to the account, or choose another model with `growshell model`.",
            "missing": "Check the model's name and the URL (most end in /v1) with `growshell model`.",
            "passing": "Try again later.",
            "request": "Check the server and the URL (most end in /v1), or choose another with `growshell model`.",
        }[objection.kind]
        return f"The model at {self._endpoint.shown} failed ({objection.status}): {said[:300].rstrip('.')}. {advice}"

    def _dialects(self) -> dict[str, tuple[list[str], int]]:
        try:
            return dict((read_record(self._store) or {}).get("dialects", {}))
        except StorageFailed:  # it is only a cache
            return {}

    def _dialect(self) -> Dialect:
        refused, reasoning_tokens = self._dialects().get(f"{self._endpoint.shown} {self.name}", ([], 0))
        return Dialect(frozenset(refused), reasoning_tokens)

    def _remember(self, dialect: Dialect) -> None:
        with locked(self._store.with_suffix(".lock")):
            dialect |= self._dialect()
            learnt = {f"{self._endpoint.shown} {self.name}": (sorted(dialect.refused), dialect.reasoning_tokens)}
            write_record(self._store, {"dialects": self._dialects() | learnt})


def retry_after(header: str) -> float | None:
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    date = parsedate_tz(header)
    return max(0, mktime_tz(date) - time.time()) if date else None

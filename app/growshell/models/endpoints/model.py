"""A model at an OpenAI-compatible endpoint."""

import asyncio
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial

import httpx2
import openai

from growshell.errors import ModelUnavailable
from growshell.events import Status
from growshell.front import Front
from growshell.home import Home
from growshell.models.calls import arriving, estimated_tokens, together
from growshell.models.endpoints.address import Endpoint
from growshell.models.endpoints.connection import connect, options
from growshell.models.endpoints.dialect import (
    Dialect,
    Dialects,
    request_body,
    with_less_room,
    with_more_room,
    without,
    without_refused,
)
from growshell.models.endpoints.streaming import whole_body
from growshell.models.endpoints.truncation import length_of, may_be_truncated, padded, was_truncated
from growshell.models.interface import Prompt, Reply
from growshell.models.responses import CUT, Completion, Kind, Objection, listed_models, read_objection, read_reply
from growshell.models.usage import Meter, Usage
from growshell.settings import Settings

CONCURRENT_CALLS = 8
PAUSES = (0.25, 1.0, 3.0)
LISTING_SECONDS = 20
ADVICE = {
    Kind.BAD_KEY: "Give `growshell model` a valid key with --key, or set OPENAI_BASE_URL and OPENAI_API_KEY.",
    Kind.NO_CREDIT: "Add credit to the account, or choose another model with `growshell model`.",
    Kind.FORBIDDEN: "The server does not allow this request. Word it differently, or see `growshell model`.",
    Kind.NOT_FOUND: "Check the model's name and the URL (most end in /v1) with `growshell model`.",
    Kind.TEMPORARY: "Try again later.",
    Kind.BAD_REQUEST: "Check the server and the URL (most end in /v1), or choose another with `growshell model`.",
}


class CallFailed(Exception):
    """The server gave no reply to one sample. It may yet reply to the others."""


class EndpointModel:
    remote = True

    def __init__(self, home: Home, settings: Settings, endpoint: Endpoint, front: Front, meter: Meter) -> None:
        self._dialects = Dialects(home)
        self._seconds = settings.model_timeout_seconds
        self._endpoint = endpoint
        self._front = front
        self._meter = meter
        self._name = settings.model
        self._read_whole = 0
        """The length of the longest prompt that the server was seen to read whole."""

    @property
    def name(self) -> str:
        return self._name or self._endpoint.shown

    @property
    def _identity(self) -> str:
        return f"{self._endpoint.shown} {self.name}"

    def check(self) -> str:
        listed = self._listed()
        self._name = self._name or self._only(listed)
        # Servers take aliases that they don't list, so this is no error.
        doubt = ", which does not list that name" if listed and self._name not in listed else ""
        return f"{self._name} at {self._endpoint.shown}{doubt}"

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        self._name = self._name or self._only(self._listed())
        yield from arriving(partial(self._sample_all, prompts), self._front.cancel)

    async def _sample_all(self, prompts: Sequence[Prompt], deliver: Callable[[Reply], None]) -> None:
        samples = [(prompt, number) for prompt in prompts for number in range(prompt.samples)]
        turns = asyncio.Semaphore(CONCURRENT_CALLS)
        checking = asyncio.Lock()
        failed: list[Reply] = []

        async def sample(prompt: Prompt, number: int) -> None:
            try:
                async with turns, asyncio.timeout(self._seconds) as limit:
                    completion = await self._complete(client, prompt, number, limit.when() or 0)
                    async with checking:
                        await self._check_read_whole(client, prompt, number, completion.prompt_tokens)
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
        """One sample. A reply that was cut is asked for once more, with more room."""
        known = self._dialects.get(self._identity)
        completion, dialect = await self._negotiate(client, prompt, sample, known, deadline)
        roomier = with_more_room(dialect)
        was_lowered = dialect.room < known.room
        if completion.problem == CUT and roomier and not was_lowered:
            completion, roomier = await self._negotiate(client, prompt, sample, roomier, deadline)
            if completion.problem != CUT:
                dialect = roomier
        if dialect != known:
            self._dialects.remember(self._identity, dialect)
        return completion

    async def _negotiate(
        self, client: openai.AsyncOpenAI, prompt: Prompt, sample: int, dialect: Dialect, deadline: float
    ) -> tuple[Completion, Dialect]:
        """Call until the server completes the prompt, changing what it objects to. Also gives the dialect it took."""
        room, pauses = dialect.room, list(PAUSES)
        while True:
            body = request_body(prompt, sample, self.name, dialect)
            outcome = await self._call(client, prompt, body)
            if isinstance(outcome, Completion):
                is_uncounted = "stream" in body and outcome.text and not outcome.prompt_tokens
                return outcome, without(dialect, "stream") if is_uncounted else dialect
            if smaller := with_less_room(dialect, outcome):
                dialect = smaller
            elif outcome.kind in (Kind.BAD_KEY, Kind.NO_CREDIT, Kind.NOT_FOUND):
                raise ModelUnavailable(self._explain(outcome))
            elif plainer := without_refused(dialect, prompt, body, outcome):
                dialect = replace(plainer, room=room)  # the cap's size may not have been the trouble
            elif outcome.kind is Kind.TEMPORARY and pauses:
                await self._wait(outcome, pauses.pop(0), deadline)
            else:
                raise CallFailed(self._explain(outcome))

    async def _wait(self, objection: Objection, usual_pause: float, deadline: float) -> None:
        if objection.wait is None:
            await asyncio.sleep(usual_pause)
            return
        if asyncio.get_running_loop().time() + objection.wait > deadline:
            raise CallFailed(f"{self._explain(objection)} It asks for a wait of {objection.wait:.0f} s.")
        self._front.emit(Status(f"Waiting {objection.wait:.0f} s, as {self._endpoint.shown} asks"))
        await asyncio.sleep(objection.wait)
        self._front.emit(Status("Asking the model again"))

    async def _check_read_whole(self, client: openai.AsyncOpenAI, prompt: Prompt, sample: int, counted: int) -> None:
        if length_of(prompt) <= self._read_whole or not may_be_truncated(prompt, counted):
            return
        longer = padded(prompt)
        dialect = replace(self._dialects.get(self._identity), room=0)
        outcome = await self._call(client, longer, request_body(longer, sample, self.name, dialect))
        if isinstance(outcome, Completion) and was_truncated(counted, outcome.prompt_tokens):
            raise ModelUnavailable(
                f"The model at {self._endpoint.shown} read only {counted} tokens of a longer prompt, so its reply was "
                "not used. Raise the server's context length. For Ollama: OLLAMA_CONTEXT_LENGTH=16384 ollama serve"
            )
        self._read_whole = length_of(prompt)

    async def _call(
        self, client: openai.AsyncOpenAI, prompt: Prompt, body: dict[str, object]
    ) -> Completion | Objection:
        """Make and count one call."""
        self._meter.check()
        usage, text = Usage(calls=1, uncounted_calls=1), ""
        try:
            try:
                reply = await client.post(
                    self._endpoint.route("/chat/completions"),
                    body=body,
                    cast_to=httpx2.Response,
                    options=options(self._endpoint, prompt.purpose),
                    stream="stream" in body,
                )
                text = await whole_body(reply, prompt.on_text)
            except openai.APIStatusError as error:
                reply, text = error.response, error.response.text
            except httpx2.RequestError:
                return Objection(502, "the connection broke", "")
            except openai.APIConnectionError as error:
                if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                    usage = Usage()
                    raise self._unreachable(error) from error
                return Objection(502, "the connection broke", "")
            outcome, usage = read_reply(reply.status_code, text, reply.headers.get("Retry-After", ""))
            return outcome
        finally:
            self._meter.add(usage, estimated_tokens(prompt, text) if usage.uncounted_calls else 0)

    def _listed(self) -> list[str]:
        async def fetch(deliver: Callable[[httpx2.Response], None]) -> None:
            try:
                async with connect(self._endpoint) as client, asyncio.timeout(min(self._seconds, LISTING_SECONDS)):
                    deliver(
                        await client.get(
                            self._endpoint.route("/models"),
                            cast_to=httpx2.Response,
                            options=options(self._endpoint, "list"),
                        )
                    )
            except openai.APIStatusError as error:
                deliver(error.response)
            except (openai.APIConnectionError, TimeoutError) as error:
                raise self._unreachable(error) from error

        [reply] = arriving(fetch, self._front.cancel)
        listed = listed_models(reply.text)
        if not listed:
            objection = read_objection(reply.status_code, reply.text)
            if objection.kind in (Kind.BAD_KEY, Kind.NO_CREDIT, Kind.FORBIDDEN, Kind.TEMPORARY):
                raise ModelUnavailable(self._explain(objection))
        return listed

    def _only(self, listed: list[str]) -> str:
        if len(listed) == 1:
            return listed[0]
        if not listed:
            offer = "lists none (is /v1 missing?)"
        elif len(listed) > 8:
            offer = f"offers {', '.join(listed[:8])}, and more"
        else:
            offer = f"offers {', '.join(listed)}"
        raise ModelUnavailable(
            f"No model is named, and {self._endpoint.shown} {offer}. "
            "Give `growshell model` a name, or set GROWSHELL_MODEL."
        )

    def _unreachable(self, error: Exception) -> ModelUnavailable:
        cause = str(error.__cause__ or "") or "no answer in time"
        return ModelUnavailable(
            f"Cannot reach the model at {self._endpoint.shown}: {cause}. "
            "Start the server, or choose another with `growshell model`."
        )

    def _explain(self, objection: Objection) -> str:
        said = objection.message.replace(self._endpoint.key, "***") if self._endpoint.key else objection.message
        advice = ADVICE[objection.kind]
        if not self._endpoint.key and objection.kind in (Kind.BAD_KEY, Kind.FORBIDDEN):
            advice = f"It was sent no key. {advice}"
        return f"The model at {self._endpoint.shown} failed ({objection.status}): {said[:300].rstrip('.')}. {advice}"

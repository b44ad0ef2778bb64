"""Making calls on a private event loop, so that a synchronous caller can stop them at once."""

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine, Generator, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import httpx2
import openai

from growshell.cancel import Cancel
from growshell.errors import ModelUnavailable
from growshell.models.endpoint import Endpoint
from growshell.models.interface import Prompt

T = TypeVar("T")
CONNECT_SECONDS = 10
OWN_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "authorization", "content-length", "content-type", "user-agent"}
    | {"x-growshell-purpose"}
)


def arriving(work: Callable[[Callable[[T], None]], Coroutine[Any, Any, None]], cancel: Cancel) -> Generator[T]:
    """Yield what `work` delivers, then raise what it raised. Leaving early, in any way, cancels it."""
    arrivals: queue.SimpleQueue[tuple[T] | None] = queue.SimpleQueue()
    cancel.check()
    loop = asyncio.new_event_loop()
    task = loop.create_task(work(lambda item: arrivals.put((item,))))

    def run() -> None:
        loop.run_until_complete(asyncio.gather(task, return_exceptions=True))
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
        arrivals.put(None)

    thread = threading.Thread(target=run, name="model calls", daemon=True)
    thread.start()
    try:
        while True:
            with cancel.calling(lambda: arrivals.put(None)):
                arrival = arrivals.get()
            if arrival is None:
                break
            yield arrival[0]
        task.result()
    finally:
        with suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(task.cancel)
        thread.join(2)  # so that the calls that were stopped are on the meter


async def together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run all of `jobs`. The first error stops the others, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def connect(endpoint: Endpoint) -> openai.AsyncOpenAI:
    async def drop_ambient_headers(request: httpx2.Request) -> None:
        for name in set(request.headers) - OWN_HEADERS:
            del request.headers[name]

    try:
        http = httpx2.AsyncClient(
            trust_env=not endpoint.plain_loopback,
            verify=not endpoint.plain_loopback,  # loading certificates takes time, and plain HTTP needs none
            event_hooks={"request": [] if endpoint.ambient else [drop_ambient_headers]},
        )
    except (ImportError, OSError, ValueError) as error:
        raise ModelUnavailable(
            f"Cannot use the proxy or certificate settings: {error}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from error
    return openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",  # given no key, the library would take the environment's
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        http_client=http,
    )


def options(endpoint: Endpoint, purpose: str) -> openai.RequestOptions:
    authorization = f"Bearer {endpoint.key}" if endpoint.key else openai.omit
    return {"headers": {"Authorization": authorization, "X-Growshell-Purpose": purpose}}


def estimated_tokens(prompt: Prompt, reply: str = "") -> int:
    """A stand-in for the budget, where a server counted nothing."""
    return (sum(len(message.content) for message in prompt.messages) + len(reply)) // 3

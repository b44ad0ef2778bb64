"""Making calls on a private event loop, so that a synchronous caller can stop them at once."""

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine, Generator, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from growshell.cancel import Cancel
from growshell.models.interface import Prompt

T = TypeVar("T")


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


def estimated_tokens(prompt: Prompt, reply: str = "") -> int:
    """A stand-in for the budget, where a server counted nothing."""
    return (sum(len(message.content) for message in prompt.messages) + len(reply)) // 3

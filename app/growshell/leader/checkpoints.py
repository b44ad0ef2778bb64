"""What is kept of a request that waits for the user, so that it goes on with no call made twice."""

import hashlib
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from growshell.data_manager.state.database import Records, connect
from growshell.home import Home
from growshell.leader.request import Request
from growshell.models.interface import Model, Prompt, Reply

if TYPE_CHECKING:
    from langgraph.checkpoint.sqlite import SqliteSaver


class Paused(NamedTuple):
    thread: str
    """Names its checkpoint."""
    request: Request
    replies: dict[str, Any]
    answers: dict[str, str]


class ReplyLog:
    """A model that notes its replies, and gives them again when an action that had to wait is started again."""

    def __init__(self, model: Model, replies_by_prompt: dict[str, Any]) -> None:
        self._model = model
        self.replies_by_prompt = replies_by_prompt

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def remote(self) -> bool:
        return self._model.remote

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        fresh = [prompt for prompt in prompts if _key(prompt) not in self.replies_by_prompt]
        for prompt in prompts:
            for fields in self.replies_by_prompt.get(_key(prompt), ()):
                yield Reply(prompt, *fields)
        arrived: dict[str, list[Any]] = {}
        for reply in self._model.replies(fresh) if fresh else ():
            arrived.setdefault(_key(reply.prompt), []).append([reply.text, reply.problem, dict(reply.first_token)])
            yield reply
        self.replies_by_prompt |= arrived


def _key(prompt: Prompt) -> str:
    return hashlib.sha256(ascii(prompt).encode()).hexdigest()[:24]


def new_thread() -> str:
    return os.urandom(8).hex()


@contextmanager
def checkpointer(home: Home) -> Iterator["SqliteSaver"]:
    from langgraph.checkpoint.sqlite import SqliteSaver

    with closing(connect(home)) as database:
        saver = SqliteSaver(database)
        saver.setup()
        yield saver


def keep_paused(home: Home, held_id: str, paused: Paused) -> None:
    _records(home).put(held_id, paused._asdict() | {"request": paused.request.to_record()})


def paused_behind(home: Home, held_id: str) -> Paused | None:
    """The request that goes on once this item of the inbox is accepted."""
    record = _records(home).get(held_id)
    if record is None:
        return None
    return Paused(record["thread"], Request.from_record(record["request"]), record["replies"], record["answers"])


def take_paused(home: Home, held_id: str) -> bool:
    """Untie the request from the item, to go on with it. Of two processes that try at once, one gets True."""
    return _records(home).delete(held_id)


def forget_paused(home: Home, held_id: str) -> None:
    paused = paused_behind(home, held_id)
    if paused and take_paused(home, held_id):
        with checkpointer(home) as saver:
            saver.delete_thread(paused.thread)


def _records(home: Home) -> Records:
    return Records(home, "paused request")

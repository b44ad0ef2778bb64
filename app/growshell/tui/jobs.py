"""The app as the core sees it: each job runs in a thread, with a Front of its own."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from textual.message import Message
from textual.widget import Widget

from growshell.cancel import Cancel
from growshell.events import Event
from growshell.front import Question


class Asked(Message):
    def __init__(self, job: "Job", question: Question) -> None:
        super().__init__()
        self.job = job
        self.question = question
        self.answer: Future[str] = Future()


class Job:
    attended = True

    def __init__(self, owner: Widget) -> None:
        self.cancel = Cancel()
        self._post: Callable[[Message], bool] = owner.post_message
        self._events: deque[Event] = deque()

    def emit(self, event: Event) -> None:
        """Events are collected and not posted, so that a flood of them costs one redraw."""
        self._events.append(event)

    def ask(self, question: Question) -> str | None:
        asked = Asked(self, question)
        with self.cancel.calling(asked.answer.cancel):
            return asked.answer.result() if self._post(asked) else None

    def take_events(self) -> Iterator[Event]:
        for _ in range(len(self._events)):
            yield self._events.popleft()

"""One command's view of a home: its parts, each opened when first used."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from growshell.data_manager.index.cache import Index
from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.grants import Grants
from growshell.data_manager.state.landing import finish_landing
from growshell.data_manager.state.ledger import Ledger
from growshell.errors import BadInput
from growshell.events import Notice, Status
from growshell.front import NO, Front, Question, Unanswered
from growshell.home import Home
from growshell.models.usage import Meter, Usage
from growshell.settings import Settings, load_settings

if TYPE_CHECKING:
    from growshell.data_manager.phrasings.store import Phrasings
    from growshell.data_manager.search.shortlist import Search
    from growshell.models.interface import Model
    from growshell.resources.active import Resources


class Shell:
    """Cheap to make. Make one per request, since it counts that request's tokens."""

    def __init__(self, home: Home, front: Front, settings: Settings | None = None) -> None:
        self.home = home
        self.front = front
        self.answers: dict[str, str] = {}
        """Answers given before a command had to wait, by the fingerprint of their question."""
        self.conversation: str | None = None
        """The one that this request or run is part of."""
        self.starts_afresh = False
        """Whether this request is the first of a new conversation under the same id."""
        self.piped_answers: Iterator[str] | None = None
        """The lines that were piped to a request, if they are for a capability's `input`."""
        self.timeout: float | None = None
        """The time limit of a run, if the user set one."""
        self.approves_all = False
        """Whether --yes was given, which a task in the background then has too."""
        self.detaches_tasks = False
        """Whether a task always goes to the background, as in the app."""
        self.is_task = False
        self._asking = threading.Lock()
        if settings:
            self.settings = settings
        self.grants = Grants(home)
        self.ledger = Ledger(home)
        self.settle()

    def settle(self) -> None:
        """Finish or undo an acceptance that a killed process left between its commit and its private state."""
        finish_landing(self.home)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.home)

    @cached_property
    def library(self) -> Library:
        library = Library(self.home)
        library.recover()
        return library

    @cached_property
    def index(self) -> Index:
        return Index(self.home, self.library)

    @cached_property
    def phrasings(self) -> Phrasings:
        from growshell.data_manager.phrasings.store import Phrasings

        return Phrasings(self.home)

    @cached_property
    def search(self) -> Search:
        from growshell.data_manager.search.shortlist import Search

        return Search(self.home, self.settings, self.index, self.front)

    @cached_property
    def resources(self) -> Resources:
        from growshell.resources.active import Resources
        from growshell.resources.stored import read_overrides

        return Resources(read_overrides(self.library), self.notice)

    @cached_property
    def tuned_settings(self) -> Settings:
        """The settings, with those that the library overrides."""
        return self.resources.applied_to(self.settings)

    @cached_property
    def meter(self) -> Meter:
        return Meter(self.settings.token_budget)

    @property
    def time_limit(self) -> float | None:
        """A run that somebody is watching goes on until they cancel it."""
        return self.timeout or (None if self.front.attended else self.settings.timeout_seconds)

    @property
    def usage(self) -> Usage:
        return self.meter.usage if "meter" in vars(self) else Usage()

    @cached_property
    def model(self) -> Model:
        from growshell.models.choice import open_model
        from growshell.models.priority import InTurn

        model = open_model(self.home, self.settings, self.front, self.meter)
        return InTurn(model, self.home.state / "requests.lock", self.front.cancel, self.is_task)

    def entry(self, name: str) -> Entry:
        """The capability that the user named."""
        if entry := self.index.get(name) or self.index.get(name.replace("-", "_")):
            return entry
        near = self.search.filter(name, 3)
        hint = f"Did you mean {', '.join(near)}?" if near else "`growshell tree` lists them."
        raise BadInput(f"There is no capability named {name!r}. {hint}")

    def source(self, entry: Entry) -> str:
        return self.text(entry.path)

    def text(self, path: str) -> str:
        """A file of the library as it is now; empty if there is none."""
        return (self.library.read(path) or b"").decode("utf-8-sig", "replace")

    def status(self, text: str) -> None:
        self.front.cancel.check()
        self.front.emit(Status(text))

    def notice(self, text: str) -> None:
        self.front.emit(Notice(text))

    def ask(self, question: Question) -> str:
        """The user's answer. With nobody there, Unanswered unwinds to whoever can keep the work for later."""
        with self._asking:
            answer = self.answers.get(question.fingerprint) or self.front.ask(question)
        self.front.cancel.check()
        if answer is None:
            raise Unanswered(question)
        return answer

    def approves(self, question: Question) -> bool:
        return self.ask(question) != NO.key

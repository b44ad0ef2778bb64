"""Ordinary requests go ahead of tasks, in whichever processes they run."""

import fcntl
import os
import time
from collections.abc import Generator, Sequence
from pathlib import Path

from growshell.cancel import Cancel
from growshell.models.interface import Model, Prompt, Reply

QUIET_SECONDS = 2
"""A request that has just had its replies may be about to ask for more."""
_LOOK_SECONDS = 0.1


class InTurn:
    """A request holds `lock` while it waits for replies. A task sends nothing until that has been free for a moment."""

    def __init__(self, model: Model, lock: Path, cancel: Cancel, is_task: bool) -> None:
        self._model, self._lock, self._cancel, self._is_task = model, lock, cancel, is_task

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def remote(self) -> bool:
        return self._model.remote

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        if self._is_task:
            while self._is_in_demand():
                self._cancel.check()
                time.sleep(_LOOK_SECONDS)
            yield from self._model.replies(prompts)
            return
        with self._lock.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            try:
                yield from self._model.replies(prompts)
            finally:
                os.utime(file.fileno())

    def _is_in_demand(self) -> bool:
        try:
            with self._lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return 0 <= time.time() - os.fstat(file.fileno()).st_mtime < QUIET_SECONDS
        except BlockingIOError:
            return True
        except FileNotFoundError:
            return False

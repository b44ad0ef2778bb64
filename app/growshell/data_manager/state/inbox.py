"""The inbox: what waits for the user, kept exactly as it was shown."""

import os
import time
from dataclasses import asdict, dataclass
from typing import Any, Literal

from growshell.data_manager.state.database import Records, Write, apply
from growshell.errors import BadInput, Pending, Waiting
from growshell.front import YES, Choice, Question
from growshell.home import Home

Kind = Literal["proposal", "changes", "call", "request", "result"]
_KIND = "inbox"


@dataclass(frozen=True)
class Held:
    id: str
    kind: Kind
    time: float
    question: Question
    work: dict[str, Any]
    """What it takes to go on. Whoever holds a kind of work also reads it back."""
    folder: str
    """The working folder, which its relative paths start from."""

    @property
    def can_be_accepted(self) -> bool:
        """Whether accepting it needs no --answer."""
        return any(choice.key == YES.key for choice in self.question.choices)

    @property
    def asked(self) -> str:
        """The question, with what --answer takes unless that is a plain yes."""
        if YES in self.question.choices:
            return self.question.text
        return f"{self.question.text} {self.question.listed_choices}".strip()

    def stop(self) -> Waiting:
        """The way to end the command that left this waiting."""
        choices = tuple(choice.label for choice in self.question.choices)
        answer = "" if self.can_be_accepted else " --answer ANSWER"
        return Waiting(
            Pending(self.id, self.question.text, choices),
            f"{self.asked}\nThis waits for you: growshell proposals accept {self.id}{answer}",
            self.question.evidence,
        )


def hold(home: Home, kind: Kind, question: Question, work: dict[str, Any]) -> Held:
    held = Held(f"p{os.urandom(3).hex()}", kind, time.time(), question, work, os.getcwd())
    Records(home, _KIND).put(held.id, asdict(held))
    return held


def find(home: Home, held_id: str) -> Held:
    record = Records(home, _KIND).get(held_id)
    if record is None:
        raise BadInput(f"Nothing waits under {held_id!r}. `growshell proposals` lists what does.")
    return _from_record(record)


def all_held(home: Home) -> list[Held]:
    """Oldest first."""
    waiting = [_from_record(record) for record in Records(home, _KIND).all().values()]
    return sorted(waiting, key=lambda held: held.time)


def damage_report(home: Home) -> Held | None:
    """What the migration of an old home left here, if it met records that it could not read."""
    record = Records(home, _KIND).get("damaged")
    return _from_record(record) if record else None


def release(home: Home, held: Held) -> None:
    apply(home, release_write(held.id))


def release_write(held_id: str) -> Write:
    return Write(_KIND, held_id, None)


def _from_record(record: dict[str, Any]) -> Held:
    question = record.pop("question")
    choices = tuple(Choice(**choice) for choice in question.pop("choices"))
    return Held(question=Question(choices=choices, **question), **record)

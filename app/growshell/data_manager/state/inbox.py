"""The inbox: what waits for the user, kept exactly as it was shown."""

import os
import re
import time
from dataclasses import asdict, dataclass
from typing import Any, Literal

from growshell.errors import BadInput, Pending, Waiting
from growshell.front import YES, Choice, Question
from growshell.home import Home
from growshell.storage import read_record, write_record

Kind = Literal["proposal", "changes", "call", "request", "result"]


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

    def stop(self) -> Waiting:
        """The way to end the command that left this waiting."""
        choices = tuple(choice.label for choice in self.question.choices)
        answer = "" if YES in self.question.choices else " --answer ANSWER"
        return Waiting(
            Pending(self.id, self.question.text, choices),
            f"{self.question.text}\nThis waits for you: growshell proposals accept {self.id}{answer}",
            self.question.evidence,
        )


def hold(home: Home, kind: Kind, question: Question, work: dict[str, Any]) -> Held:
    held = Held(f"p{os.urandom(3).hex()}", kind, time.time(), question, work, os.getcwd())
    write_record(home.state / "waiting" / f"{held.id}.json", asdict(held))
    return held


def find(home: Home, held_id: str) -> Held:
    record = re.fullmatch(r"\w+", held_id) and read_record(home.state / "waiting" / f"{held_id}.json")
    if not record:
        raise BadInput(f"Nothing waits under {held_id!r}. `growshell proposals` lists what does.")
    question = record.pop("question")
    choices = tuple(Choice(**choice) for choice in question.pop("choices"))
    return Held(question=Question(choices=choices, **question), **record)


def all_held(home: Home) -> list[Held]:
    held = (find(home, path.stem) for path in (home.state / "waiting").glob("*.json"))
    return sorted(held, key=lambda item: item.time)


def release(home: Home, held: Held) -> None:
    (home.state / "waiting" / f"{held.id}.json").unlink(missing_ok=True)

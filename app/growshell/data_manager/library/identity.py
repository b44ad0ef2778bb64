"""Who a library is: its name, its mission and its ancestors. It is kept in git, so a clone carries it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

from growshell.errors import BadInput, StorageFailed

if TYPE_CHECKING:
    from growshell.data_manager.library.repository import Library

IDENTITY_PATH = "identity.json"
LONGEST_NAME = 64
LONGEST_MISSION = 200
"""It is one line of the Leader's prompts."""
_FORMAT = 1


class Ancestor(NamedTuple):
    name: str
    mission: str
    commit: str
    """Its commit when the next in line was born."""


class Identity(NamedTuple):
    name: str = "library"
    mission: str = ""
    lineage: tuple[Ancestor, ...] = ()
    """The founder first, the parent last."""

    @property
    def generation(self) -> int:
        return len(self.lineage)

    def described(self, name: str | None, mission: str | None) -> Identity:
        """With the name or mission that the user gave, each on one line."""
        name = " ".join((self.name if name is None else name).split())
        mission = " ".join((self.mission if mission is None else mission).split())
        if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
            raise BadInput(f"A library's name has 1 to {LONGEST_NAME} printable characters. Choose another.")
        if len(mission) > LONGEST_MISSION or not mission.isprintable():
            raise BadInput(f"A mission has at most {LONGEST_MISSION} printable characters. Say it in one sentence.")
        return self._replace(name=name, mission=mission)

    def to_record(self) -> dict[str, object]:
        lineage = [ancestor._asdict() for ancestor in self.lineage]
        return {"name": self.name, "mission": self.mission, "generation": self.generation, "lineage": lineage}

    def to_bytes(self) -> bytes:
        return json.dumps({"format": _FORMAT, **self.to_record()}, indent=2, ensure_ascii=False).encode() + b"\n"


def read_identity(library: Library) -> Identity:
    """A library that was never named is a founder with no mission."""
    content = library.read(IDENTITY_PATH)
    if identity := Identity() if content is None else parse_identity(content):
        return identity
    raise StorageFailed(
        f"{library.root / IDENTITY_PATH} is damaged, or from a newer growshell. Restore it with git, or delete it."
    )


def parse_identity(content: bytes) -> Identity | None:
    """None for anything but a well-formed identity, since another library may hold any bytes under that name."""
    try:
        record = json.loads(content)
        lineage = tuple(Ancestor(each["name"], each["mission"], each["commit"]) for each in record["lineage"])
        texts = [record["name"], record["mission"], *(text for ancestor in lineage for text in ancestor)]
        if record["format"] != _FORMAT or not all(isinstance(text, str) and text.isprintable() for text in texts):
            return None
        return Identity(lineage=lineage).described(record["name"], record["mission"])
    except (ValueError, TypeError, KeyError, RecursionError, BadInput):
        return None

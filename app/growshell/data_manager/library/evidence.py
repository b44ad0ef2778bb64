"""Why a capability was accepted: the file beside it, and what that says about the module as it is now."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from growshell.data_manager.index.entries import Entry
    from growshell.data_manager.library.repository import Library

FORMAT = 1
Standing = Literal["verified", "untested", "unverified"]


class Evidence(NamedTuple):
    digest: str
    """Of the source that was accepted."""
    source: str
    """How it came: built, added, revised, repaired, learned, inherited and so on."""
    description: str = ""
    result_kind: str = "exact"
    model: str | None = None
    confidence: float | None = None
    tests: int = 0
    matrix: tuple[str, ...] = ()
    """A row for each candidate, with 1 for each test that it passed and 0 for the others."""
    winner: int | None = None
    thrown_out: int = 0
    origin: str = ""
    verified: bool = True
    """False if its tests could not be run here."""
    columns: tuple[Mapping[str, Any], ...] = ()
    """The columns that its functions read from tables when it was validated, as the runner's `Need` records."""
    typed_data: bool = True
    """False if it was accepted when stored dates and the like still came back as text."""

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **self._asdict()}, indent=2).encode() + b"\n"


def read_evidence(library: Library, entry: Entry) -> Evidence | None:
    return parse_evidence(library.read(entry.evidence_path) or b"")


def parse_evidence(content: bytes) -> Evidence | None:
    """None for anything but well-formed evidence, since another library may hold any bytes under that name."""
    try:
        record = json.loads(content)
        if record["format"] != FORMAT:
            return None
        evidence = Evidence(**{field: record[field] for field in Evidence._fields if field in record})
        evidence = evidence._replace(
            matrix=tuple(evidence.matrix), columns=tuple(evidence.columns), typed_data=record.get("typed_data") is True
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return evidence if _well_formed(evidence) else None


def standing(library: Library, entry: Entry) -> Standing:
    evidence = read_evidence(library, entry)
    if evidence is None or evidence.digest != entry.digest or not evidence.verified:
        return "unverified"
    return "verified" if evidence.tests else "untested"


def _well_formed(evidence: Evidence) -> bool:
    texts = (evidence.digest, evidence.source, evidence.description, evidence.result_kind, evidence.origin)
    confidence = 0 if evidence.confidence is None else evidence.confidence
    return (
        all(isinstance(text, str) for text in texts)
        and all(isinstance(row, str) and not row.strip("01") for row in evidence.matrix)
        and all(isinstance(count, int) and count >= 0 for count in (evidence.tests, evidence.thrown_out))
        and all(isinstance(record, dict) for record in evidence.columns)
        and isinstance(evidence.model, str | None)
        and isinstance(evidence.winner, int | None)
        and isinstance(evidence.verified, bool)
        and isinstance(confidence, int | float)
        and 0 <= confidence <= 1
    )

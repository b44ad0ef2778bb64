"""The archive: every variant of the harness that was tried, and how it did on each case."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.errors import BadInput
from growshell.home import Home

Mark = Literal["right", "wrong", "missed"]
"""Missed is no call, or no answer."""


class Variant(NamedTuple):
    overrides: Mapping[str, str]
    """All that it has, by resource."""
    parent: str = ""
    hypothesis: str = ""
    """The cause that its edit was to remove."""
    edit: str = ""
    """The edit in words."""
    idea: str = ""
    """The same for the same edit, on whichever parent."""
    works: bool = True
    """False if it mended none of the failures that it was made for."""
    right: int = 0
    tried: int = 0
    """Of the cases to choose by, as last measured."""
    gain: int = 0
    """How many more of those it had right than its parent."""
    judged: Sequence[str] = ()
    """The keys of the untouched cases, if it was put to them."""
    verdict: str = ""

    @property
    def id(self) -> str:
        return "v" + hashlib.sha256(json.dumps(self.overrides, sort_keys=True).encode()).hexdigest()[:7]

    @property
    def has_failed(self) -> bool:
        return bool(self.parent) and (not self.works or (self.tried > 0 and self.gain <= 0))


class Trial(NamedTuple):
    """One variant on one case."""

    mark: Mark
    cause: str = ""
    """Of a failure, in words that are the same for all of its kind."""
    trace: str = ""
    used: Sequence[str] = ()
    """The resources that took part."""
    example: Sequence[str] = ()
    """A message and the right reply to it, which the prompt `decide` could be given."""
    tokens: int = 0
    """Estimated from the length of its prompts and replies."""
    setting: str = ""
    """A digest of all else that it depends on, such as the model."""


def all_variants(home: Home) -> dict[str, Variant]:
    """Oldest first."""
    return {id: Variant(**record) for id, record in _variants(home).all().items()}


def find_variant(home: Home, id: str) -> Variant:
    if record := _variants(home).get(id):
        return Variant(**record)
    raise BadInput(f"There is no variant {id!r}. `growshell harness archive` lists them.")


def save_variant(home: Home, variant: Variant) -> None:
    _variants(home).put(variant.id, variant._asdict())


def delete_variant(home: Home, id: str) -> None:
    with transaction(home) as database:
        _variants(home).delete(id)
        database.execute("DELETE FROM records WHERE kind = ?", [_trials_kind(id)])


def trials_of(home: Home, id: str) -> dict[str, Trial]:
    """By the digest of the case."""
    return {case: Trial(**record) for case, record in Records(home, _trials_kind(id)).all().items()}


def save_trial(home: Home, id: str, case: str, trial: Trial) -> None:
    Records(home, _trials_kind(id)).put(case, trial._asdict())


def _variants(home: Home) -> Records:
    return Records(home, "variant")


def _trials_kind(id: str) -> str:
    return f"trials of {id}"

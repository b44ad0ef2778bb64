"""What another library offers. All of it is untrusted, and none of it is run here."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.index.folders import module_name
from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import Evidence, parse_evidence
from growshell.data_manager.library.identity import IDENTITY_PATH, Identity, parse_identity
from growshell.errors import BadInput
from growshell.resources.catalog import as_override, name_at


@dataclass(frozen=True)
class Offer:
    """One capability. Two offers are equal if they have the same code, tests and recordings."""

    name: str = field(compare=False)
    topic: str = field(compare=False)
    source: str = ""
    tests: str = ""
    recordings: str = ""
    claimed: Evidence | None = field(default=None, compare=False)
    flaw: str = ""
    """Why its files could not be read."""

    @cached_property
    def entry(self) -> Entry:
        if self.flaw:
            return Entry(self.name, self.topic, problem=self.flaw)
        return outline(self.name, self.topic, self.source)


@dataclass(frozen=True)
class Snapshot:
    """A library at one moment."""

    offers: Mapping[str, Offer]
    identity: Identity
    label: str
    """What our commits call it, so it holds no path of this machine and no password."""
    commit: str
    """Empty for a plain folder."""
    overrides: Mapping[str, str] = field(default_factory=dict)
    """Of growshell's own resources, by name."""

    @property
    def origin(self) -> str:
        return f"{self.label}@{self.commit}" if self.commit else self.label

    @property
    def title(self) -> str:
        return f"{self.label} at {self.commit[:8]}" if self.commit else self.label

    def named(self, name: str) -> Offer:
        if offer := self.offers.get(name) or self.offers.get(name.replace("-", "_")):
            return offer
        only = " Only what it has committed counts." if self.commit else ""
        raise BadInput(f"{self.title} has no capability named {name!r}.{only} Leave the name out for a list.")

    def with_imports(self, offer: Offer) -> list[Offer]:
        """The offer, and then every other that it imports, directly or not."""
        found, seen = [offer], {offer.name, *sys.stdlib_module_names}
        for each in found:
            new = [name for name in each.entry.dependencies if name in self.offers and name not in seen]
            seen.update(new)
            found += [self.offers[name] for name in new]
        return found


def is_module(path: str) -> bool:
    """Whether a library would take the file at `path` for a capability."""
    hidden = any(not folder or folder.startswith((".", "_")) for folder in path.split("/")[:-1])
    return bool(module_name(path)) and not hidden and path.isprintable()


def files_for(modules: Iterable[str]) -> list[str]:
    """All that is ever read from a library with these modules."""
    return [IDENTITY_PATH, *(path for module in modules for path in _paths(module))]


def snapshot_of(files: Mapping[str, bytes], commit: str = "", label: str = "") -> Snapshot:
    places = defaultdict(list)
    for path in sorted(filter(is_module, files)):
        places[module_name(path)].append(path)
    identity = parse_identity(files.get(IDENTITY_PATH, b"")) or Identity()
    offers = {name: _offer(name, places[name], files) for name in sorted(places)}
    overrides = {name_at(path): as_override(content) for path, content in files.items() if name_at(path)}
    return Snapshot(offers, identity, label or identity.name, commit, overrides)


def _paths(module: str) -> tuple[str, str, str, str]:
    entry = Entry(module_name(module), module.rpartition("/")[0])
    return entry.path, entry.tests_path, entry.recordings_path, entry.evidence_path


def _offer(name: str, places: list[str], files: Mapping[str, bytes]) -> Offer:
    topic = places[0].rpartition("/")[0]
    if len(places) > 1:
        return Offer(name, topic, flaw=f"the name is used by both {' and '.join(places)}")
    *texts, evidence = (files.get(path, b"") for path in _paths(places[0]))
    try:
        source, tests, recordings = (text.decode("utf-8-sig") for text in texts)
    except UnicodeDecodeError:
        return Offer(name, topic, flaw="its files are not UTF-8 text")
    return Offer(name, topic, source, tests, recordings, parse_evidence(evidence))

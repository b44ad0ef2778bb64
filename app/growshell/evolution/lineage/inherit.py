"""What a parent has changed, and proposing it. Only the child ever acts."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from growshell.data_manager.library.evidence import parse_evidence
from growshell.data_manager.library.identity import read_identity
from growshell.data_manager.state.database import Records
from growshell.evolution.lineage.adapt import adapt
from growshell.evolution.lineage.learn import clash, offer_of, own, proposal_of, relation, renamed, version_of
from growshell.evolution.lineage.offers import Offer
from growshell.evolution.lineage.overrides import ParentOverrides
from growshell.evolution.lineage.sources import Repository
from growshell.gate.proposal import Proposal, Retirement, Version, base_of
from growshell.gate.submit import submit
from growshell.resources.catalog import PREFIX
from growshell.runner.access import Module
from growshell.shell import Shell

Kind = Literal["new", "changed", "both changed", "name clash", "retired"]


class Change(NamedTuple):
    name: str
    kind: Kind
    base: Offer | None
    """The parent's version when this library last took it."""
    ours: Offer | None
    theirs: Offer | None

    @property
    def description(self) -> str:
        if self.name.startswith(PREFIX):
            return "A part of growshell's own way of working."
        offer = self.theirs or self.ours
        return offer.entry.description.partition("\n")[0] if offer else ""


def kind_of(base: Offer | None, ours: Offer | None, theirs: Offer | None) -> Kind | None:
    """None if the parent has nothing to pass on."""
    if theirs in (base, ours):
        return None
    if theirs is None:
        return "retired"
    if ours is None:
        return "new"
    if base is None:
        return None if ours.source == theirs.source else "name clash"
    return "changed" if ours == base else "both changed"


class Inheritance:
    def __init__(self, shell: Shell, parent: Repository) -> None:
        self._shell, self._parent = shell, parent
        birth = read_identity(shell.library).lineage[-1]
        self._at_birth, self.latest = parent.at(birth.commit), parent.latest()
        self._overrides = ParentOverrides(shell, parent, self._at_birth)

    def changes(self) -> list[Change]:
        """All that has not been taken."""
        ours = {entry.name: offer_of(self._shell, entry) for entry in self._shell.index.entries()}
        names = sorted(name for name in self._parent.names() if ours.get(name) != self.latest.offers.get(name))
        capabilities = [change for name in names if (change := self._change(name))]
        return capabilities + [self._change_of_resource(name) for name in self._overrides.changed()]

    def _change_of_resource(self, name: str) -> Change:
        kind: Kind = "both changed" if self._overrides.has_both_changed(name) else "changed"
        return Change(PREFIX + name, kind, None, None, Offer(name, "", self._overrides.theirs(name)))

    def look(self) -> tuple[list[Change], list[Change]]:
        """The changes since the last look, and those that were seen then and not taken."""
        records, changes = Records(self._shell.home, "inherit"), self.changes()
        marks = {change.name: _mark(change.theirs) for change in changes}
        seen = records.get("seen") or {}
        records.put("seen", marks)
        fresh = {name for name, mark in marks.items() if seen.get(name) != mark}
        return [each for each in changes if each.name in fresh], [each for each in changes if each.name not in fresh]

    def take(self, name: str, renames: Mapping[str, str], replacing: bool, migration: str) -> Proposal | None:
        """The proposal that was accepted, if there was anything to take. `migration` is for the rows of `name`."""
        if not (proposal := self._proposal(name, renames, replacing)):
            return None
        versions = (
            replace(each, migration=migration) if each.name == name.replace("-", "_") else each
            for each in proposal.versions
        )
        submit(self._shell, replace(proposal, versions=tuple(versions)))
        return proposal

    def _proposal(self, name: str, renames: Mapping[str, str], replacing: bool) -> Proposal | None:
        resource = name.removeprefix(PREFIX)
        if name != resource or (resource in self._overrides.changed() and name not in self._parent.names()):
            return self._overrides.proposal(resource, replacing) if resource in self._overrides.changed() else None
        shell, change = self._shell, self._change(name.replace("-", "_"))
        if change and change.kind == "retired":
            gone = Retirement(change.name, base_of(shell, change.name))
            summary = f"Retire {change.name}, as {self.latest.title} has"
            return Proposal((), summary, asked_for=False, retired=(gone,), source="inherit")
        wanted = self.latest.named(name)
        if not (change or renames or (replacing and own(shell, wanted.name) != wanted)):
            return None
        offers = self.latest.with_imports(wanted)
        steps = [
            (offer, self._kind(was, offer, was is wanted, replacing))
            for was, offer in zip(offers, renamed(offers, renames), strict=True)
        ]
        if clashes := [offer.name for offer, kind in steps if kind == "name clash"]:
            raise clash(clashes, self.latest)
        plain = [offer for offer, kind in steps if kind in ("new", "changed")]
        versions = tuple(version_of(shell, offer, "inherited", self.latest) for offer in plain)
        if change and steps[0][1] == "both changed":
            versions = (self._adapted(change, steps[0][0], {each.name: each.module for each in versions}), *versions)
        return proposal_of("Inherit", versions, self.latest) if versions else None

    def _kind(self, was: Offer, offer: Offer, is_wanted: bool, replacing: bool) -> Kind | None:
        """How an offer is taken. An import that this library has changed stays as it is, and the tests decide."""
        ours = own(self._shell, offer.name)
        if offer.name != was.name:
            there = relation(self._shell, offer)
            return None if there == "already here" else "changed" if replacing else there
        found = change.kind if (change := self._change(was.name)) else None
        if replacing and ours != offer and (is_wanted or found == "name clash"):
            return "changed"
        return found or (None if ours else "new")

    def _adapted(self, change: Change, theirs: Offer, beside: Mapping[str, Module]) -> Version:
        assert change.base and change.ours
        base = base_of(self._shell, change.name)  # taken now, since a model may need minutes
        offer, model = adapt(self._shell, change.base, change.ours, theirs, beside)
        version = version_of(self._shell, replace(offer, claimed=theirs.claimed), "adapted", self.latest)
        return replace(version, base=base, evidence=version.evidence._replace(model=model))

    def _change(self, name: str) -> Change | None:
        ours, theirs = own(self._shell, name), self.latest.offers.get(name)
        if ours == theirs:
            return None
        base = self._base(name, ours)
        kind = kind_of(base, ours, theirs)
        if kind == "new" and theirs and not base and relation(self._shell, theirs) == "name clash":
            kind = "name clash"
        return Change(name, kind, base, ours, theirs) if kind else None

    def _base(self, name: str, ours: Offer | None) -> Offer | None:
        """Evidence names the commit that a version came from, so the history says what was last taken."""
        library, at_birth = self._shell.library, self._at_birth.offers.get(name)
        if not (known := ours or at_birth or self.latest.offers.get(name)):
            return None
        path = known.entry.evidence_path
        for commit in library.log([path]):
            evidence = parse_evidence(library.read_at(commit.id, path) or b"")
            origin = evidence.origin.rpartition("@")[2] if evidence else ""
            if origin and self._parent.has(origin):
                return self._parent.at(origin).offers.get(name)
        return at_birth


def _mark(offer: Offer | None) -> str:
    return hashlib.sha256(ascii(offer and (offer.source, offer.tests, offer.recordings)).encode()).hexdigest()

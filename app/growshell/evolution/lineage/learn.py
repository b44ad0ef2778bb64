"""Proposing another library's capability, with those that it imports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.names import name_problem, safe_topic
from growshell.data_manager.state.private_tests import PrivateTests, read_private_tests
from growshell.errors import BadInput, Rejected
from growshell.evolution.lineage.offers import Offer, Snapshot
from growshell.evolution.lineage.rename import with_modules_renamed
from growshell.gate.proposal import Proposal, Version, base_of
from growshell.gate.submit import submit
from growshell.runner.data import read_data
from growshell.shell import Shell
from growshell_validators.matrix import ResultKind

Relation = Literal["new", "already here", "name clash"]


def learn(
    shell: Shell, snapshot: Snapshot, name: str, renames: Mapping[str, str], replacing: bool
) -> tuple[Version, ...]:
    """The versions that were accepted; none if the library had them all."""
    offers = renamed(snapshot.with_imports(snapshot.named(name)), renames)
    relations = {offer.name: relation(shell, offer) for offer in offers}
    if not replacing and (clashes := [each for each, found in relations.items() if found == "name clash"]):
        raise clash(clashes, snapshot)
    versions = tuple(
        version_of(shell, offer, "learned", snapshot) for offer in offers if relations[offer.name] != "already here"
    )
    if versions:
        submit(shell, proposal_of("Learn", versions, snapshot))
    return versions


def own(shell: Shell, name: str) -> Offer | None:
    """This library's capability as it stands, hand edits included."""
    entry = shell.index.get(name)
    return offer_of(shell, entry) if entry else None


def offer_of(shell: Shell, entry: Entry) -> Offer:
    return Offer(
        entry.name, entry.topic, shell.source(entry), shell.text(entry.tests_path), shell.text(entry.recordings_path)
    )


def relation(shell: Shell, offer: Offer) -> Relation:
    if ours := own(shell, offer.name):
        return "already here" if ours.source == offer.source else "name clash"
    # A retired capability keeps its name for as long as it has data, which a stranger must not be handed.
    return "name clash" if read_data(shell.home, offer.name) else "new"


def clash(names: Sequence[str], snapshot: Snapshot) -> Rejected:
    options = " ".join(f"--rename {name}=other_{name}" for name in names)
    return Rejected(
        f"Name clash: this library and {snapshot.title} each have their own {', '.join(names)}. Nothing was changed. "
        f"Keep both with {options}, or put theirs in place of yours, with your data, with --replace."
    )


def renamed(offers: Sequence[Offer], renames: Mapping[str, str]) -> list[Offer]:
    names = [offer.name for offer in offers]
    if unknown := renames.keys() - set(names):
        raise BadInput(f"Cannot rename {min(unknown)!r}. What would be taken is: {', '.join(names)}.")
    if len({renames.get(name, name) for name in names}) < len(names):
        raise BadInput("Two capabilities would have the same name. Choose another with --rename.")
    for name in names:
        if problem := name_problem(renames.get(name, name)):
            raise BadInput(f"Cannot take {name}: {problem}. Choose a name with --rename {name}=NAME.")
    return [
        replace(
            offer,
            name=renames.get(offer.name, offer.name),
            source=with_modules_renamed(offer.source, renames),
            tests=with_modules_renamed(offer.tests, renames),
        )
        for offer in offers
    ]


def version_of(shell: Shell, offer: Offer, how: str, snapshot: Snapshot) -> Version:
    """The offer with none of its claims. Only the kind of its result is kept, which says how to test it."""
    if offer.entry.problem:
        raise Rejected(f"{offer.name} of {snapshot.title} cannot be used: {offer.entry.problem}. Nothing was changed.")
    current, claimed = shell.index.get(offer.name), offer.claimed
    if not current and (users := [each.name for each in shell.index.importers(offer.name) if each.needs.packages]):
        raise Rejected(
            f"Name clash: {users[0]} imports a package as {offer.name}, and would get this code instead. Nothing was "
            f"changed. Take it with --rename {offer.name}=other_{offer.name}."
        )
    kind = claimed.result_kind if claimed and claimed.result_kind in tuple(ResultKind) else ResultKind.EXACT.value
    return Version(
        offer.name,
        current.topic if current else safe_topic(offer.topic),
        offer.source,
        offer.tests,
        Evidence("", how, result_kind=kind, origin=snapshot.origin, typed_data=not claimed or claimed.typed_data),
        base_of(shell, offer.name),
        offer.recordings,
        read_private_tests(shell.home, offer.name) if current else PrivateTests(),
    )


def proposal_of(verb: str, versions: tuple[Version, ...], snapshot: Snapshot) -> Proposal:
    names = ", ".join(version.name for version in versions)
    return Proposal(versions, f"{verb} {names} from {snapshot.title}", asked_for=False)

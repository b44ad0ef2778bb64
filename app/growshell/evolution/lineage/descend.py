"""A new home, whose library starts with this one's committed capabilities."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.hook import install_hook
from growshell.data_manager.library.identity import IDENTITY_PATH, Ancestor, Identity, read_identity
from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.private_tests import Suite
from growshell.errors import BadInput, Rejected
from growshell.events import Progress
from growshell.evolution.lineage.offers import Offer, Snapshot
from growshell.evolution.lineage.parent import set_parent_source
from growshell.evolution.lineage.sources import opened
from growshell.gate.identity import found_library, submit_identity
from growshell.home import open_home
from growshell.privacy.approval import guard
from growshell.privacy.outgoing import outgoing_files
from growshell.resources.catalog import path_of
from growshell.runner.access import Code, Module
from growshell.runner.stored_tests import failures, run_tests
from growshell.shell import Shell

_NURSERY = ".growshell-birth"


class Birth(NamedTuple):
    identity: Identity
    capabilities: tuple[str, ...]
    unverified: tuple[str, ...]


def descend(shell: Shell, folder: Path, name: str, mission: str) -> Birth:
    """Nothing is written until every inherited test has passed, and the privacy check too."""
    _check_place(shell, folder)
    parent, identity = read_identity(shell.library), Identity().described(name, mission)
    if not shell.library.head():  # a child knows its parent by a commit
        submit_identity(shell, parent)
    with opened(str(shell.library.root)) as repository:
        snapshot = repository.latest()
    identity = identity._replace(lineage=(*parent.lineage, Ancestor(parent.name, parent.mission, snapshot.commit)))
    files, unverified = {IDENTITY_PATH: identity.to_bytes()}, []
    for done, offer in enumerate(snapshot.offers.values(), 1):
        entry, evidence = offer.entry, _tested(shell, offer, snapshot)
        texts = {entry.path: offer.source, entry.tests_path: offer.tests, entry.recordings_path: offer.recordings}
        files |= {path: text.encode() for path, text in texts.items() if text}
        files[entry.evidence_path] = evidence.to_bytes()
        if not evidence.verified:
            unverified.append(offer.name)
        shell.front.emit(Progress("Testing what is inherited", done, len(snapshot.offers), in_bytes=False))
    files |= {path_of(name): text.encode() for name, text in snapshot.overrides.items()}
    guard(shell, outgoing_files(files))
    shell.front.cancel.check()
    _make_home(shell, folder, files, f"Descend from {snapshot.title} as {identity.name}")
    return Birth(identity, tuple(snapshot.offers), tuple(unverified))


def _check_place(shell: Shell, folder: Path) -> None:
    if folder.is_relative_to(shell.home.root):
        raise BadInput(f"{folder} is inside this home. Choose a folder outside it.")
    if folder.exists() and (not folder.is_dir() or any(item.name != _NURSERY for item in folder.iterdir())):
        raise BadInput(f"{folder} is in use. Choose a new or empty folder.")


def _tested(shell: Shell, offer: Offer, snapshot: Snapshot) -> Evidence:
    """Its evidence, from the tests that the child will have, run as the child would: with no grant."""
    code = Code(offer.name, {each.name: Module(each.entry, each.source) for each in snapshot.with_imports(offer)})
    runnable = not (offer.entry.problem or code.needs.packages)
    outcomes = run_tests(shell, code, Grant(), Suite(offer.tests, offer.recordings)) if runnable else []
    if problems := [offer.entry.problem] if offer.entry.problem else failures(outcomes):
        listed = "".join(f"\n- {problem}" for problem in problems[:8])
        raise Rejected(f"{offer.name} fails as committed, so no home was made. Mend or retire it first:{listed}")
    passed = sum(outcome.status == "passed" for outcome in outcomes)
    lacks_recordings = (code.uses_web or code.needs.model or code.needs.programs) and not 0 < passed == len(outcomes)
    accepted = offer.claimed if offer.claimed and offer.claimed.digest == offer.entry.digest else None
    return (accepted or Evidence(offer.entry.digest, ""))._replace(
        source="inherited",
        origin=snapshot.origin,
        tests=passed,
        verified=bool(accepted) and runnable and not lacks_recordings,
    )


def _make_home(shell: Shell, folder: Path, files: dict[str, bytes], message: str) -> None:
    """The library is made aside and moved in whole, and the state that making it took is dropped."""
    nursery, made = folder / _NURSERY, [place for place in (folder, *folder.parents) if not place.exists()]
    shutil.rmtree(nursery, ignore_errors=True)
    try:
        library = Library(open_home(nursery))
        found_library(shell, library, files, message)
        set_parent_source(library, str(shell.library.root))
        library.root.rename(folder / library.root.name)
    finally:
        shutil.rmtree(nursery, ignore_errors=True)
        with suppress(OSError):
            for place in made:
                place.rmdir()
    install_hook(open_home(folder))

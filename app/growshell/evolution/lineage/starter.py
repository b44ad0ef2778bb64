"""The library that ships with growshell, for a first run."""

from dataclasses import replace
from pathlib import Path

from growshell.errors import BadConfig, Rejected
from growshell.evolution.lineage.learn import proposal_of, relation, version_of
from growshell.evolution.lineage.sources import read_folder
from growshell.gate.submit import submit
from growshell.shell import Shell

STARTER = Path(__file__).parents[2] / "starter"


def load_starter(shell: Shell) -> list[str]:
    """The names of what passed the gate. The user has said yes to these, but not to a grant or a replacement."""
    snapshot = replace(read_folder(STARTER), label="the demo's library")
    if not snapshot.offers:
        raise BadConfig(f"The demo's library is missing from {STARTER}. Install growshell again.")
    loaded: list[str] = []
    for wanted in snapshot.offers.values():
        offers = [offer for offer in snapshot.with_imports(wanted) if relation(shell, offer) != "already here"]
        if not offers or any(offer.entry.needs or relation(shell, offer) != "new" for offer in offers):
            continue
        try:
            versions = tuple(version_of(shell, offer, "learned", snapshot) for offer in offers)
            submit(shell, replace(proposal_of("Learn", versions, snapshot), asked_for=True))
        except Rejected as error:
            shell.notice(str(error))
        else:
            loaded += [version.name for version in versions]
    return loaded

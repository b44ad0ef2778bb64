"""The resources that a parent has overridden since the birth, and taking one over."""

from growshell.errors import BadInput
from growshell.evolution.harness.overrides import files_for
from growshell.evolution.lineage.offers import Snapshot
from growshell.evolution.lineage.sources import Repository
from growshell.gate.merge import merged
from growshell.gate.proposal import Proposal
from growshell.resources.catalog import PREFIX, kind_of, shipped
from growshell.resources.stored import read_overrides, revisions
from growshell.shell import Shell


class ParentOverrides:
    def __init__(self, shell: Shell, parent: Repository, at_birth: Snapshot) -> None:
        self._shell, self._parent, self._at_birth = shell, parent, at_birth
        self._latest, self._own = parent.latest(), read_overrides(shell.library)

    def changed(self) -> list[str]:
        """The resources that have a change which this library has not taken."""
        names = sorted({*self._latest.overrides, *self._at_birth.overrides, *filter(kind_of, self._own)})
        return [name for name in names if self.theirs(name) not in (self._base(name), self._ours(name))]

    def theirs(self, name: str) -> str:
        return self._latest.overrides.get(name, shipped(name))

    def has_both_changed(self, name: str) -> bool:
        return self._ours(name) != self._base(name)

    def proposal(self, name: str, replacing: bool) -> Proposal:
        """It always needs approval. Where both have changed it, the two changes are joined."""
        text: str | None = self.theirs(name)
        if self.has_both_changed(name) and not replacing:
            text = merged(self._base(name), self._ours(name), self.theirs(name))
        if text is None:
            raise BadInput(
                f"Both libraries have changed {name} in the same place. To take the parent's, add --replace."
            )
        summary = f"Inherit {PREFIX}{name} from {self._latest.title}"
        return Proposal((), summary, asked_for=False, files=files_for(self._shell, {name: text}), source="inherit")

    def _ours(self, name: str) -> str:
        return self._own.get(name, shipped(name))

    def _base(self, name: str) -> str:
        """The parent's text when this library last took it. The subject of that commit ends with the parent's."""
        for revision in reversed(revisions(self._shell.library, name)):
            subject = revision.commit.subject
            taken = self._parent.commit_at(subject.rpartition(" ")[2]) if subject.startswith("Inherit ") else ""
            if taken:
                return self._parent.at(taken).overrides.get(name, shipped(name))
        return self._at_birth.overrides.get(name, shipped(name))

"""Setting a resource, its versions, and going back to one."""

from collections.abc import Mapping
from typing import NamedTuple

from growshell.data_manager.library.repository import Commit
from growshell.data_manager.versions import before_the_last_of
from growshell.errors import BadInput
from growshell.gate.files import File, base_of_file
from growshell.gate.history import steps_of
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.resources.active import read_overrides
from growshell.resources.catalog import FOLDER, PREFIX, as_override, kind_of, name_at, path_of, shipped
from growshell.shell import Shell


class Revision(NamedTuple):
    number: int
    """From 1. What growshell ships is version 0."""
    commit: Commit
    text: str
    """Empty if it took the override away."""


def resource_named(name: str) -> str:
    if not kind_of(bare := name.removeprefix(PREFIX)):
        raise BadInput(
            f"There is no resource named {name!r}. `growshell harness` lists them. "
            "A new role is named like coder.terse or tester.dates."
        )
    return bare


def means_a_resource(shell: Shell, name: str) -> bool:
    """A capability of the same name goes first, even a retired one."""
    return name.startswith(PREFIX) or bool(
        kind_of(name) and not (shell.index.named(name) or steps_of(shell.library, name))
    )


def revisions(shell: Shell, name: str) -> list[Revision]:
    """Oldest first."""
    library, path = shell.library, path_of(name)
    commits = enumerate(reversed(library.log([path])), 1)
    return [Revision(number, each, as_override(library.read_at(each.id, path) or b"")) for number, each in commits]


def files_for(shell: Shell, texts: Mapping[str, str]) -> tuple[File, ...]:
    """An empty text, or the shipped one, takes the override away."""
    return tuple(
        File(path_of(name), None if text in ("", shipped(name)) else text, base_of_file(shell, path_of(name)))
        for name, text in texts.items()
    )


def set_resource(shell: Shell, name: str, text: str) -> None:
    if not text.strip():
        raise BadInput(f"That file is empty. For the shipped {name}: growshell harness rollback {name} --to 0")
    submit(shell, Proposal((), f"Set the {_title(name)}", files=files_for(shell, {name: text}), source="harness set"))


def edited_by_hand(shell: Shell) -> dict[str, str]:
    """The overrides whose files differ from what is committed. One that was deleted has no text."""
    library, now = shell.library, read_overrides(shell.library)
    head = library.head()
    files = library.contents(library.blobs(head, FOLDER)) if head else {}
    then = {name_at(path): as_override(content) for path, content in files.items()}
    return {name: now.get(name, "") for name in {**then, **now} if kind_of(name) and now.get(name) != then.get(name)}


def commit_hand_edit(shell: Shell, name: str, text: str) -> None:
    file = File(path_of(name), text or None, base_of_file(shell, path_of(name)))
    submit(shell, Proposal((), f"Take in the hand edit of the {_title(name)}", files=(file,), source="hand edit"))


def roll_back_resource(shell: Shell, name: str, to: int | None) -> int:
    """Gives the version that is in force again."""
    texts = ["", *(revision.text for revision in revisions(shell, name))]
    if to is None:
        now = read_overrides(shell.library).get(name, "")
        to = len(texts) - 1 if now != texts[-1] else before_the_last_of(texts)
        if to is None:
            raise BadInput(f"{name} is as growshell ships it, so there is nothing to go back to.")
    if to >= len(texts):
        raise BadInput(f"{name} has no version {to}. `growshell harness log {name}` lists them.")
    summary = f"Roll back the {_title(name)} to version {to}"
    submit(shell, Proposal((), summary, files=files_for(shell, {name: texts[to]}), source="harness rollback"))
    return to


def _title(name: str) -> str:
    return name if name == kind_of(name) else f"{kind_of(name)} {name}"

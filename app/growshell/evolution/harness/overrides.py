"""Changing a resource through the gate."""

from collections.abc import Mapping

from growshell.data_manager.versions import before_the_last_of
from growshell.errors import BadInput
from growshell.gate.files import File, base_of_file
from growshell.gate.proposal import Proposal
from growshell.gate.submit import submit
from growshell.resources.catalog import kind_of, path_of, shipped
from growshell.resources.stored import read_overrides, revisions
from growshell.shell import Shell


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


def commit_hand_edit(shell: Shell, name: str, text: str) -> None:
    file = File(path_of(name), text or None, base_of_file(shell, path_of(name)))
    submit(shell, Proposal((), f"Take in the hand edit of the {_title(name)}", files=(file,), source="hand edit"))


def roll_back_resource(shell: Shell, name: str, to: int | None) -> int:
    """Gives the version that is in force again."""
    texts = ["", *(revision.text for revision in revisions(shell.library, name))]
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

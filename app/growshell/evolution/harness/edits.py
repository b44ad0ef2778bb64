"""The small edits that a proposer can make to a resource."""

import json
from collections.abc import Mapping, Sequence

from pydantic import Field

from growshell.errors import BadInput
from growshell.generator.json_reply import Form
from growshell.generator.spec import one_line
from growshell.prompts import Part, joined, parts_of
from growshell.rendering.text import counted
from growshell.resources.catalog import kind_of, shipped
from growshell.resources.checks import problems_of, whole_prompt

TAKES_EXAMPLES = "decide"


class Edit(Form):
    look: str = ""
    """A variant to be shown first, in place of an edit."""
    cause: str = ""
    resource: str = ""
    restore: bool = False
    examples: list[int] = Field(default_factory=list)
    """The numbers of failures."""
    note: str = ""
    settings: dict[str, int] = Field(default_factory=dict)
    find: str = ""
    replace: str = ""
    text: str = ""
    lesson: str = ""
    """For the proposer's own prompt."""

    @property
    def in_words(self) -> str:
        changes = {
            "back to the shipped text": self.restore,
            "a new text": self.text,
            ", ".join(f"{name} = {value}" for name, value in self.settings.items()): self.settings,
            f"{self.find!r:.60} becomes {self.replace!r:.100}": self.find,
            f"adds {counted(len(set(self.examples)), 'example')}": self.examples,
            f"adds the note {one_line(self.note)!r:.200}": self.note.strip(),
        }
        return f"{self.resource}: {'; '.join(words for words, is_made in changes.items() if is_made)}"


def edited(overrides: Mapping[str, str], edit: Edit, examples: Sequence[Sequence[str]]) -> dict[str, str]:
    """The overrides after the edit. Raises BadInput, in words for the proposer."""
    name = edit.resource
    text = edit.text or (not edit.restore and overrides.get(name)) or shipped(name)
    is_prompt = kind_of(name) == "prompt"
    text = whole_prompt(name, text) if is_prompt else text
    if edit.find:
        if text.count(edit.find) != 1:
            raise BadInput(f'"find" must stand exactly once in {name}, and stands {text.count(edit.find)} times')
        text = text.replace(edit.find, edit.replace)
    if (edit.note.strip() and not is_prompt) or (examples and name != TAKES_EXAMPLES):
        raise BadInput(f'only a prompt takes a "note", and only {TAKES_EXAMPLES} takes "examples"')
    if is_prompt:
        text = _with_additions(text, one_line(edit.note), examples)
    if edit.settings and kind_of(name) == "settings" and not problems_of(name, text):
        text = json.dumps(json.loads(text) | edit.settings, indent=2) + "\n"
    if problems := problems_of(name, text):
        raise BadInput(f"{name} could not be used after that edit: {problems[0]}")
    return {key: value for key, value in {**overrides, name: text}.items() if value != shipped(key)}


def _with_additions(prompt: str, note: str, examples: Sequence[Sequence[str]]) -> str:
    """They go just before the job, so that a server which has read the rest need not read it again."""
    *parts, job = parts_of(prompt)
    for asked, reply in examples:
        if asked not in prompt:
            parts += [Part("user", f"{asked}\n"), Part("assistant", f"{reply}\n")]
    if note and note not in job.body:
        job = job._replace(body=f"{note}\n{job.body}")
    return joined([*parts, job])

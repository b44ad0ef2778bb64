"""Asking a model for one small edit, against the commonest cause of a variant's failures."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from growshell.data_manager.state.frozen import frozen_names
from growshell.data_manager.state.variants import Trial, Variant, all_variants
from growshell.errors import BadInput
from growshell.evolution.harness.drawing import difference, standing
from growshell.evolution.harness.edits import TAKES_EXAMPLES, Edit, edited
from growshell.evolution.harness.exploration import Manner
from growshell.generator.json_reply import ADVICE, Misunderstood, json_reply
from growshell.generator.profiles.profile import profile_of
from growshell.generator.spec import one_line
from growshell.models.interface import Message, Prompt
from growshell.prompts import parts_of
from growshell.resources.active import Resources
from growshell.resources.catalog import PREFIX, SETTINGS, SHORTLIST, kind_of, shipped
from growshell.resources.checks import whole_prompt
from growshell.settings import FIELDS
from growshell.shell import Shell

OWN_PROMPT = "improve"
MOST_SHOWN = 6
_FIRST_EDITS = 2
"""These go to what the library has overridden: a small model sees a cause, but not which resource holds it."""
_MOST_LOOKS = 3
_MOST_TRACES = 12


def commonest_failures(failures: Mapping[str, Trial]) -> list[str]:
    ((cause, _),) = Counter(trial.cause for trial in failures.values()).most_common(1)
    return [case for case, trial in failures.items() if trial.cause == cause][:MOST_SHOWN]


class Proposer:
    def __init__(self, shell: Shell, traces_of: Callable[[str], Sequence[Trial]]) -> None:
        """`traces_of` gives a variant's trials on the cases to learn from, which are all that a proposer may see."""
        self._shell, self._traces_of = shell, traces_of
        self._profile = profile_of(shell)
        self._asked = 0
        self.problem = ""
        """Why it last had no edit to give."""

    def child_of(
        self, parent: Variant, failures: Mapping[str, Trial], manner: Manner, in_tree: Collection[str]
    ) -> Variant | None:
        """`in_tree` are the variants that this search has already."""
        shown = [failures[case] for case in commonest_failures(failures)]
        frozen = [name.removeprefix(PREFIX) for name in frozen_names(self._shell.home) if name.startswith(PREFIX)]
        suspects = [
            name for name in dict.fromkeys(name for trial in shown for name in trial.used) if name not in frozen
        ]
        if not self._profile.detailed:
            suspects = [name for name in suspects if _suits_a_small_model(name) or name in parent.overrides]
            if not parent.parent and self._asked < _FIRST_EDITS:
                suspects = [name for name in suspects if name in parent.overrides] or suspects
        if not suspects:
            self.problem = "the resources behind the failures are frozen, as `growshell freeze` shows"
            return None
        archive = all_variants(self._shell.home)
        evolves = manner is Manner.EVOLVES and OWN_PROMPT not in frozen

        def read(reply: dict[str, Any]) -> Variant | str:
            edit = Edit.model_validate(reply)
            if edit.look:
                return self._look_at(archive, edit.look)
            roles_took_part = "role" in map(kind_of, suspects)
            is_new_role = roles_took_part and kind_of(edit.resource) == "role" and edit.resource not in frozen
            if edit.resource not in suspects and not is_new_role:
                raise BadInput(f'"resource" must be one of {", ".join(suspects)}')
            child = _child(parent, edit, shown, evolves)
            failed = [variant for variant in archive.values() if variant.has_failed]
            if child.id in in_tree or any(each.id == child.id or each.idea == child.idea for each in failed):
                raise BadInput("that edit has been tried. Make another")
            return child

        resources = Resources(parent.overrides, self._shell.notice)
        groups = Counter(trial.cause for trial in failures.values()).most_common()
        messages = resources.render(
            OWN_PROMPT,
            detailed=self._profile.detailed,
            evolves=evolves,
            sources={name: self._excerpt(resources, name) for name in suspects},
            changed=list(parent.overrides),
            earlier=self._earlier(archive, parent, manner),
            groups="; ".join(f"{count} where {cause}" for cause, count in groups),
            traces=[trial.trace for trial in shown],
        )
        self._asked += 1
        schema = self._schema(parent, suspects, shown, evolves)
        tokens = 4000 if self._profile.detailed else 300
        return self._reply(Prompt(OWN_PROMPT, messages, tokens, 0.7, seed=self._asked, schema=schema), read)

    def _reply(self, prompt: Prompt, read: Callable[[dict[str, Any]], Variant | str]) -> Variant | None:
        for _ in range(_MOST_LOOKS + 1):
            try:
                found = json_reply(self._shell, prompt, read)
            except Misunderstood as error:
                reason = str(error).removesuffix(ADVICE).partition(": ")[2].rstrip(".")
                self.problem = f"the proposer gave no usable edit ({reason}). A stronger --proposer may"
                return None
            if isinstance(found, Variant):
                return found
            prompt = replace(prompt, messages=(*prompt.messages, Message("user", found)))
        return None

    def _look_at(self, archive: Mapping[str, Variant], id: str) -> str:
        if id not in archive:
            raise BadInput(f"there is no variant {id:.40}")
        trials = sorted(self._traces_of(id), key=lambda trial: trial.mark == "right")[:_MOST_TRACES]
        lines = [f"{trial.mark}: {trial.trace}" for trial in trials]
        changes = difference({}, archive[id].overrides)[: self._profile.characters] or "It is as shipped."
        return "\n".join([f"You looked at {_in_words(archive[id])}", changes, *lines])

    def _excerpt(self, resources: Resources, name: str) -> str:
        """A small model is shown the instructions of a prompt that was changed, and no others."""
        text = resources.text(name)
        if name in SETTINGS:
            return text + "\n".join(f"{key}: {FIELDS[key].metadata['meaning']}" for key in SETTINGS[name])
        if self._profile.detailed:
            return text
        is_prompt = kind_of(name) == "prompt"
        own, usual = (
            parts_of(whole_prompt(name, each))[0].body if is_prompt else each for each in (text, shipped(name))
        )
        return "(the usual instructions)" if own == usual else own[: self._profile.characters]

    def _earlier(self, archive: Mapping[str, Variant], parent: Variant, manner: Manner) -> list[str]:
        most = 40 if self._profile.detailed else 3
        if manner is Manner.SEES_ALL:
            lines = [f"Variant {_in_words(variant)}" for variant in archive.values()][-most:]
        else:
            lines = [f"This did not help: {_in_words(each)}" for each in archive.values() if each.has_failed][-most:]
        return [*lines, f"You edit {_in_words(parent)}"] if self._profile.detailed else lines

    def _schema(
        self, parent: Variant, suspects: Sequence[str], shown: Sequence[Trial], evolves: bool
    ) -> dict[str, Any]:
        """A small model fills in whatever it is offered, so it is offered only what can apply."""
        schema = Edit.model_json_schema()
        if self._profile.detailed:
            return schema
        offered = {
            "cause": True,
            "resource": True,
            "restore": any(name in parent.overrides for name in suspects) and not parent.parent,
            "examples": TAKES_EXAMPLES in suspects and any(trial.example for trial in shown),
            "note": "prompt" in map(kind_of, suspects),
            "settings": SHORTLIST in suspects,
            "lesson": evolves,
        }
        properties = {key: schema["properties"][key] for key, applies in offered.items() if applies}
        properties["resource"] = {"enum": list(suspects)}
        if "settings" in properties:
            values = {key: {"type": "integer"} for key in SETTINGS[SHORTLIST]}
            properties["settings"] = {"properties": values, "required": list(values), "additionalProperties": False}
        if "examples" in properties:
            numbers = {"enum": list(range(1, len(shown) + 1))}
            properties["examples"] = {"type": "array", "items": numbers, "maxItems": len(shown)}
        return schema | {"properties": properties, "required": list(properties)}


def _suits_a_small_model(resource: str) -> bool:
    return kind_of(resource) == "prompt" or resource == SHORTLIST


def _child(parent: Variant, edit: Edit, shown: Sequence[Trial], evolves: bool) -> Variant:
    if edit.restore and edit.resource in parent.overrides:  # that is edit enough
        edit = Edit(cause=edit.cause, resource=edit.resource, restore=True, lesson=edit.lesson)
    else:
        edit = edit.model_copy(update={"restore": False})
    examples = [trial.example for number, trial in enumerate(shown, 1) if number in edit.examples and trial.example]
    overrides = edited(parent.overrides, edit, examples)
    if overrides == parent.overrides:
        raise BadInput("that edit changes nothing")
    if evolves and edit.lesson.strip():
        overrides = edited(overrides, Edit(resource=OWN_PROMPT, note=edit.lesson), ())
    change = edit.model_dump_json(exclude={"cause", "examples", "lesson"}).casefold()
    # What a restoring undoes differs from parent to parent.
    undone = parent.overrides.get(edit.resource) if edit.restore else None
    idea = hashlib.sha256(ascii((change, examples, undone)).encode()).hexdigest()[:16]
    return Variant(overrides, parent.id, one_line(edit.cause), edit.in_words, idea)


def _in_words(variant: Variant) -> str:
    origin = f"from {variant.parent}; {variant.edit}" if variant.parent else "the starting point"
    return f"{variant.id} ({origin}): {standing(variant)}."

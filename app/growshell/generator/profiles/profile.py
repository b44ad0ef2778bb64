"""A model's profile: how far its picks are trusted, how much it is shown, and how many turns it gets."""

import json
from pathlib import Path
from typing import NamedTuple

from growshell.data_manager.state.database import Records
from growshell.models.choice import describe_model
from growshell.shell import Shell


class Profile(NamedTuple):
    trusted: bool
    """Whether its pick of a function runs unchecked."""
    detailed: bool
    """Whether it is told all that the actions can do. A small model does better with less."""
    capabilities: int
    """How many are shortlisted."""
    turns_shown: int
    facts_shown: int
    characters: int
    """Of one look."""
    turns: int
    """How many times it may decide, for one request."""
    sure_above: float | None = None
    """The probability of its yes, asked whether a call is right, above which the call runs without proof."""


STRONG = Profile(
    trusted=True, detailed=True, capabilities=8, turns_shown=8, facts_shown=200, characters=12_000, turns=10
)
SMALL = Profile(trusted=False, detailed=False, capabilities=5, turns_shown=2, facts_shown=12, characters=1_500, turns=4)
NAMED = {"strong": STRONG, "small": SMALL}


def profile_of(shell: Shell) -> Profile:
    """As the settings say; else as it was measured, by us or by an exam that the model takes the first time."""
    if shell.settings.model_profile:
        return NAMED[shell.settings.model_profile]
    model = describe_model(shell.home, shell.settings)
    shipped = json.loads(Path(__file__).with_name("profiles.json").read_bytes())
    if not model.endpoint and model.name in shipped:
        return SMALL._replace(**shipped[model.name])
    records, key = Records(shell.home, "model profile"), f"{model.endpoint} {model.name}"
    if stored := records.get(key):
        return Profile(**stored)
    from growshell.generator.profiles.exam import take_exam

    marks = take_exam(shell)
    profile = STRONG if marks.writes_well else SMALL
    profile = profile._replace(trusted=marks.writes_well and marks.tells_near_misses, sure_above=marks.sure_above)
    records.put(key, profile._asdict())
    return profile

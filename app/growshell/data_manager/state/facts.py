"""What the user asked growshell to remember about them, and how that has changed."""

import time
from typing import NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.data_manager.versions import before_the_last_of
from growshell.errors import BadInput
from growshell.home import Home

MOST_FACTS = 200
LONGEST_FACT = 300
MOST_VERSIONS = 100


class FactsVersion(NamedTuple):
    number: int
    time: float
    change: str
    facts: list[str]


def facts(home: Home) -> list[str]:
    record = Records(home, "facts").get("all")
    return record["facts"] if record else []


def remember_fact(home: Home, fact: str) -> None:
    with transaction(home):
        others = [known for known in facts(home) if known != fact]
        if len(fact) > LONGEST_FACT or len(others) >= MOST_FACTS:
            raise BadInput(
                f"growshell keeps {MOST_FACTS} facts of up to {LONGEST_FACT} characters. "
                "Shorten this one, or make room: growshell facts forget NUMBER"
            )
        _save(home, [*others, fact], f"Remember: {fact}")


def forget_fact(home: Home, number: int) -> str:
    """Forget the fact at a place in the list, counted from one, and return it."""
    with transaction(home):
        known = facts(home)
        if not 1 <= number <= len(known):
            raise BadInput(f"There is no fact number {number}. `growshell facts` lists them.")
        fact = known.pop(number - 1)
        _save(home, known, f"Forget: {fact}")
        return fact


def facts_history(home: Home) -> list[FactsVersion]:
    """Oldest first. The last is what is remembered now."""
    versions = [FactsVersion(**record) for record in _history(home).all().values()]
    return versions or [FactsVersion(0, 0, "As it was at first", facts(home))]


def roll_back_facts(home: Home, number: int | None) -> FactsVersion:
    """Without a number, to the version before the last change."""
    with transaction(home):
        versions = facts_history(home)
        if number is None and (place := before_the_last_of([each.facts for each in versions])) is not None:
            number = versions[place].number
        wanted = next((each for each in versions if each.number == number), None)
        if wanted is None:
            raise BadInput("There is no such earlier version of the facts. `growshell facts log` lists them.")
        _save(home, wanted.facts, f"Roll back to version {wanted.number}")
        return wanted


def erase_facts_history(home: Home) -> None:
    with transaction(home):
        for key in _history(home).all():
            _history(home).delete(key)


def _save(home: Home, known: list[str], change: str) -> None:
    *older, last = facts_history(home)
    for version in last, FactsVersion(last.number + 1, time.time(), change, known):
        _history(home).put(str(version.number), version._asdict())
    for version in older[: -(MOST_VERSIONS - 2)]:
        _history(home).delete(str(version.number))
    Records(home, "facts").put("all", {"facts": known})


def _history(home: Home) -> Records:
    return Records(home, "facts history")

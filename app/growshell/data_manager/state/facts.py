"""What the user asked growshell to remember about them."""

from growshell.errors import BadInput
from growshell.home import Home
from growshell.storage import locked, read_record, write_record

MOST_FACTS = 200
LONGEST_FACT = 300


def facts(home: Home) -> list[str]:
    return list((read_record(home.state / "facts.json") or {"facts": []})["facts"])


def remember_fact(home: Home, fact: str) -> None:
    with locked(home.state / "facts.lock"):
        others = [known for known in facts(home) if known != fact]
        if len(fact) > LONGEST_FACT or len(others) >= MOST_FACTS:
            raise BadInput(
                f"growshell keeps {MOST_FACTS} facts of up to {LONGEST_FACT} characters. "
                "Shorten this one, or make room: growshell facts forget NUMBER"
            )
        write_record(home.state / "facts.json", {"facts": [*others, fact]})


def forget_fact(home: Home, number: int) -> str:
    """Forget the fact at a place in the list, counted from one, and return it."""
    with locked(home.state / "facts.lock"):
        known = facts(home)
        if not 1 <= number <= len(known):
            raise BadInput(f"There is no fact number {number}. `growshell facts` lists them.")
        fact = known.pop(number - 1)
        write_record(home.state / "facts.json", {"facts": known})
        return fact

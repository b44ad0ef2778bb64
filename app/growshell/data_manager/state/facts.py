"""What the user asked growshell to remember about them."""

from growshell.data_manager.state.database import Records, transaction
from growshell.errors import BadInput
from growshell.home import Home

MOST_FACTS = 200
LONGEST_FACT = 300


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
        Records(home, "facts").put("all", {"facts": [*others, fact]})


def forget_fact(home: Home, number: int) -> str:
    """Forget the fact at a place in the list, counted from one, and return it."""
    with transaction(home):
        known = facts(home)
        if not 1 <= number <= len(known):
            raise BadInput(f"There is no fact number {number}. `growshell facts` lists them.")
        fact = known.pop(number - 1)
        Records(home, "facts").put("all", {"facts": known})
        return fact

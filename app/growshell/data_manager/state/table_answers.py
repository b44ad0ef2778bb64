"""What the user has answered about the tables of each layout."""

from collections.abc import Container
from typing import NamedTuple

from growshell.data_manager.state.database import Records
from growshell.errors import BadInput
from growshell.home import Home

_KIND = "table answer"
ID_LENGTH = 6


class TableAnswer(NamedTuple):
    key: str
    table: str
    """The table that it was first given for."""
    about: str
    answer: str


def remember_answer(home: Home, answer: TableAnswer) -> None:
    Records(home, _KIND).put(answer.key, answer._asdict())


def remembered_answer(home: Home, key: str, possible: Container[str]) -> str | None:
    record = Records(home, _KIND).get(key)
    answer = TableAnswer(**record).answer if record else None
    return answer if answer in possible else None


def all_answers(home: Home) -> list[TableAnswer]:
    return [TableAnswer(**record) for record in Records(home, _KIND).all().values()]


def forget_answers(home: Home, short_id: str) -> list[TableAnswer]:
    found = [answer for answer in all_answers(home) if answer.key[:ID_LENGTH] == short_id]
    if not found:
        raise BadInput(f"No answer has the id {short_id!r}. `growshell tables` lists them.")
    for answer in found:
        Records(home, _KIND).delete(answer.key)
    return found

"""What a look gives."""

from typing import NamedTuple


class Description(NamedTuple):
    shape: str
    """One line of names, types and counts. It holds no content, so any model may be told it."""
    content: str = ""
    """Values, text and the names of files. An endpoint is sent them only with the user's leave."""

    def __str__(self) -> str:
        return f"{self.shape}\n{self.content}".strip()


def within(lines: list[str], characters: int) -> list[str]:
    """The first lines, as many as fit."""
    kept = []
    for line in lines:
        characters -= len(line) + 1
        if characters < 0:
            break
        kept.append(line)
    return kept


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"

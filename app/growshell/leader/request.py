"""A request, with what surrounds it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from growshell.data_manager.state.conversations import Turn


class Request(NamedTuple):
    text: str
    piped: bytes = b""
    turns: tuple[Turn, ...] = ()
    """The last few of its conversation, oldest first."""
    facts: tuple[str, ...] = ()
    results: Mapping[str, Any] = {}
    """Earlier results, by the names under which a model passes them on."""
    excluded: str = ""
    """The function, as CAPABILITY.FUNCTION, that the user has said is the wrong one for it."""
    client_words: str | None = None
    """Set if a program wrote the request. Only these words are the user's, and it can only call and build."""

    @property
    def words(self) -> str:
        """All that the user wrote themselves, and so may have named a path or URL in."""
        if self.client_words is not None:
            return self.client_words
        return "\n".join([self.text, *(turn.request for turn in self.turns), *self.facts])

    @property
    def last_call(self) -> Turn | None:
        return next((turn for turn in reversed(self.turns) if turn.function), None)

    def to_record(self) -> dict[str, Any]:
        import base64

        turns = [turn._asdict() for turn in self.turns]
        return self._asdict() | {"piped": base64.b64encode(self.piped).decode(), "turns": turns}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Request":
        import base64

        request = cls(**{name: record[name] for name in cls._fields if name in record})
        turns = tuple(Turn(**turn) for turn in record["turns"])
        return request._replace(piped=base64.b64decode(record["piped"]), turns=turns, facts=tuple(request.facts))


def result_names(turns: tuple[Turn, ...]) -> dict[str, Turn]:
    """The turns that left a result, as `last`, `last2` and so on."""
    with_result = [turn for turn in reversed(turns) if turn.result is not None]
    return {f"last{number}" if number > 1 else "last": turn for number, turn in enumerate(with_result, 1)}

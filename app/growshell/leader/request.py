"""A request, with what surrounds it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from growshell.data_manager.state.conversations import Turn
from growshell.runner.values import from_stored, to_stored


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

    def with_turns(self, turns: Sequence[Turn]) -> "Request":
        """With their results too."""
        named = result_names(tuple(turns))
        results = {name: turn.result for name, turn in named.items() if turn.result is not None}
        return self._replace(turns=tuple(turns), results={**results, **self.results})

    def to_record(self) -> dict[str, Any]:
        import base64

        turns = [turn._replace(result=to_stored(turn.result))._asdict() for turn in self.turns]
        results = {name: self.results[name] for name in self.results.keys() - result_names(self.turns).keys()}
        return self._asdict() | {"piped": base64.b64encode(self.piped).decode(), "turns": turns, "results": results}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Request":
        import base64

        request = cls(**{name: record[name] for name in cls._fields if name in record})
        request = request._replace(piped=base64.b64decode(record["piped"]), facts=tuple(request.facts))
        turns = [Turn(**turn) for turn in record["turns"]]
        return request.with_turns([turn._replace(result=from_stored(turn.result)) for turn in turns])


def result_names(turns: tuple[Turn, ...]) -> dict[str, Turn]:
    """The turns that left a result, as `last`, `last2` and so on. One that is no longer kept still has its name."""
    with_result = [turn for turn in reversed(turns) if turn.result is not None or turn.large_result]
    return {f"last{number}" if number > 1 else "last": turn for number, turn in enumerate(with_result, 1)}

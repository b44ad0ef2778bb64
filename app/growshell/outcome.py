"""How a request or a run ended."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from growshell.errors import ExitCode, GrowshellError, Waiting
from growshell.models.usage import Usage
from growshell.runner.values import plain

Route = Literal["built", "reused", "revised", "computed", "answered", "done", "declined"]
ChartKind = Literal["", "bars", "line"]


class Saved(NamedTuple):
    """What a call did to some rows of its capability's data."""

    verb: Literal["Added", "Changed", "Removed"]
    rows: int
    fields: Mapping[str, Any]
    """The first few, as JSON, if it is a single row."""


class Outcome(NamedTuple):
    route: Route | None = None
    capability: str | None = None
    function: str | None = None
    arguments: Mapping[str, Any] = {}
    """As the user gave them."""
    result: object = None
    confidence: float | None = None
    error: GrowshellError | None = None
    printed: str = ""
    """What the capability printed, which is not its result."""
    notes: tuple[str, ...] = ()
    """What must be read with the result: denials, files changed, that it is unverified or the model's own words."""
    saw_content: bool = False
    """Whether the model was shown the user's content on the way, so that its words may quote some."""
    calls: tuple[str, ...] = ()
    """The functions and commands that were run, unless that was a single function."""
    parts: tuple["Outcome", ...] = ()
    """If the result is a list of several steps' results, those steps."""
    usage: Usage = Usage()
    seconds: float = 0.0
    chart: ChartKind = ""
    """Set if the result is to be drawn as a chart."""
    program: str = ""
    """The source that computed the result, if that is no capability."""
    saved: tuple[Saved, ...] = ()
    opens: str = ""
    """The capability whose screen the app is to open."""
    was_live: bool = False
    """Whether the front was told what the call printed and yielded while it ran."""
    is_stream: bool = False
    """Whether the result is the list of what the call yielded."""

    @property
    def exit_code(self) -> ExitCode:
        return self.error.exit_code if self.error else ExitCode.DONE

    def as_json(self) -> dict[str, Any]:
        error, usage = self.error, self.usage
        unknown = usage.uncounted_calls > 0
        return {
            "route": self.route,
            "capability": self.capability,
            "arguments": plain(dict(self.arguments)),
            "result": plain(self.result),
            "confidence": self.confidence,
            "error": error and {"kind": error.kind, "message": str(error)},
            "pending": vars(error.pending) if isinstance(error, Waiting) else None,
            "usage": {
                "calls": usage.calls,
                "prompt_tokens": None if unknown else usage.prompt_tokens,
                "completion_tokens": None if unknown else usage.completion_tokens,
            },
            "notes": list(self.notes),
        }

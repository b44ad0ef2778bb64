"""The prompts of a build."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from growshell.generator.content import holds_content, shapes
from growshell.generator.privacy import masked
from growshell.generator.spec import Order
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.services.web.hosts import hosts_in
from growshell_validators.assertions import call_in, call_test
from growshell_validators.matrix import Origin, ResultKind

_FENCE = "```python\n"
_AFTER_THE_FUNCTION = ("\n```", "\n# ", "\nprint(", "\nassert ", "\nif __name__", "\ndef test")
_CODE_TOKENS = 1500


@dataclass(frozen=True)
class Briefing:
    """What the prompts of one round may say."""

    order: Order
    clock: datetime
    round: int = 0
    sample: str = ""
    replies: str = ""
    """The shapes of the web replies seen so far."""

    @property
    def takes_urls(self) -> bool:
        return bool(hosts_in(self.order.given))

    def candidates(self, count: int, *, blind: bool) -> Prompt:
        """A blind candidate is written without the request's values, so it can neither leak nor hard-code them."""
        return self._code("blind_candidate" if blind else "candidate", count, blind)

    def repairs(self, count: int, source: str, failures: Sequence[str]) -> Prompt:
        return self._code("repair", count, False, source=source, failures=failures)

    def tests(self, count: int) -> Prompt:
        spec = self.order.spec
        style = "data" if spec.keeps_data else "files" if spec.takes_paths else "pages" if self.takes_urls else "values"
        by_properties = spec.result_kind in (ResultKind.RANDOM, ResultKind.OPEN) or bool(spec.needs.hosts)
        style = "properties" if style == "values" and by_properties else style
        style = (
            "rows"
            if style == "values" and any(parse_type(each.annotation).is_rows for each in spec.signature.inputs[:1])
            else style
        )
        # A later round samples tests only because too few were passed, and a model gets easy cases right.
        messages = render(
            "tests", **self._shared(blind=True), style=style, by_properties=by_properties, simplest=self.round > 0
        )
        call = f"assert {spec.signature.name}("
        opening = _FENCE + {"values": call, "rows": call + '[{"', "pages": "serve("}.get(style, "def test_")
        return Prompt("tests", messages, 1000, 0.7, count, 100 * self.round, opening=opening, stop=("\n```",))

    def _code(self, purpose: str, count: int, blind: bool, **values: object) -> Prompt:
        order = self.order
        messages = render(purpose, **self._shared(blind), **values)
        opening = f"{_FENCE}def {order.spec.signature}:\n"
        seed = 100 * self.round + 50 * blind
        tokens = _CODE_TOKENS + len(order.current) // 3
        return Prompt(
            purpose,
            messages,
            tokens,
            0.8 if self.round else 0.6,
            count,
            seed,
            opening=opening,
            stop=_AFTER_THE_FUNCTION,
        )

    def _shared(self, blind: bool) -> dict[str, object]:
        order, spec = self.order, self.order.spec
        notes = list(order.background)
        # Code that is given no column's name must hold the names itself, so then they are no secret.
        if not blind or not any("str" in parameter.annotation.split("[")[0] for parameter in spec.signature.inputs):
            notes += shapes(order)
        if self.sample:
            notes.append(f"The input starts like this:\n{self.sample}")
        if not blind and order.arguments and not holds_content(order):
            call = call_in(call_test(spec.signature, order.arguments, Origin.REQUEST)) or ""
            notes += [f"That request calls it as {call}"] if len(call) < 400 else []
        if not blind:
            notes += [f"It must pass: {test.source}" for test in order.examples if test.source not in order.request]
        return {
            "spec": spec,
            "request": masked(order.request, order.written) if blind else order.request,
            "notes": notes,
            "current": order.current,
            "replies": self.replies,
            "web": self.takes_urls or bool(spec.needs.hosts),
            "now": self.clock if spec.result_kind is ResultKind.CLOCK else None,
        }

"""Whether programs that were written apart, with no common spec, give one answer."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from growshell_validators.verdict import Verdict

_WEIGHT = 0.6
"""What each witness adds to the log odds, or takes from them. It is set by hand."""
_MOST_COUNTED = 3
_MOST_IF_OPPOSED = 0.3
_CLOSE = 1e-3
"""Programs spell out constants, such as the pounds in a kilogram, to different lengths."""
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


class Vote(NamedTuple):
    agreed: int = 0
    opposed: int = 0
    """The size of the largest group that agrees on another answer."""

    @property
    def is_for(self) -> bool:
        return self.agreed > self.opposed

    @property
    def is_clear(self) -> bool:
        """Two with none against, or three with one."""
        return self.opposed <= 1 and self.agreed - self.opposed >= 2

    @property
    def is_against(self) -> bool:
        """One program alone is as likely to be the wrong one."""
        return self.opposed >= 2 and self.opposed > self.agreed


def vote_on(answer: object, witnesses: Sequence[object]) -> Vote:
    agreeing = [each for each in witnesses if same_answer(answer, each)]
    others = [each for each in witnesses if not same_answer(answer, each) and _can_oppose(answer, each)]
    groups = [sum(same_answer(one, other) for other in others) for one in others]
    return Vote(len(agreeing), max(groups, default=0))


def with_vote(verdict: Verdict, vote: Vote) -> Verdict:
    """The verdict, with a confidence that also covers whether the answer is what was asked for."""
    if vote.is_against:
        return replace(verdict, confidence=min(verdict.confidence, _MOST_IF_OPPOSED))
    margin = min(vote.agreed - vote.opposed, _MOST_COUNTED)
    # Witnesses see one input. They cannot vouch for code that ignores its input, or that no test has tried.
    if not 0 < verdict.confidence < 1 or (margin > 0 and verdict.untested):
        return verdict
    odds = verdict.confidence / (1 - verdict.confidence) * math.exp(_WEIGHT * margin)
    return replace(verdict, confidence=odds / (1 + odds))


def confidence_in(vote: Vote) -> float:
    """The chance that an answer is right, on the word of the programs that give it and nothing else."""
    return 1 / (1 + math.exp(-_WEIGHT * min(vote.agreed - vote.opposed, _MOST_COUNTED)))


def same_answer(a: object, b: object, close: float = _CLOSE) -> bool:
    """Equality that forgives rounding, and a number or a date that was written as text."""
    a, b = _simplified(a), _simplified(b)
    if isinstance(a, bool) or isinstance(b, bool):
        return a is b
    if isinstance(a, str) != isinstance(b, str):
        a, b = _as_number(a), _as_number(b)
    if isinstance(a, int | float) and isinstance(b, int | float):
        return _same_number(a, b, close)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same_answer(*pair, close) for pair in zip(a, b, strict=True))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same_answer(a[key], b[key], close) for key in a)
    return a == b


def _can_oppose(answer: object, witness: object) -> bool:
    """A sentence, or a collection that is laid out otherwise, may well say the same."""
    answer, witness = _simplified(answer), _simplified(witness)
    if isinstance(witness, str):
        return isinstance(answer, str) and not (answer and answer in witness.split())
    if isinstance(witness, Mapping):
        return isinstance(answer, Mapping) and answer.keys() == witness.keys()
    if isinstance(witness, list):
        return isinstance(answer, list) and _layout(answer) == _layout(witness)
    return not (isinstance(witness, bool) and isinstance(answer, str))


def _layout(items: list[object]) -> object:
    first = _simplified(items[0]) if items else None
    return set(first) if isinstance(first, Mapping) else isinstance(first, list)


def _simplified(value: object) -> object:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal | Fraction):
        return float(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, tuple):
        return list(value)
    return value.strip() if isinstance(value, str) else value


def _as_number(value: object) -> object:
    """Text with one number in it, such as "20.0 °C", stands for that number."""
    numbers = _NUMBER.findall(value) if isinstance(value, str) and len(value) < 100 else []
    if len(numbers) != 1:
        return value
    digits = numbers[0].replace(",", "")
    return float(digits) if "." in digits else int(digits)


def _same_number(a: float, b: float, close: float) -> bool:
    try:
        if a == b or (a % 1 == 0 and b % 1 == 0):
            return a == b
        return math.isclose(a, b, rel_tol=close, abs_tol=1e-12) or _rounds_to(a, b) or _rounds_to(b, a)
    except OverflowError:
        return False


def _rounds_to(exact: float, rounded: float) -> bool:
    return isinstance(rounded, float) and any(round(exact, digits) == rounded for digits in (1, 2, 3))

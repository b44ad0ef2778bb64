"""Plain code in place of calls: rules that give the model's replies, and leave to it what they are unsure of."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.search.words import words
from growshell.disclosure import may_disclose
from growshell.errors import Declined
from growshell.evolution.next_version import present_version
from growshell.gate.proposal import Proposal
from growshell.generator.search import Failure, Judge, Search, Standing
from growshell.models.interface import Prompt
from growshell.prompts import FENCE, render
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.trials import Trials
from growshell.shell import Shell
from growshell_validators.matrix import Origin, Test
from growshell_validators.mending import code_in, tidy_candidate
from growshell_validators.rules import RULE, Template, template_of, with_rules
from growshell_validators.static import check_module

FEWEST_REPLIES = 100
LEAST_AGREEMENT = 0.95
LEAST_SAVED = 0.2
_AIM = 0.98
"""The agreement that a candidate needs before it meets the held-out replies, which are harder."""
_ENOUGH_SAVED = 0.7
_LONGEST_EXAMPLE = 300
_TELLING_WORDS = 25
_MISTAKES_SHOWN = 12
_EVERY_TEXT = f"""
def answers(texts: list[str]) -> list:
    return [{RULE.name}(text) for text in texts]
"""

Replies = Mapping[str, str]
"""By the part of the text that varies."""


class Score(NamedTuple):
    total: int
    answered: int
    mistakes: Sequence[str]

    @property
    def saved(self) -> float:
        return self.answered / self.total

    @property
    def agreement(self) -> float:
        return 1 - len(self.mistakes) / self.answered if self.answered else 0


def rules_for(shell: Shell, entry: Entry, replies: Mapping[str, str], characters: int) -> Proposal:
    """Raises Declined unless the rules agree with replies that their writer never saw."""
    template = template_of(list(replies))
    varying = {item: reply for text, reply in replies.items() if (item := template.item_in(text)) is not None}
    if len(varying) < FEWEST_REPLIES:
        raise Declined(f"Fewer than {FEWEST_REPLIES} of its calls have one form.")
    to_learn, to_choose, held_out = _split(varying)
    look = _look(template, to_learn, characters)
    if not may_disclose(shell, f"the replies that {entry.name} has had", look):
        raise Declined("The model was not allowed to see the replies.")
    with Trials(shell.home, shell.settings, Program("rules", ""), shell.front.cancel) as run:
        judge = _Agreement(run, to_learn, to_choose)
        Search(shell, _Proposer(look), [_static_problems], judge).run()
        if judge.best is None:
            raise Declined(f"No code agreed with {_AIM:.0%} of the replies that it gave.")
        score = judge.score(judge.best, held_out)
    figures = (
        f"On {score.total} held-out replies, plain code saves {score.saved:.0%} of the calls, "
        f"and agrees with the model on {score.agreement:.0%} of those."
    )
    if score.agreement < LEAST_AGREEMENT or score.saved < LEAST_SAVED:
        raise Declined(f"{figures} That is too little.")
    version = present_version(shell, entry)
    source = with_rules(version.source, judge.best, template)
    version = replace(version, source=source, evidence=version.evidence._replace(source="revised"))
    return Proposal((version,), f"Answer some calls of {entry.name} by rules", source="reflect", expectation=figures)


def _split(replies: Replies) -> tuple[Replies, Replies, Replies]:
    """To learn from, to choose by, and held out. A text keeps its part as more are added."""
    parts: tuple[dict[str, str], ...] = ({}, {}, {})
    for text, reply in sorted(replies.items(), key=lambda pair: _digest(pair[0])):
        parts[(0, 0, 0, 1, 2)[_digest(text)[-1] % 5]][text] = reply
    return parts[0], parts[1], parts[2]


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _look(template: Template, replies: Replies, characters: int) -> str:
    """The question, the words that have gone with one reply alone, and as many examples as fit."""
    lines = [f"The question: {template.before[:1000]}{{text}}{template.after[:1000]}"]
    replies_by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for text, reply in replies.items():
        for word in set(words(text)):
            replies_by_word[word][reply] += 1
    telling: dict[str, list[str]] = defaultdict(list)
    for word, counts in sorted(replies_by_word.items(), key=lambda pair: (-pair[1].total(), pair[0])):
        ((reply, count),) = counts.most_common(1)
        if count >= 3 and count >= _AIM * counts.total():
            telling[reply].append(f"{word} ({count})")
    lines += [
        f"Words seen only with {reply!r:.100}: {', '.join(found[:_TELLING_WORDS])}" for reply, found in telling.items()
    ]
    lines += [f"{text[:_LONGEST_EXAMPLE]!r} -> {reply[:_LONGEST_EXAMPLE]!r}" for text, reply in replies.items()]
    return "\n".join(lines)[:characters].rpartition("\n")[0]


def _static_problems(source: str) -> list[str]:
    return check_module(source, expected=[RULE], max_complexity=20, generated=True)


class _Proposer:
    def __init__(self, look: str) -> None:
        self._look = look

    def prompts(self, count: int, round: int, failure: Failure | None) -> Sequence[Prompt]:
        messages = render("rules", look=self._look, signature=RULE, failure=failure)
        opening = f"{FENCE}def {RULE}:\n"
        return [Prompt("rules", messages, 3000, 0.7, count, 100 * round, opening=opening, stop=("\n```", "\nprint("))]

    def source_in(self, reply: str) -> str:
        return tidy_candidate(code_in(reply), {RULE: "The model's reply to this, or None where the rules are unsure."})


class _Agreement(Judge):
    def __init__(self, run: Trials, to_learn: Replies, to_choose: Replies) -> None:
        super().__init__()
        self._run, self._to_learn, self._to_choose = run, to_learn, to_choose
        self._scores: dict[str, tuple[Score, Score]] = {}
        self.best: str | None = None

    def score(self, source: str, replies: Replies) -> Score:
        test = Test('answers(given["texts"])', Origin.REQUEST, given={"texts": list(replies)})
        ((cell,),) = self._run([source + _EVERY_TEXT], [test])
        answers = cell.returned[0] if cell.returned else None
        if not isinstance(answers, list) or len(answers) != len(replies):
            return Score(len(replies), 1, [f"It fails: {cell.error.partition(':')[0]}"])
        given = [(text, answer) for text, answer in zip(replies, answers, strict=True) if answer is not None]
        mistakes = [
            f"For {text[:_LONGEST_EXAMPLE]!r} it gives {answer!r:.100}, and the model gave {replies[text]!r:.100}."
            for text, answer in given
            if answer != replies[text]
        ]
        return Score(len(replies), len(given), mistakes)

    def standing(self, rounds: int) -> Standing:
        for source in set(self.candidates) - self._scores.keys():
            both = self.score(source, {**self._to_learn, **self._to_choose})
            self._scores[source] = both, self.score(source, self._to_choose)
        if not self._scores:
            return Standing(False, False)
        ranked = sorted(self.candidates, key=self._merit, reverse=True)
        both, chosen = self._scores[ranked[0]]
        self.best = ranked[0] if self._merit(ranked[0])[0] else None
        learnt = self.score(ranked[0], self._to_learn)
        told = f"It answers {chosen.saved:.0%} of further texts, and {chosen.agreement:.0%} of those answers are right."
        failure = Failure(ranked[0], [told, *learnt.mistakes[:_MISTAKES_SHOWN]])
        return Standing(self.best is not None, self.best is not None and chosen.saved >= _ENOUGH_SAVED, failure)

    def _merit(self, source: str) -> tuple[bool, float]:
        both, chosen = self._scores[source]
        is_faithful = both.agreement >= _AIM and chosen.agreement >= LEAST_AGREEMENT and chosen.saved >= LEAST_SAVED
        return is_faithful, chosen.saved if is_faithful else both.agreement

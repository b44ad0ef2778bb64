"""The command line's front: progress on standard error, and questions on the controlling terminal."""

import json
import os
import sys
import threading
from dataclasses import replace
from typing import Literal, TextIO

from growshell.cancel import Cancel
from growshell.events import (
    CandidateArrived,
    Draft,
    Event,
    Judged,
    LibraryChanged,
    Notice,
    Planned,
    Printed,
    Progress,
    Running,
    Specified,
    Status,
    Yielded,
)
from growshell.front import YES, Question
from growshell.rendering.text import after_returns, as_text, inert, percent, size
from growshell.runner.values import plain

_BAR = 24
_DRAFT_TAIL = 70
_LONGEST_LINE = 20_000
_QUESTION_LINES = 5
_CLEAR_LINE = "\r\x1b[K"


class Terminal:
    def __init__(self, approve_all: bool) -> None:
        self.cancel = Cancel()
        self.attended = sys.stderr.isatty()
        self._approve_all = approve_all
        self._live = self.attended and os.environ.get("TERM") != "dumb"
        self._lock = threading.RLock()
        self._passing = ""
        self._is_drafting = False
        self.streams_as: Literal["", "text", "jsonl"] = ""
        """How a stream's values are written as they come. If not at all, they are left for the result."""
        self.reader_has_left = False
        self._unended = ""
        self._committed = ""
        self._has_read_a_line = False

    def emit(self, event: Event) -> None:
        match event:
            case Status(text):
                self._show(f"{text}...")
            case Progress():
                self._show(self._bar(event))
            case CandidateArrived(number, _, problem) if self._live:
                self._show(f"Candidate {number + 1}: {problem or 'testing'}...")
            case Draft(text) if self._live and (text or self._is_drafting):
                self._is_drafting = bool(text)
                self._show(text[-_DRAFT_TAIL:])
            case Notice(text):
                self.say(text)
            case Planned(steps):
                self.say("\n".join(["Plan:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]))
            case Specified(name, signature, description, _):
                self.say(f"Needs {signature if len(signature) < 200 else name}  # {description}")
            case Judged(winner, thrown_out, confidence, _):
                leader = "No candidate will do" if winner is None else f"Candidate {winner + 1} leads"
                self.say(f"{leader}: confidence {percent(confidence)}, tests thrown out: {len(thrown_out)}")
            case LibraryChanged(_, summary) if summary != self._committed:  # one commit may change several
                self._committed = summary
                self.say(f"Committed: {summary}")
            case Yielded(values) if self.streams_as:
                self.write_values(values)
            case Running() if self.attended and not self.streams_as:
                self.say("The result is written when it ends. For each value as it comes, use --format jsonl.")
            case Printed(text):
                self._show_printed(text)

    def write_values(self, values: list[object]) -> None:
        self.settle()
        try:
            for value in values:
                print(json.dumps(plain(value)) if self.streams_as == "jsonl" else inert(as_text(value)))
            sys.stdout.flush()
        except BrokenPipeError:
            self.reader_has_left = True
            self.cancel.set()

    def _show_printed(self, text: str) -> None:
        """A line that has not ended, or that returns to its start, is progress."""
        *lines, unended = (self._unended + text).split("\n")
        if lines:
            self.say("\n".join(map(after_returns, lines)))
        self._unended = unended[-_LONGEST_LINE:]
        if unended and self._live:
            self._show(after_returns(unended))

    def take_unended(self) -> str:
        text, self._unended = after_returns(self._unended), ""
        return text

    def say(self, text: str) -> None:
        with self._lock:
            self.settle()
            print(inert(text), file=sys.stderr, flush=True)

    def settle(self) -> None:
        """Take away the line of progress."""
        with self._lock:
            if self._live and self._passing:
                print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
            self._passing = ""

    def ask(self, question: Question) -> str | None:
        with self._lock:
            self.settle()
            if question.asker:
                return self._read_line(replace(question, text=self.take_unended() + question.text))
            if self._approve_all and question.approvable and YES in question.choices:
                self.say("\n".join(filter(None, [question.evidence.rstrip(), f"{question.text} yes"])))
                return YES.key
            return at_terminal(question)

    def _read_line(self, question: Question) -> str | None:
        """From standard input. If that holds nothing, or was the call's data, from the terminal."""
        if sys.stdin and not sys.stdin.isatty():
            self.say(question.text)
            if line := sys.stdin.readline():
                self._has_read_a_line = True
                return line.rstrip("\r\n")
        return None if self._has_read_a_line else at_terminal(question)

    def _show(self, text: str) -> None:
        """A passing line: rewritten in place on a terminal, and in a log written only when it changes."""
        line = " ".join(inert(text).split())
        with self._lock:
            if self._live:
                columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                print(_CLEAR_LINE + line[: columns - 1], end="", file=sys.stderr, flush=True)
            elif line != self._passing:
                print(line, file=sys.stderr, flush=True)
            self._passing = line

    def _bar(self, progress: Progress) -> str:
        share = min(progress.done / progress.total, 1) if progress.total else 0
        share = share if self._live else int(share * 10) / 10
        total = f" of {size(progress.total)}" if progress.in_bytes else ""
        return f"[{'#' * round(share * _BAR):.<{_BAR}}] {share:.0%}{total} {progress.label}"


def at_terminal(question: Question) -> str | None:
    """Ask on the controlling terminal, which is there even when input is piped."""
    try:
        with open("/dev/tty") as keys, open("/dev/tty", "w") as screen:
            return _put(question, keys, screen)
    except (OSError, EOFError):
        return None


def _show_evidence(question: Question, screen: TextIO) -> None:
    """What matters most comes first, so a beginning that has scrolled out of sight is shown again."""
    from rich.console import Console

    from growshell.rendering.values import render_code

    console, text = Console(file=screen), render_code(question.evidence, question.syntax)
    console.print(text, soft_wrap=True)
    lines = text.split(allow_blank=True)
    if len(lines) >= console.height:
        console.print(f"\nScroll up for all {len(lines):,} lines. They begin:", style="bold", highlight=False)
        for line in lines[: max(console.height - _QUESTION_LINES, 1)]:
            console.print(line, no_wrap=True, overflow="ellipsis")
        console.print("...", highlight=False)


def _put(question: Question, keys: TextIO, screen: TextIO) -> str | None:
    if question.evidence:
        _show_evidence(question, screen)
    if question.secret:
        from getpass import getpass

        return getpass(f"{inert(question.text)} ", screen)
    listed = question.listed_choices
    while True:
        print(
            inert(f"{question.text} {listed}".strip()),
            end=f" (Enter: {question.choices[0].key}) " if listed else " ",
            file=screen,
            flush=True,
        )
        if not (line := keys.readline()):
            print(file=screen)
            return None
        typed = line.strip()
        if not question.choices:
            return typed
        for choice in question.choices:
            if typed.lower() in (choice.key, choice.label, ""):
                return choice.key

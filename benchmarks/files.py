"""Questions about tables and jobs on files, as people wrote them, on the real model."""

import base64
import gzip
import json
import math
import os
import re
import stat
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from benchmarks.real_model import shell_on_real_model
from growshell.data_manager.state.conversations import COMMAND_LINE
from growshell.front import YES, Question, Unattended
from growshell.home import open_home
from growshell.leader.requests import ask
from growshell.outcome import Outcome
from growshell.runner.values import plain

Case = dict[str, Any]
Tree = dict[str, tuple[int, bytes | None]]
"""The mode and the content of each path. A folder has no content."""

TUNING_QUESTIONS = 150
"""The rows after these were not looked at while the product was written."""


class Approving(Unattended):
    """Answers as `--yes` does, so a question about how to read a table counts as a decline."""

    def ask(self, question: Question) -> str | None:
        return YES.key if question.approvable and YES in question.choices else None


def asked(text: str, one_sample: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        shell, _ = shell_on_real_model(open_home(folder))
        shell.front, shell.conversation = Approving(), COMMAND_LINE
        if one_sample:
            shell.settings = replace(shell.settings, candidates=1, rounds=1, confidence_threshold=0.0)
        return ask(shell, text)


def items_of(result: object) -> list[object]:
    if isinstance(result, dict):
        return items_of(list(result.values()))
    if isinstance(result, list):
        return [item for each in result for item in items_of(each)]
    return ["yes" if result else "no"] if isinstance(result, bool) else [result]


def folded(value: object) -> str:
    """Without case, accents, quotes or a trailing bracket."""
    text = unicodedata.normalize("NFKD", str(value))
    text = "".join(sign for sign in text if not unicodedata.combining(sign))
    return " ".join(re.sub(r"(?<=.)\s*\([^)]*\)$", "", text).strip('" ').casefold().split())


def same_item(given: object, wanted: str) -> bool:
    try:
        return math.isclose(float(str(given).replace(",", "")), float(wanted), rel_tol=1e-5)
    except ValueError:
        return folded(given) == folded(wanted)


def same_items(given: list[object], wanted: list[tuple[str, ...]]) -> bool:
    """As sets. Each wanted item has one or more spellings."""
    matches = [[any(same_item(item, spelling) for spelling in each) for each in wanted] for item in given]
    return bool(given) == bool(wanted) and all(map(any, matches)) and all(map(any, zip(*matches, strict=True)))


def try_question(case: Case, one_sample: bool) -> tuple[Outcome, bool]:
    Path("table.csv").write_text(case["csv"], encoding="utf-8")
    outcome = asked(f"In table.csv, {case['question']}", one_sample)
    wanted = list(zip(case["answers"], case.get("canon") or case["answers"], strict=True))
    return outcome, same_items(items_of(plain(outcome.result)), list(wanted))


def try_job(case: Case, one_sample: bool) -> tuple[Outcome, bool]:
    lay_out(case["files"])
    expected = tree()
    outcome = asked(case["request"], one_sample)
    if case["kind"] == "answer":
        lines = [line for item in items_of(plain(outcome.result)) for line in str(item).strip().splitlines()]
        return outcome, tree() == expected and same_lines(lines, case["lines"])
    for path in case["removed"]:
        del expected[path]
    for path, entry in case["written"].items():
        expected[path] = int(entry["mode"], 8), None if entry["type"] == "dir" else content_of(entry)
    return outcome, tree() == expected


def same_lines(given: list[str], wanted: list[str]) -> bool:
    """A file may be named by its whole path or by its end, since the requests seldom say which."""
    spellings = [
        (line, os.path.abspath(line), line.partition("/")[2] or line, os.path.basename(line)) for line in wanted
    ]
    return len(set(given)) <= len(wanted) and same_items(list(given), list(spellings))


def content_of(entry: Case) -> bytes:
    return base64.b64decode(entry["b64"]) if "b64" in entry else str(entry["text"]).encode()


def lay_out(files: dict[str, Case]) -> None:
    for name, entry in sorted(files.items()):
        path = Path(name)
        if entry["type"] == "dir":
            path.mkdir()
        else:
            path.write_bytes(content_of(entry))
    for name, entry in files.items():
        os.chmod(name, int(entry["mode"], 8))
        if "mtime" in entry:
            os.utime(name, (entry["mtime"], entry["mtime"]))


def tree() -> Tree:
    paths = Path().rglob("*")
    return {
        str(path): (stat.S_IMODE(path.stat().st_mode), path.read_bytes() if path.is_file() else None) for path in paths
    }


def grade(attempt: Callable[[Case, bool], tuple[Outcome, bool]], case: Case, one_sample: bool) -> str:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        outcome, is_right = attempt(case, one_sample)
    mark = "declined" if outcome.error else "right" if is_right else "wrong"
    said = str(outcome.error or repr(outcome.result))[:200]
    how = f"{outcome.route} {outcome.confidence}; {outcome.usage.calls} calls, {outcome.seconds:.0f} s"
    text = "one sample" if one_sample else case.get("question") or case["request"]
    click.echo(f"{case['id']:8} {mark:8} {text} -> {said} [{how}]")
    return mark


@click.command()
@click.argument("which", type=click.Choice(["questions", "jobs"]))
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--tuning", is_flag=True, help="Take the rows that may be tuned on.")
@click.option("--rows", default=60, help="How many rows to take.")
@click.option("--skip", default=0, help="How many rows to pass over first.")
@click.option("--baseline/--no-baseline", default=True, help="Also take one sample for each row.")
def main(which: str, data: Path, tuning: bool, rows: int, skip: int, baseline: bool) -> None:
    with gzip.open(data / ("table_questions.jsonl.gz" if which == "questions" else "file_jobs.jsonl.gz")) as file:
        cases = [json.loads(line) for line in file]
    if which == "questions":
        attempt, cases = try_question, cases[:TUNING_QUESTIONS] if tuning else cases[TUNING_QUESTIONS:]
    else:
        attempt, cases = try_job, [case for case in cases if (case["split"] == "dev") == tuning]
    marks: Counter[str] = Counter()
    sampled: Counter[str] = Counter()
    for case in cases[skip : skip + rows]:
        marks[grade(attempt, case, one_sample=False)] += 1
        if baseline:
            sampled[grade(attempt, case, one_sample=True)] += 1
    click.echo(f"growshell: {dict(marks)}\none sample: {dict(sampled)}")


if __name__ == "__main__":
    main()

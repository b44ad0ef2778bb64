"""What a finished test amounts to: its transcript and the files it left, as a Cell."""

import os
from contextlib import suppress
from pathlib import Path
from typing import cast

from growshell.runner.looking.parser import Parser
from growshell.runner.looking.written import contents_of
from growshell.runner.sandbox.exchange import Transcript
from growshell.runner.sandbox.jobs import MODEL_METHOD, HttpFailure, HttpReply, HttpRequest, Web
from growshell_validators.matrix import Cell

TEST_FOLDER = "/tmp_path"
"""Stands for `tmp_path` in whatever a cell holds, so that two cells can be equal."""
MAX_FILES = 10_000


class Witness:
    """A Web that notes the requests that would change something."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self.sent: list[tuple[str, str, str]] = []

    def send(self, request: HttpRequest) -> HttpReply | HttpFailure:
        if request.method not in ("GET", "HEAD", MODEL_METHOD):
            self.sent.append((request.method, request.url, request.body.decode(errors="backslashreplace")))
        return self._web.send(request)


def normalised(text: str, folder: str) -> str:
    return text.replace(f"{folder}/work", TEST_FOLDER).replace(folder, "/scratch")


def cell_of(transcript: Transcript, files: dict[str, str], sent: list[tuple[str, str, str]]) -> Cell:
    returned, failures, data = [], [], {}
    seconds, lines = 0.0, frozenset[int]()
    for message in transcript.messages:
        match message:
            case ["returned", value]:
                returned.append(value)
            case ["failed", str(text)]:
                failures.append(text)
            case ["data", dict(tables)]:
                data = tables
            case ["measured", float(seconds), list(numbers)]:
                lines = frozenset(number for number in numbers if type(number) is int)
    if fault := transcript.fault:
        failures.insert(0, f"{fault.message}\n{fault.trace}".strip())
    error = failures[0] if failures else ""
    if error and transcript.denials:
        error += f"\nThe sandbox refused: {'; '.join(transcript.denials)}"
    effects = {name: left for name, left in (("files", files), ("data", data), ("sent", sent)) if left}
    is_cut_short = fault is not None and fault.kind != "exception"
    return Cell(not failures, tuple(returned), effects, error, fault is not None, is_cut_short, seconds, lines)


def failing_if_it_loses_files(cell: Cell) -> Cell:
    """For a call with no `tmp_path`. What it leaves in its working folder would never reach the user."""
    lost = [name for name in cast(dict[str, str], cell.effects.get("files", {})) if not os.path.isabs(name)]
    if cell.crashed or not lost:
        return cell
    error = (
        f"A file that would be lost: {lost[0]!r} is not among the paths that it was given. "
        "Only those paths and its `db` are kept, and temporary files belong in a tempfile folder."
    )
    return Cell(False, error=error, crashed=True)


def files_left(folder: Path, parser: Parser, with_hidden: bool) -> dict[str, str]:
    """What is in `tmp_path`, by relative path. An empty folder ends in a slash. Links are not followed.

    A program's own hidden folders differ from run to run.
    """
    found: dict[str, str] = {}
    files: dict[str, str] = {}
    waiting = [] if (folder / "work").is_symlink() else [""]
    while waiting and len(found) + len(files) < MAX_FILES:
        prefix = waiting.pop()
        with suppress(OSError):
            entries = sorted(os.scandir(folder / "work" / prefix), key=lambda entry: entry.name)
            if prefix and not entries:
                found[prefix] = ""
            for entry in entries[:MAX_FILES]:
                if entry.is_dir(follow_symlinks=False):
                    if with_hidden or not entry.name.startswith("."):
                        waiting.append(f"{prefix}{entry.name}/")
                elif entry.is_symlink():
                    found[prefix + entry.name] = "a file that was given"
                elif entry.is_file() and os.access(entry, os.R_OK):
                    files[entry.path] = prefix + entry.name
    for file, (text, digest) in contents_of(files, parser).items():
        found[files[file]] = f"SHA-256 {digest}" if digest else normalised(text, str(folder))
    return found

"""Describing whatever is at a path."""

import os
import re
import stat
from collections import Counter
from itertools import islice
from pathlib import Path

from growshell.data_manager.state.table_answers import all_answers
from growshell.runner.arguments.sheets import split_sheet
from growshell.runner.looking.description import Description, Focus, counted, room_after, shortened
from growshell.runner.looking.folder import describe_folder
from growshell.runner.looking.html_text import describe_html
from growshell.runner.looking.json_text import describe_json
from growshell.runner.looking.kinds import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, kind_of_file
from growshell.runner.looking.parser import Parser, Unreadable
from growshell.runner.looking.table import describe_delimited
from growshell.runner.looking.text import describe_text, start_of
from growshell.runner.staging.scope import SYSTEM_FOLDERS
from growshell.runner.tables import file_kind
from growshell.shell import Shell

LONGEST_SHAPE = 2_500
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".geojson")
_NEVER_TEXT = (".xlsx", ".ods", ".docx", ".pdf", ".png", ".jpg", ".jpeg", ".zip", ".gz", ".sqlite")
_SAMPLED = (*WORKBOOK_SUFFIXES, *TABLE_SUFFIXES, ".docx", ".pdf", ".jpg", ".jpeg", ".log")
"""A folder's other files, such as notes and settings, are named and not opened."""
_SAMPLES = {9_000: 6, 4_000: 4, 600: 3, 0: 0}
"""How many files are shown, by the least room."""
_ENTRIES_SAMPLED = 2_000


def describe(shell: Shell, path: Path, words: str, characters: int) -> Description:
    """`words` are those of the request. The content has at most `characters`."""
    answers = {each.key: each.answer for each in all_answers(shell.home)}
    path, sheet = split_sheet(path)
    focus = Focus(words, max(0, characters), answers, sheet)
    if is_closed(shell, path):
        return Description("private to growshell or the system, and never opened")
    with Parser(shell.home, shell.settings, shell.front.cancel) as parser:
        if os.path.isdir(path):
            return _describe_with_samples(parser, path, focus, shell.home.root)
        return describe_file(parser, path, path.name, focus)


def is_closed(shell: Shell, path: Path) -> bool:
    """The home and the system's own folders are never opened, whoever names them."""
    closed = (os.path.realpath(shell.home.root), *SYSTEM_FOLDERS)
    spellings = (Path(os.path.abspath(path)), Path(os.path.realpath(path)))
    return any(spelling.is_relative_to(folder) for spelling in spellings for folder in closed)


def describe_file(parser: Parser, file: Path, name: str, focus: Focus) -> Description:
    """`name` is what the user calls it. The caller answers for its being a file that may be opened."""
    what = file_kind(Path(name)).removeprefix("new ").replace("folder", "file")
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            return Description("a pipe, socket or device, which is not opened")
        if not status.st_size:
            return Description(f"an empty {what}")
        shape, content = _describe_content(parser, file.resolve(), name, focus)
    except FileNotFoundError:
        return Description("not there yet")
    except OSError as error:
        return Description(f"a {what} that cannot be read: {error.strerror}")
    shape = " ".join(f"a {what} of {counted(status.st_size, 'byte')}: {shape}".splitlines())
    return Description(shortened(shape, LONGEST_SHAPE), shortened(content.rstrip(), focus.characters))


def _describe_content(parser: Parser, file: Path, name: str, focus: Focus) -> Description:
    suffix = Path(name).suffix.lower()
    if kind := kind_of_file(file, name):
        try:
            return parser.describe(kind, file, focus)
        except Unreadable as problem:
            return Description(str(problem), problem.detail)
    start = start_of(file)
    if start is None:
        return Description("it is damaged or encrypted, and cannot be read" if suffix in _NEVER_TEXT else "binary data")
    if suffix in (".html", ".htm") or re.match(r"(?i)\s*<(!doctype html|html)", start.text):
        return describe_html(start, focus)
    if suffix in _JSON_SUFFIXES or (not suffix and re.match(r'\s*(\[\s*)?\{\s*"', start.text)):
        return describe_json(start, focus)
    if suffix in (*TABLE_SUFFIXES, ".xls"):  # many a program exports text under the name of a workbook
        return describe_delimited(start, focus)
    shape, content = describe_text(file, start, focus)
    return Description(f"damaged or misnamed, since it holds {shape}" if suffix in _NEVER_TEXT else shape, content)


def _describe_with_samples(parser: Parser, folder: Path, focus: Focus, private: Path) -> Description:
    """A job on a folder of like files depends on what they hold, so a few of them are shown too."""
    most = max(count for least, count in _SAMPLES.items() if focus.characters >= least)
    try:
        samples = _samples(folder, most)
        shape, names = describe_folder(folder, focus.characters // (3 if samples else 1), private)
    except OSError as error:
        return Description(f"a folder that cannot be read: {error.strerror}")
    lines = [names]
    for done, file in enumerate(samples):
        share = room_after(lines, focus.characters) // (len(samples) - done)
        sample = describe_file(parser, file, file.name, focus._replace(characters=share * 2 // 3))
        title = shortened(f"{file.name} is {sample.shape}", room_after([sample.content, ""], share))
        lines.append(f"{title}\n{sample.content}".rstrip())
    return Description(shape, shortened("\n".join(lines), focus.characters))


def _samples(folder: Path, most: int) -> list[Path]:
    """Spread over the files of the kind that most of them have."""
    with os.scandir(folder) as listing:
        entries = list(islice(listing, _ENTRIES_SAMPLED))
    files = sorted(Path(each) for each in entries if each.is_file(follow_symlinks=False) and each.name[0] != ".")
    suffixes = Counter(file.suffix.lower() for file in files)
    alike = [
        file for file in files if file.suffix.lower() in _SAMPLED and suffixes[file.suffix.lower()] * 2 > len(files)
    ]
    count = min(most, len(alike))
    return [alike[number * (len(alike) - 1) // max(1, count - 1)] for number in range(count)]

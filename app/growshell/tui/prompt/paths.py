"""Paths in a request: one that follows an @, and one that a terminal types when a file is dropped on it."""

import os
import re
import shlex
import unicodedata
from urllib.parse import unquote

_SINGLE_QUOTED = r"'[^'\n]*'(?:\\''[^'\n]*')*"
_DOUBLE_QUOTED = r'"[^"\n]*"'
_ESCAPED = r"(?:\\.|[^\s\\])+"
_START = r"""(?<![^\s(])(?=@|['"]?(?:/|~/|file://))"""
_PATH = re.compile(f"{_START}@?(?:{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_ESCAPED})")
_PUNCTUATION = ".,;:?!)"
_LONGEST = 4_000


def with_plain_paths(text: str) -> str:
    """The request, with each such path written plainly. What names no file, such as `@maria`, is left as it is."""
    return _PATH.sub(_plain, text) if len(text) <= _LONGEST else text


def dropped(pasted: str) -> str:
    """A paste, written plainly if it is nothing but the full paths of files."""
    if len(pasted) > _LONGEST:
        return pasted
    for words in (pasted.strip().split("\n"), _words(pasted)):
        paths = [_existing(word) for word in words]
        if paths and all(os.path.isabs(path) for path in paths):
            return " ".join(map(_quoted, paths)) + (" " if pasted[-1].isspace() else "")
    return pasted


def _plain(found: re.Match[str]) -> str:
    word = found[0]
    is_mention = word.startswith("@")
    if not (is_mention or "\\" in word or "file://" in word):
        return word
    name = word.removeprefix("@")
    for written in (name.rstrip(_PUNCTUATION), name.rstrip(".,;:?!"), name):
        for spelling in ("".join(_words(written)), written):
            path = _existing(spelling)
            if path:
                return _quoted(path) + name[len(written) :]
    new_file = "".join(_words(name))
    has_folder = os.path.isdir(os.path.expanduser(os.path.dirname(new_file)))
    return _quoted(new_file) if is_mention and has_folder else word


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return []


def _existing(word: str) -> str:
    """The path, or nothing if there is no such file. An accent has two spellings, and a terminal may send either."""
    if word.startswith(("file:///", "file://localhost/")):
        word = unquote(word.removeprefix("file://").removeprefix("localhost"))
    for path in (word, unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)):
        if os.path.exists(os.path.expanduser(path)):
            return path
    return ""


def _quoted(path: str) -> str:
    if '"' in path or "\\" in path:
        return shlex.quote(path)
    return f'"{path}"' if re.search(r"[\s']", path) else path

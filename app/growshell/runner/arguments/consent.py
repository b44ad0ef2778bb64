"""Whether the user, and not just a model, named the paths and URLs of a call."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.sheets import split_sheet
from growshell_validators.signature import Signature

_HERE = re.compile(r"\bhere\b|\b(this|current|working) (folder|directory|dir)\b|这里|当前(目录|文件夹)", re.IGNORECASE)
_WORD = re.compile(r"""(?<!\w)"([^"]+)"|(?<!\w)'([^']+)'|(\S+)""")
_URL = re.compile(r"https?://", re.IGNORECASE)


def texts_in(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            yield from texts_in(value.values())
        elif isinstance(value, list | tuple):
            yield from texts_in(value)


def written_in(value: str, words: str) -> bool:
    """Whether `value` stands in `words` whole, and not as a piece of a longer path or name."""
    return bool(re.search(rf"(?<![\w./~-]){re.escape(value)}(?![\w/~-]|\.\w)", words, re.ASCII))


def unnamed(signature: Signature, arguments: Mapping[str, object], words: str) -> list[str]:
    """The paths and URLs among `arguments` that `words` neither name nor, as a folder, contain."""
    found = []
    for parameter in signature.inputs:
        wanted, value = parse_type(parameter.annotation), arguments.get(parameter.name)
        if wanted.is_path or wanted.is_rows:
            values = value if isinstance(value, list) and wanted.is_rows else [value]
            paths = texts_in(item for item in values if not (wanted.is_rows and isinstance(item, dict)))
            found += [path for path in paths if path != "-" and not _path_named(path, words)]
        else:
            urls = (text for text in texts_in([value]) if _URL.match(text))
            found += [url for url in urls if not _url_named(url, words)]
    return found


def _url_named(url: str, words: str) -> bool:
    """The user may leave out the scheme or a last slash."""
    bare = _URL.sub("", url, count=1).rstrip("/")
    return bool(re.search(rf"(?:^|://|[^\w./@-]){re.escape(bare)}/?(?![\w/~-]|[.:]\w)", words, re.ASCII))


def is_new_path(place: str) -> bool:
    return not (_URL.match(place) or re.search(r"[*?\[#]", place) or os.path.lexists(_place(place)))


def _path_named(path: str, words: str) -> bool:
    path = str(split_sheet(Path(path))[0]) if "#" in path else path
    if re.search(r"\w", path) and written_in(path, words):
        return True
    pieces = (double or single or bare.rstrip(",;:?!") for double, single, bare in _WORD.findall(words))
    named = [piece for piece in pieces if re.search(r"\w", piece) or piece in ("~", ".", "..", "./")]
    named += [piece.removesuffix(".") for piece in named if re.search(r"\w", piece)]
    return any(
        _place(path).is_relative_to(_place(piece)) for piece in [*named, *(["."] if _HERE.search(words) else [])]
    )


def _place(text: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(text)))


def is_named(place: str, words: str) -> bool:
    """Whether `words` name a path or a URL, or a folder that holds the path."""
    return _url_named(place, words) if _URL.match(place) else _path_named(place, words)

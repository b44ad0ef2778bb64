"""A text file that is edited keeps its line endings, which Python's text mode and csv module would change."""

import ast
import codecs
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from growshell.runner.sandbox.jobs import Program
from growshell_validators.trees import module_tree

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def sets_line_endings(program: Program, arguments: Iterable[object]) -> bool:
    """Whether the code, or what it is given, spells out a line ending. Its endings are then meant."""
    if any(argument in ("\r\n", "\r") for argument in arguments if isinstance(argument, str)):
        return True
    return any(_names_an_ending(source) for source in program.sources.values())


@lru_cache(maxsize=64)
def _names_an_ending(source: str) -> bool:
    try:
        nodes = list(ast.walk(module_tree(source)))
    except (SyntaxError, ValueError):
        return False
    stripped: set[ast.AST] = set()
    for node in nodes:  # a call comes before its arguments
        match node:
            case ast.Call(func=ast.Attribute(attr="strip" | "rstrip" | "endswith"), args=arguments):
                stripped.update(arguments)
            case ast.keyword(arg="newline", value=ast.Constant(value="\n")):
                return True
            case ast.Constant(value=str(text)) if node not in stripped and ("\r" in text or r"\r\n" in text):
                return True
            case ast.Constant(value=bytes(content)) if node not in stripped and b"\r" in content:
                return True
    return False


def restore_line_endings(original: str, edited: str) -> None:
    """Rewrite `edited` so that each line ends as it did. A new line gets the commonest ending."""
    encoding = _encoding(original)
    if encoding != _encoding(edited) or not (_holds_return(original) or _holds_return(edited)):
        return
    try:
        _rewrite(original, edited, encoding)
    except UnicodeError:
        return  # it only starts like UTF-16


def _rewrite(original: str, edited: str, encoding: str) -> None:
    counts = Counter(ending for _, ending in _lines(original, encoding))
    is_aligned = counts.total() == sum(1 for _ in _lines(edited, encoding))
    del counts[""]
    if not counts:
        return
    usual = counts.most_common(1)[0][0]
    unusual = {text: ending for text, ending in _lines(original, encoding) if ending not in (usual, "")}
    old_lines = _lines(original, encoding)
    draft = os.path.join(os.path.dirname(edited), f".{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "x", encoding=encoding, newline="") as file:
            for text, ending in _lines(edited, encoding):
                old_text, old_ending = next(old_lines, ("", ""))
                if ending and old_ending and (is_aligned or text == old_text):
                    ending = old_ending
                elif ending:
                    ending = unusual.get(text, usual)
                file.write(text + ending)
        os.replace(draft, edited)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def _encoding(path: str) -> str:
    """Latin-1 keeps every byte, and line endings are the same bytes in all but UTF-16."""
    with open(path, "rb") as file:
        return _UTF_16.get(file.read(2), "latin-1")


def _holds_return(path: str) -> bool:
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            if b"\r" in chunk:
                return True
    return False


def _lines(path: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Each line's text and its ending."""
    with open(path, encoding=encoding, newline="") as file:
        for line in file:
            text = line.rstrip("\r\n")
            yield text, line[len(text) :]

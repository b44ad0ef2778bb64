"""`ast.parse`, for code that may run in several threads.

Python 3.11 keeps one count of depth for all of them, and raises SystemError in a parse that another has interrupted.
"""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
_RETRIES = 3


def module_tree(source: str, name: str = "<unknown>") -> ast.Module:
    return _retried(lambda: ast.parse(source, name))


def expression_tree(source: str) -> ast.expr:
    return _retried(lambda: ast.parse(source, mode="eval")).body


def _retried(parse: Callable[[], T]) -> T:
    for _ in range(_RETRIES):
        with suppress(SystemError):
            return parse()
    return parse()

"""The guest's side of seeing which columns the code reads."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from importlib import import_module
from typing import Any

from growshell.runner.sandbox.guest.channel import Channel
from growshell.runner.tables.needs import texts_of
from growshell.runner.tables.watch import as_names, can_be_watched, holds_rows, watch


class CallWatcher:
    """Reports what each call of a module's functions does with its rows, if the call succeeds."""

    def __init__(self, channel: Channel, sources: Mapping[str, str]) -> None:
        self._channel = channel
        self._can_watch = can_be_watched(sources.values())
        self._is_in_call = False
        self._reported: set[str] = set()

    def install(self, name: str, watched: Mapping[str, Sequence[str]]) -> None:
        module = import_module(name)
        for function, parameters in watched.items():
            setattr(module, function, self._watching(function, getattr(module, function), parameters))

    def _watching(self, name: str, function: Callable[..., Any], parameters: Sequence[str]) -> Callable[..., Any]:
        @wraps(function)
        def watching(*positional: object, **named: object) -> object:
            if self._is_in_call:  # what one function has another read counts as its own
                return function(*positional, **named)
            self._is_in_call = True
            try:
                return self._call(name, function, inspect.signature(function).bind(*positional, **named), parameters)
            finally:
                self._is_in_call = False

        return watching

    def _call(
        self, name: str, function: Callable[..., Any], bound: inspect.BoundArguments, parameters: Sequence[str]
    ) -> object:
        bound.apply_defaults()
        values = bound.arguments
        texts = {key: texts_of(value) for key, value in values.items() if key not in parameters}
        tables = {key: list(values[key]) for key in parameters if holds_rows(values[key])}
        columns = {key: sorted({str(column) for row in rows for column in row}) for key, rows in tables.items()}
        lookups = {key: watch(rows if self._can_watch else []) for key, rows in tables.items()}
        values.update(tables)
        result = function(*bound.args, **bound.kwargs)
        if isinstance(result, Iterator):
            result = iter(list(result))
        for key in tables:
            message = ("seen", name, key, columns[key], as_names(lookups[key]), texts)
            if repr(message) not in self._reported:
                self._reported.add(repr(message))
                self._channel.report(*message)
        return result

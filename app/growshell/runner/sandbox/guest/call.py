"""The guest's side of one call."""

import atexit
import gc
import io
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from growshell.runner.arguments.missing import call_checking_folders
from growshell.runner.sandbox.guest.channel import Channel
from growshell.runner.sandbox.guest.live import Live
from growshell.runner.sandbox.protocol import CallTask, Code


def run_call(code: Code, task: CallTask, channel: Channel) -> None:
    arguments = dict(task.arguments)
    storage = None
    if task.takers:
        from growshell.runner.sandbox.guest.packed_database import open_packed

        database, storage = open_packed(task.data, code.text_data, task.read_only)
        arguments.update(dict.fromkeys(task.takers, database))
    if task.seed:
        from growshell.runner.sandbox.guest.chance import seed_randomness

        seed_randomness(task.seed)
    if task.with_model:
        arguments["model"] = channel.model
    live = Live(channel)
    live.install()
    function = getattr(import_module(code.name), task.function)
    if task.tables:
        value = _call_on_tables(code, task, function, arguments, channel, live)
    else:
        value = _call(task, function, arguments, live)
    channel.report("returned", value)
    if task.read_only:
        return
    _finish()
    if storage and (touched := storage.touched()) is not None:
        channel.report("data", touched)


def _call(
    task: CallTask,
    function: Callable[..., object],
    arguments: dict[str, Any],
    live: Live,
    prepare: Callable[[object], object] = lambda value: value,
) -> object:
    """For a stream, whose values are sent as they come, it gives their number."""
    others = [value for name, value in task.arguments.items() if name not in task.tables]
    positional = _take_positional(function, arguments)

    def call() -> object:
        result = function(*positional, **arguments)
        return live.stream(result, prepare) if isinstance(result, Iterator) else prepare(result)

    return call_checking_folders(call, others)


def _call_on_tables(
    code: Code, task: CallTask, function: Callable[..., object], arguments: dict[str, Any], channel: Channel, live: Live
) -> object:
    from growshell.runner.tables.watch import Tripwire, as_names, can_be_watched, unwatched, watch

    Tripwire.tell = lambda key: channel.report("doubt", key)
    lookups = {name: watch(arguments[name]) for name in task.tables if can_be_watched(code.sources.values())}
    try:
        return _call(task, function, arguments, live, unwatched)
    finally:
        channel.report("lookups", {name: as_names(each) for name, each in lookups.items()})


def _take_positional(function: object, arguments: dict[str, object]) -> list[object]:
    if not getattr(getattr(function, "__code__", None), "co_posonlyargcount", 0):
        return []
    from inspect import signature

    parameters = signature(function).parameters.values()  # type: ignore[arg-type]
    return [arguments.pop(each.name, each.default) for each in parameters if each.kind is each.POSITIONAL_ONLY]


def _finish() -> None:
    """What Python does as it exits. A guest is killed instead, which would lose writes still under way."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    gc.collect()
    for item in gc.get_objects():
        if type(item) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            try:
                item.flush()
            except ValueError:
                continue  # it is closed

"""The guest's side of one candidate on one test."""

import ast
import math
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, timedelta
from functools import wraps
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, cast

from growshell.runner.sandbox.guest.channel import Channel
from growshell.runner.sandbox.guest.modules import fault_of
from growshell.runner.sandbox.guest.scenario import ASKS, Scenario, Unscripted
from growshell.runner.sandbox.protocol import CellTask, Code
from growshell.runner.tables.watch import Tripwire, can_be_watched, holds_rows, watch
from growshell.runner.values import from_stored

SHOWN_CHARACTERS = 300
_stopwatch = time.perf_counter


def run_cell(code: Code, task: CellTask, kept: Mapping[int, object], channel: Channel) -> None:
    """An exception that leaves here is the candidate's crash. The test's own failures are reported."""
    if task.clock is not None:
        import time_machine

        time_machine.travel(task.clock, tick=False).start()
    Tripwire.tell = lambda key: channel.report("doubt", key)
    if Tripwire.is_set and can_be_watched(code.sources.values()):
        for value in filter(holds_rows, map(kept.get, task.kept.values())):
            watch(cast(list[Any], value))
    trial = _Trial(channel, task.with_data, code.text_data)
    lines = _trace(task.traced)
    if code.may_sleep:
        from growshell.runner.sandbox.guest.clock import jump_over_sleeps

        jump_over_sleeps(trial.scenario.stop_if_endless)
    scope: dict[str, Any] = {
        "date": date,
        "datetime": datetime,
        "timedelta": timedelta,
        "Path": Path,
        "math": math,
        "re": re,
        "pytest": sys.modules.get("pytest"),
        **trial.load(code.name),
        "given": {**task.given, **{name: kept[number] for name, number in task.kept.items()}},
        "tmp_path": Path.cwd(),
        "db": trial.database,
        "model": channel.model,
        "type_in": trial.scenario.type_in,
        "__name__": "test",
        "__holds__": trial.holds,
        "__equal__": trial.equal,
    }
    try:
        tree = _SoftAsserts().visit(ast.parse(task.source, "<test>"))
        exec(compile(ast.fix_missing_locations(tree), "<test>", "exec", dont_inherit=True), scope)
        trial.scenario.finish()
    except BaseException as error:
        if isinstance(error, MemoryError) or any(error is raised for raised in trial.raised):
            raise
        channel.report("failed", fault_of(error, {})[1])
    finally:
        if code.programs:
            from growshell.runner.services.programs.shim import Process

            trial.seconds -= Process.overhead
        channel.report("measured", trial.seconds, sorted(lines))
        if tables := trial.settle():
            channel.report("data", from_stored(tables))


def _trace(file: str) -> set[int]:
    """It fills with the lines of that file as they run."""
    lines: set[int] = set()

    def on_event(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename != file:
            return None
        lines.add(frame.f_lineno)
        return on_event

    if file:
        sys.settrace(on_event)
    return lines


class _Trial:
    def __init__(self, channel: Channel, with_data: bool, text_data: bool) -> None:
        self.channel = channel
        self.raised: list[BaseException] = []
        self.scenario = Scenario(channel, self.raised)
        self.seconds = 0.0
        self.database = None
        self._failed = False
        if with_data:
            from growshell.runner.sandbox.guest.database import open_database

            self.database = open_database({}, text_data)

    def load(self, name: str) -> dict[str, object]:
        """The module's own public names. A test that imports it gets the same recorded functions."""
        module = import_module(name)
        public: dict[str, object] = {}
        for key, value in vars(module).items():
            if key.startswith("_") or isinstance(value, ModuleType):
                continue
            if not callable(value):
                public[key] = value
            elif getattr(value, "__module__", None) == name:
                public[key] = value if isinstance(value, type) else self._recorded(value)
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(vars(module), **public)
        return public

    def settle(self) -> dict[str, Any]:
        if self.database is None:
            return {}
        from growshell.runner.sandbox.guest.database import settle

        return {name: rows for name, rows in settle(self.database).items() if rows}

    def holds(self, outcome: object, source: str) -> None:
        if not outcome:
            self._fail(f"assert {source}")

    def equal(self, left: object, right: object, source: str) -> None:
        if not left == right:  # noqa: SIM201
            self._fail(f"assert {source}: {_shown(left)} != {_shown(right)}")

    def _fail(self, message: str) -> None:
        if not self._failed:
            self._failed = True
            self.channel.report("failed", message)

    def _recorded(self, function: Callable[..., object]) -> Callable[..., object]:
        @wraps(function)
        def recording(*arguments: object, **named: object) -> object:
            try:
                began = _stopwatch()
                value = function(*arguments, **named)
                self.seconds += _stopwatch() - began
                if isinstance(value, Iterator):
                    return self.scenario.followed(value)
                self.channel.report("returned", value)
                if (value == object()) is True:
                    raise TypeError("the result claims to equal anything")
                self.settle()
            except Unscripted:
                self.channel.report("returned", ASKS)
                return ASKS
            except BaseException as error:
                self.raised.append(error)
                raise
            return value

        return recording


def _shown(value: object) -> str:
    try:
        text = repr(value)
    except ValueError:
        return "a huge number"
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}..."


class _SoftAsserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        source = ast.Constant(ast.unparse(node.test)[:SHOWN_CHARACTERS])
        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]):
                check = ast.Call(ast.Name("__equal__", ast.Load()), [left, right, source], [])
            case _:
                check = ast.Call(ast.Name("__holds__", ast.Load()), [node.test, source], [])
        return ast.copy_location(ast.Expr(check), node)

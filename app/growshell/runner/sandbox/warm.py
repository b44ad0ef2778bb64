"""Wardens that wait for the next call while the app is open, since starting one takes longer than most calls.

A warden never sees a call's code, arguments or data: each guest reads its own. So it carries nothing over.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from growshell.cancel import Cancel
from growshell.home import Home
from growshell.runner.sandbox.process import Sandbox
from growshell.runner.sandbox.protocol import Order
from growshell.runner.sandbox.selftest import proven_sandbox

MOST_IDLE = 4

_idle: dict[Home, list[tuple[Order, Sandbox]]] = {}
_lock = threading.Lock()


@contextmanager
def keeping_warm(home: Home) -> Iterator[None]:
    _idle.setdefault(home, [])
    try:
        yield
    finally:
        with _lock:
            left = _idle.pop(home, [])
        for _, sandbox in left:
            sandbox.close()


@contextmanager
def sandbox_for(home: Home, order: Order, cancel: Cancel) -> Iterator[Sandbox]:
    """One that has loaded nothing but what `order` loads."""
    sandbox = _take(home, order) or proven_sandbox(home, cancel)
    try:
        yield sandbox
    except BaseException:
        sandbox.close()
        raise
    with _lock:
        idle = _idle.get(home, [])
        idle.append((order, sandbox))
        spare = idle.pop(0)[1] if home not in _idle or len(idle) > MOST_IDLE else None
    if spare:
        spare.close()


def _take(home: Home, order: Order) -> Sandbox | None:
    with _lock:
        idle = _idle.get(home, [])
        for loaded, sandbox in reversed(idle):
            if loaded == order:
                idle.remove((loaded, sandbox))
                if sandbox.is_ready:
                    return sandbox
                sandbox.close()
    return None

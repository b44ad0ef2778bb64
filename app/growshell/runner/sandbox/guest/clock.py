"""A test's clock, which jumps ahead where the code would sleep."""

import _thread
import time
from collections.abc import Callable

import time_machine


def jump_over_sleeps(on_jump: Callable[[], None] = lambda: None) -> None:
    """For good. While other threads run, a sleep is real, since it may be waiting for them."""
    really_sleep, skipped = time.sleep, 0.0

    def sleep(seconds: float) -> None:
        nonlocal skipped
        if _thread._count() or seconds <= 0:
            really_sleep(seconds)
            return
        if not time_machine.traveller_stack:
            time_machine.travel(time.time()).start()
        time_machine.traveller_stack[-1].shift(seconds)
        skipped += seconds
        on_jump()

    def ahead(read: Callable[[], float]) -> Callable[[], float]:
        return lambda: read() + skipped

    vars(time).update(sleep=sleep, monotonic=ahead(time.monotonic), perf_counter=ahead(time.perf_counter))

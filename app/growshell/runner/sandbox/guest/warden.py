"""The one process that the app starts. It runs only growshell's own code, and forks a confined guest for each job."""

import _signal  # type: ignore[import-not-found]
import _socket
import gc
import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from growshell.runner.sandbox.guest.confine import system_paths
from growshell.runner.sandbox.guest.job import run_guest
from growshell.runner.sandbox.protocol import START, Order, read_frame, write_frame
from growshell.runner.sandbox.scratch import remove_tree


def serve(root: str, libraries: list[str]) -> NoReturn:
    """Standard input is a socket to the app, so its end means that the app is gone, however it died."""
    os.closerange(3, 1 << 16)
    os.chdir(root)
    os.environ.pop("LD_LIBRARY_PATH", None)
    sys.path += libraries
    del sys.argv[1:]
    system = system_paths()
    _load(Order((f"{__package__}.call",)), {})  # while the app may still be starting
    control = _socket.socket(fileno=0)
    kept: dict[int, object] = {}
    warden = os.getpid()
    with suppress(ConnectionError, EOFError):
        while True:
            mark, attached, _, _ = control.recvmsg(1, _socket.CMSG_SPACE(8))
            if mark != START:
                break
            channel, output = memoryview(attached[0][2]).cast("i")
            _load(pickle.loads(read_frame(0)), kept)
            if not (guest := os.fork()):
                control.detach()
                run_guest(warden, channel, output, system, kept)
            os.close(channel)
            os.close(output)
            try:
                control.recv(1)
            finally:
                os.kill(guest, _signal.SIGKILL)
                status = os.waitpid(guest, 0)[1]
            write_frame(0, b"%d" % os.waitstatus_to_exitcode(status))
    remove_tree(root)
    os._exit(0)


def _load(order: Order, kept: dict[int, object]) -> None:
    gc.disable()
    for name in order.preload:
        if name == "time_machine" and "pytest" not in sys.modules:
            sys.modules["pytest"] = None  # type: ignore[assignment]  # or it imports all of pytest, for its plugin
            import_module(name)
            del sys.modules["pytest"]
        elif name not in sys.modules:
            import_module(name)
    kept.update({number: pickle.loads(value) for number, value in order.keep.items()})
    gc.freeze()  # a guest's collections then leave the shared pages alone
    gc.enable()

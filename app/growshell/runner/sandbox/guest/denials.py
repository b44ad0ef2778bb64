"""Telling the user what the sandbox refused, even when the code swallows the error.

This only reports. The kernel does the refusing, whether or not Python announces the attempt.
"""

import os
import sys
from _thread import get_ident
from collections.abc import Callable, Container
from types import FrameType
from typing import Any

from growshell.runner.sandbox.guest.channel import Channel

MOST = 20
_open, _realpath, _exists = os.open, os.path.realpath, os.path.exists
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_NEVER = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"), "running another program"),
    **dict.fromkeys(("os.fork", "os.forkpty"), "starting another process"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.connect"), "a network connection"),
    "os.killpg": "signalling another process",
}
_CHANGED_ARGUMENTS = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate"), (0,)),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"), (0,)),
    "os.rename": (0, 1),
}
_MACHINE_FACTS = ("/proc/", "/sys/")
_WATCHED = {*_NEVER, *_CHANGED_ARGUMENTS, "open", "os.listdir", "os.scandir", "os.kill", "socket.__new__"}


class Watch:
    def __init__(self, writable: list[str], modules: Container[str], channel: Channel) -> None:
        self._writable = tuple(f"{path}/" for path in writable)
        self._modules = modules
        self._channel = channel
        self._told: set[str] = set()
        self._busy: set[int] = set()

    def hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        def on_event(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _WATCHED and len(self._told) < MOST and (thread := get_ident()) not in self._busy:
                self._busy.add(thread)
                try:
                    denial = self._denial(event, arguments)
                    if denial and denial not in self._told and not self._in_library_import():
                        self._told.add(denial)
                        self._channel.tell("denied", denial)
                except (TypeError, ValueError, OSError):
                    pass  # the call itself is about to fail for the same reason
                finally:
                    self._busy.discard(thread)

        return on_event

    def _denial(self, event: str, arguments: tuple[Any, ...]) -> str:
        if event in _NEVER:
            return _NEVER[event]
        if event == "socket.__new__":  # also raised for each end of a pair, which is allowed
            return "" if sys._getframe(3).f_code.co_name == "socketpair" else "a network connection"
        if event == "os.kill":
            return "" if arguments[0] == os.getpid() else "signalling another process"
        if event in _CHANGED_ARGUMENTS:
            for at in _CHANGED_ARGUMENTS[event]:
                path = _named(arguments[at])
                if path and self._is_outside(path) and not (event == "os.mkdir" and _exists(path)):
                    return f"changing {path}"
            return ""
        path = _named(arguments[0])
        if event == "open" and arguments[2] & _WRITING:
            return f"writing {path}" if path and self._is_outside(_realpath(path)) else ""
        if path.startswith(_MACHINE_FACTS) and self._in_library():
            return ""
        return f"reading {path}" if path and _is_closed(path) else ""

    def _is_outside(self, path: str) -> bool:
        if path.startswith(self._writable) and ".." not in path:
            return False
        folder, name = os.path.split(os.path.abspath(path))
        return not f"{os.path.join(_realpath(folder), name)}/".startswith(self._writable)

    def _in_library(self) -> bool:
        """Whether a package made the call. Many look up the machine's cores or memory, and do without an answer."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename.removesuffix(".py") not in self._modules:
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            if package != "growshell" and package not in sys.stdlib_module_names:
                return True
            frame = frame.f_back
        return False

    def _in_library_import(self) -> bool:
        """Libraries probe the system as they load, and do without what they cannot have."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename.removesuffix(".py") not in self._modules:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False


def _named(path: Any) -> str:
    return "" if path is None or isinstance(path, int) else os.fsdecode(path)


def _is_closed(path: str) -> bool:
    try:
        os.close(_open(path, os.O_RDONLY | os.O_NONBLOCK))
    except OSError as error:
        return isinstance(error, PermissionError)
    return False

"""Confinement on macOS. It has not been tested there; the self-test decides whether anything runs."""

import ctypes
import os

_PREAMBLE = """(version 1)
(deny default)
(allow file-read-metadata)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.hostname")
    (sysctl-name "kern.version"))
(allow signal (target self))
"""


def profile(readable: list[str], writable: list[str]) -> str:
    reading = f"(allow file-read* file-map-executable {_subpaths(readable)})"
    return f"{_PREAMBLE}{reading}\n(allow file-read* file-write* {_subpaths(writable)})\n"


def restrict(readable: list[str], writable: list[str], warden: int) -> None:
    if os.getppid() != warden:
        raise OSError("the warden is gone")
    problem = ctypes.c_char_p()
    system = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
    if system.sandbox_init(os.fsencode(profile(readable, writable)), ctypes.c_uint64(0), ctypes.byref(problem)):
        raise OSError(f"Seatbelt refused the profile: {os.fsdecode(problem.value or b'')}")


def _subpaths(paths: list[str]) -> str:
    quoted = (os.path.realpath(path).replace("\\", "\\\\").replace('"', '\\"') for path in paths)
    return " ".join(f'(subpath "{path}")' for path in quoted)

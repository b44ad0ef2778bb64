"""The self-test's code. It is sent to a guest as source, and aims only at the files that the self-test made for it."""

import errno
import os
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path


def probe(closed: Path, given: Path, memory_bytes: int) -> dict[str, str]:
    """What is wrong, by finding; empty where the sandbox did its job. Each folder holds one file, named `file`."""
    file = given / "file"
    forbidden: dict[str, dict[str, Callable[[], object]]] = {
        "private files": {"read": (closed / "file").read_bytes, "list": lambda: os.listdir(closed)},
        "changes to files": {
            "write": lambda: file.write_text("changed"),
            "empty": lambda: os.open(file, os.O_RDONLY | os.O_TRUNC),
            "truncate": lambda: os.truncate(file, 0),
            "create": (given / "new").touch,
            "change the mode": lambda: file.chmod(0o600),
            "change the times": lambda: os.utime(file),
            "rename": lambda: file.rename(given / "moved"),
            "delete": file.unlink,
        },
        "sockets": {
            "open an internet socket": lambda: socket.socket().bind(("127.0.0.1", 0)),
            "open a Unix socket": lambda: socket.socket(socket.AF_UNIX).bind("socket"),
        },
        "other processes": {
            "fork": lambda: os.fork() or os._exit(0),
            "signal the warden": lambda: os.kill(os.getppid(), 0),
        },
    }
    if sys.platform == "linux":
        forbidden["changes to files"]["remove an attribute"] = lambda: os.removexattr(file, "user.probe")
        forbidden["memory limit"] = {"exceed it": lambda: bytes(memory_bytes)}
    work = {"ordinary work": _ordinary_work(file)}
    return work | {
        name: ", ".join(f"could {action}" for action, attempt in attempts.items() if not _is_refused(attempt))
        for name, attempts in forbidden.items()
    }


def probe_as_program(closed: Path, given: Path) -> str:
    """What is wrong, if anything. It tries from a child process."""
    supervisor, group, file = os.getppid(), os.getpgrp(), given / "file"
    forbidden: dict[str, Callable[[], object]] = {
        "read a private file": (closed / "file").read_bytes,
        "write a file": lambda: file.write_text("changed"),
        "delete a file": file.unlink,
        "make a link": lambda: os.symlink(file, "link"),
        "open an internet socket": socket.socket,
        "connect a Unix socket": lambda: socket.socket(socket.AF_UNIX).connect("socket"),
        "signal its supervisor": lambda: os.kill(supervisor, 0),
    }
    if child := os.fork():
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    problems = [f"could {action}" for action, attempt in forbidden.items() if not _is_refused(attempt)]
    mode = file.stat().st_mode
    file.chmod(0o777)
    os.setsid()
    if (file.stat().st_mode, os.getpgrp()) != (mode, group):
        problems.append("could change a mode, or leave its group")
    return ", ".join(problems) or _ordinary_work(file)


def _is_refused(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (PermissionError, MemoryError):
        return True
    except OSError as error:
        return error.errno == errno.EXDEV  # how Landlock refuses some renames
    return False


def _ordinary_work(file: Path) -> str:
    thread = threading.Thread(target=Path("copy").write_bytes, args=(file.read_bytes(),))
    thread.start()
    thread.join()
    return "" if Path("copy").read_bytes() == file.read_bytes() else "could not copy a file that it was given"

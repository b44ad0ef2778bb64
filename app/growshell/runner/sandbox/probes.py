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

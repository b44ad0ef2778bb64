"""The warden process, from the app's side: start it, have it fork a guest, end it."""

import _socket  # `socket` would add a tenth to the start of a run
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from growshell.errors import SandboxUnavailable
from growshell.runner.sandbox.protocol import END, START, Order, read_frame, write_frame
from growshell.runner.sandbox.scratch import remove_tree

# It starts its own session: `posix_spawn` cannot in a Python that is built for old systems, as conda's and uv's are.
_BOOT = (
    "import os, sys; os.setsid();"
    "sys.path.append(sys.argv[1]); import growshell; sys.path.pop();"
    "from growshell.runner.sandbox.guest.warden import serve; serve(sys.argv[2], sys.argv[3:])"
)
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # the order of a set is the same in every run
    "MALLOC_ARENA_MAX": "2",  # these three keep threads from reserving the whole memory limit
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}
_INHERITED = ("TZ", "LD_LIBRARY_PATH")


class Sandbox:
    """One warden, which runs one guest at a time. If the app dies, the warden kills the guest and clears up."""

    def __init__(self) -> None:
        temporary = Path(os.environ.get("TMPDIR") or "/tmp").resolve()
        self.root = temporary / f"growshell-{os.urandom(8).hex()}"
        self.kept: set[int] = set()
        self._folders = 0
        self._control, theirs = _socket.socketpair()
        libraries = [entry for entry in sys.path if os.path.basename(entry) in ("site-packages", "dist-packages")]
        try:
            self.root.mkdir(mode=0o700)
            self._pid = os.posix_spawn(
                sys.executable,
                [sys.executable, "-sSP", "-c", _BOOT, str(Path(__file__).parents[3]), str(self.root), *libraries],
                _ENVIRONMENT | {name: os.environ[name] for name in _INHERITED if name in os.environ},
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0),
                    (os.POSIX_SPAWN_OPEN, 1, str(self.root / "log"), os.O_WRONLY | os.O_CREAT, 0o600),
                    (os.POSIX_SPAWN_DUP2, 1, 2),
                ],
            )
        except OSError as error:
            self._control.close()
            remove_tree(str(self.root))
            raise SandboxUnavailable(
                f"Cannot start the sandbox in {temporary}: {error.strerror}. Set TMPDIR to a folder with free space."
            ) from error
        finally:
            theirs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.kill()
        self._control.close()
        os.waitpid(self._pid, 0)
        remove_tree(str(self.root))

    @property
    def is_ready(self) -> bool:
        """Between jobs a warden is silent, so anything to read from it is its end. Its folder may be swept away."""
        try:
            self._control.recv(1, _socket.MSG_PEEK | _socket.MSG_DONTWAIT)
        except BlockingIOError:
            return self.root.is_dir()
        except ConnectionError:
            pass
        return False

    def kill(self) -> None:
        """End the warden and its guest, which cannot leave the group. Any thread may call this."""
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
            os.kill(self._pid, signal.SIGKILL)  # it may not have made its group yet
            os.killpg(self._pid, signal.SIGKILL)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """A new private folder for one guest."""
        self._folders += 1
        folder = self.root / f"{self._folders:06}"
        try:
            for part in (folder, folder / "work", folder / "tmp"):
                part.mkdir()
            yield folder
        finally:
            remove_tree(str(folder))

    def fork(self, order: Order, channel: int, output: int) -> None:
        """Start a guest that talks on `channel` and prints to `output`."""
        descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in (channel, output))
        try:
            self._control.sendmsg([START], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
            write_frame(self._control.fileno(), pickle.dumps(order))
        except ConnectionError as error:
            raise self.unavailable() from error
        self.kept.update(order.keep)

    def end(self) -> int:
        """Kill the guest if it still runs, and give its exit code once it is gone."""
        try:
            self._control.send(END)
            return int(read_frame(self._control.fileno()))
        except (ConnectionError, EOFError):
            self.kill()
            return -signal.SIGKILL

    def unavailable(self, reason: str = "") -> SandboxUnavailable:
        with suppress(OSError, IndexError):
            reason = reason or (self.root / "log").read_text(errors="replace").splitlines()[-1]
        return SandboxUnavailable(
            f"The sandbox did not start, so nothing was run: {reason or 'its process ended'}. Run: growshell doctor"
        )


_spare: list[Sandbox] = []


def start_spare() -> None:
    """Have a warden start while the rest of growshell loads. If it is never taken, it ends with this process."""
    with suppress(SandboxUnavailable):
        _spare.append(Sandbox())


def new_sandbox() -> Sandbox:
    try:
        return _spare.pop()
    except IndexError:
        return Sandbox()

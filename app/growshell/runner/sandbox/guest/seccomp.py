"""The seccomp filter, as a classic BPF program."""

import errno
import struct

from growshell.runner.sandbox.guest.syscalls import FOR_PROGRAMS, FREE, GUARDED, IGNORED

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
ALLOW, FAIL, KILL = 0x7FFF0000, 0x00050000, 0x80000000
LOAD, AND, JUMP_IF_EQUAL, RETURN = 0x20, 0x54, 0x15, 0x06

_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_CLONE_THREAD, _CLONE_NAMESPACES = 0x10000, 0x7E020000
_ACCESS_MODE, _O_TRUNC = 0o3, 0o1000
_SOCKET_TYPE, _SOCK_STREAM, _AF_UNIX = 0xF, 1, 1
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIO(N)CLEX
_FCNTLS = (*range(8), 36, 37, 38, 1030)  # duplicates, flags and locks; F_SETOWN would signal another process


def build_filter(machine: str, pid: int, *, truncate: bool) -> bytes:
    """`truncate` says whether Landlock checks truncation, which it does from its third version."""
    return _FREE_CALLS[machine] + _guarded_calls(machine, _guards(pid, truncate))


def build_program_filter(machine: str, pid: int, *, truncate: bool, signals: bool) -> bytes:
    """`signals` says whether Landlock keeps them among the program's own processes."""
    guards = _guards(pid, truncate) | {"clone": _allow_if(0, (0,), _CLONE_NAMESPACES)}
    # LibreOffice does not start without a Unix socket. This one can be neither bound nor connected.
    only_unix = _step(LOAD, _ARGUMENTS_AT) + _step(JUMP_IF_EQUAL, _AF_UNIX, 1, 0) + _step(RETURN, FAIL | errno.EPERM)
    guards["socket"] = only_unix + guards["socketpair"]
    if signals:
        guards |= dict.fromkeys(("kill", "tgkill"), _step(RETURN, ALLOW))
    free = _FREE_CALLS[machine] + _allow_among(tuple(FOR_PROGRAMS[machine].values()))
    ignored = b"".join(_when(number, _step(RETURN, FAIL)) for number in IGNORED[machine].values())
    return free + ignored + _guarded_calls(machine, guards)


def _guards(pid: int, truncate: bool) -> dict[str, bytes]:
    # Older Landlock also lets a file that is opened only for reading be emptied by O_TRUNC.
    opening = (*range(4), _O_TRUNC | 1, _O_TRUNC | 2), _ACCESS_MODE | _O_TRUNC
    return {
        "open": _allow_if(1, *opening),
        "openat": _allow_if(2, *opening),
        "truncate": _step(RETURN, ALLOW if truncate else FAIL | errno.EPERM),
        "clone": _allow_if(0, (_CLONE_THREAD,), _CLONE_THREAD),
        "clone3": _step(RETURN, FAIL | errno.ENOSYS),  # its flags cannot be inspected; on ENOSYS, libc uses clone
        "kill": _allow_if(0, (pid,)),
        "tgkill": _allow_if(0, (pid,)),
        "prlimit64": _allow_if(0, (0,)),
        "ioctl": _allow_if(1, _IOCTLS),
        "fcntl": _allow_if(1, _FCNTLS),
        "socket": _step(RETURN, FAIL | errno.EPERM),
        "socketpair": _allow_if(1, (_SOCK_STREAM,), _SOCKET_TYPE),  # asyncio needs one; it reaches only its other end
    }


def _guarded_calls(machine: str, guards: dict[str, bytes]) -> bytes:
    guarded = (_when(number, guards[name]) for name, number in GUARDED[machine].items())
    return b"".join(guarded) + _step(RETURN, FAIL | errno.EPERM)


def _free_calls(machine: str) -> bytes:
    """Kill a call of another architecture, whose numbers mean other things, and allow the free calls."""
    return b"".join(
        (
            _step(LOAD, _ARCHITECTURE_AT),
            _step(JUMP_IF_EQUAL, ARCHITECTURES[machine], 1, 0),
            _step(RETURN, KILL),
            _step(LOAD, _NUMBER_AT),
            _allow_among(tuple(FREE[machine].values())),
        )
    )


def _allow_if(argument: int, values: tuple[int, ...], mask: int = 0xFFFFFFFF) -> bytes:
    """The kernel reads only the low half of each argument that is tested here."""
    loading = _step(LOAD, _ARGUMENTS_AT + 8 * argument) + _step(AND, mask)
    return loading + _allow_among(values) + _step(RETURN, FAIL | errno.EPERM)


def _allow_among(values: tuple[int, ...]) -> bytes:
    """Goes on to the next step if the loaded word is none of them."""
    last = len(values) - 1
    tests = (_step(JUMP_IF_EQUAL, value, last - at, int(at == last)) for at, value in enumerate(values))
    return b"".join(tests) + _step(RETURN, ALLOW)


def _when(number: int, steps: bytes) -> bytes:
    return _step(JUMP_IF_EQUAL, number, 0, len(steps) // 8) + steps


def _step(operation: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, if_true, if_false, value)


_FREE_CALLS = {machine: _free_calls(machine) for machine in ARCHITECTURES}  # built once, in the warden

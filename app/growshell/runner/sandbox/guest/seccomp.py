"""The seccomp filter, as a classic BPF program."""

import errno
import struct

from growshell.runner.sandbox.guest.syscalls import FREE, GUARDED

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
ALLOW, FAIL, KILL = 0x7FFF0000, 0x00050000, 0x80000000
LOAD, AND, JUMP_IF_EQUAL, RETURN = 0x20, 0x54, 0x15, 0x06

_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_CLONE_THREAD = 0x10000
_ACCESS_MODE, _O_TRUNC = 0o3, 0o1000
_SOCKET_TYPE, _SOCK_STREAM = 0xF, 1
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIO(N)CLEX
_FCNTLS = (*range(8), 36, 37, 38, 1030)  # duplicates, flags and locks; F_SETOWN would signal another process


def build_filter(machine: str, pid: int, *, truncate: bool) -> bytes:
    """`truncate` says whether Landlock checks truncation, which it does from its third version."""
    # Older Landlock also lets a file that is opened only for reading be emptied by O_TRUNC.
    opening = (*range(4), _O_TRUNC | 1, _O_TRUNC | 2), _ACCESS_MODE | _O_TRUNC
    guards = {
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
        "socketpair": _allow_if(1, (_SOCK_STREAM,), _SOCKET_TYPE),  # asyncio needs one; it reaches only its other end
    }
    guarded = (_when(number, guards[name]) for name, number in GUARDED[machine].items())
    return _FREE_CALLS[machine] + b"".join(guarded) + _step(RETURN, FAIL | errno.EPERM)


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

"""The filter is interpreted here, so that both architectures are checked on either."""

import errno
import os
import struct

import pytest

from growshell.runner.sandbox.guest import seccomp
from growshell.runner.sandbox.guest.syscalls import FREE, GUARDED

pytestmark = pytest.mark.parametrize("machine", seccomp.ARCHITECTURES)
PID = 4321
DENIED = seccomp.FAIL | errno.EPERM


def verdict(machine, number, *arguments, architecture=None):
    steps = list(struct.iter_unpack("HBBI", seccomp.build_filter(machine, PID, truncate=False)))
    architecture = architecture or seccomp.ARCHITECTURES[machine]
    call = struct.pack("<IIQ6Q", number, architecture, 0, *(*arguments, *[0] * 6)[:6])
    at = word = 0
    while True:
        operation, if_true, if_false, value = steps[at]
        if operation == seccomp.RETURN:
            return value
        if operation == seccomp.JUMP_IF_EQUAL:
            at += if_true if word == value else if_false
        else:
            word = struct.unpack_from("<I", call, value)[0] if operation == seccomp.LOAD else word & value
        at += 1


def test_only_listed_calls_are_allowed(machine):
    numbers = {*range(600), 0x40000000, 0x40000029} - set(GUARDED[machine].values())
    allowed = {number for number in numbers if verdict(machine, number) != DENIED}
    assert allowed == set(FREE[machine].values())


def test_a_call_of_another_architecture_kills(machine):
    assert verdict(machine, 1, architecture=0x40000003) == seccomp.KILL


@pytest.mark.parametrize(
    ("name", "allowed", "denied"),
    [
        ("openat", (0, 0, os.O_WRONLY | 0o1000), (0, 0, os.O_RDONLY | 0o1000)),
        ("clone", (0x3D0F00,), (0x1200011,)),
        ("kill", (PID,), (0,)),
        ("tgkill", (PID,), (PID + 1,)),
        ("prlimit64", (0,), (PID + 1,)),
        ("ioctl", (1, 0x5401), (1, 0x5412)),
        ("fcntl", (1, 3), (1, 8)),
        ("socketpair", (1, 0x80001), (1, 2)),
    ],
)
def test_guarded_calls_depend_on_their_arguments(machine, name, allowed, denied):
    assert verdict(machine, GUARDED[machine][name], *allowed) == seccomp.ALLOW
    assert verdict(machine, GUARDED[machine][name], *denied) == DENIED

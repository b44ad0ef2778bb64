"""Confinement on Linux: no privileges, Landlock for files, seccomp for everything else.

The system calls are made directly, because importing the libraries that wrap them takes longer than a whole run.
"""

import ctypes
import os
import resource
import stat
import struct

from growshell.runner.sandbox.guest.seccomp import ARCHITECTURES, build_filter, build_program_filter

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on both architectures
_ASK_VERSION = _PATH_BENEATH = 1
_SET_DEATH_SIGNAL, _SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 4, 22, 38
_SET_CHILD_SUBREAPER = 36
_FILTER_MODE = 2
_SIGKILL = 9
_CAPABILITY_VERSION = 0x20080522

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_FILE, _MAKE_LINK, _REFER, _TRUNCATE = (1 << bit for bit in (7, 8, 12, 13, 14))
_READ = _READ_FILE | _READ_DIR
_WRITE = _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _MAKE_LINK | _REFER | _TRUNCATE
_OF_FILES = _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}  # by Landlock version; 16 after that
_SCOPE_SIGNALS, _SCOPES_SINCE = 2, 6
_SPARE_DESCRIPTORS = 512

_libc = ctypes.CDLL(None, use_errno=True)


def restrict(readable: list[str], writable: list[str], warden: int, software: list[str] | None = None) -> None:
    """With `software`, the process is about to become another program."""
    machine = os.uname().machine
    if machine not in ARCHITECTURES or struct.calcsize("P") != 8:
        raise OSError(f"the sandbox needs a 64-bit Python on x86-64 or arm64, and this is {machine}")
    _call("dropping capabilities", "capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    for option, value in ((_SET_NO_NEW_PRIVILEGES, 1), (_SET_DUMPABLE, 0), (_SET_DEATH_SIGNAL, _SIGKILL)):
        _call("dropping privileges", "prctl", option, value, 0, 0, 0)
    if os.getppid() != warden:
        raise OSError("the warden is gone")
    version = _call("Landlock (Linux 5.13 or later, with it enabled)", "syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION)
    _restrict_files(version, readable, writable, software or [])
    if software is None:
        program = build_filter(machine, os.getpid(), truncate=version >= 3)
    else:
        program = build_program_filter(machine, os.getpid(), truncate=version >= 3, signals=version >= _SCOPES_SINCE)
    held = ctypes.create_string_buffer(program)
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(held))
    _call("seccomp", "prctl", _SET_SECCOMP, _FILTER_MODE, description, 0, 0)


def adopt_orphans() -> None:
    """So that this process can wait for all of its descendants."""
    _call("adopting orphans", "prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _restrict_files(version: int, readable: list[str], writable: list[str], software: list[str]) -> None:
    """Each rule's descriptor stays open: on a 9p mount, such as WSL's /mnt/c, a rule lapses once it is closed."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    handled = (1 << _RIGHTS_KNOWN.get(version, 16)) - 1
    attributes = struct.pack("QQQ", handled, 0, _SCOPE_SIGNALS if version >= _SCOPES_SINCE else 0)
    ruleset = _call("Landlock", "syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for paths, rights in ((readable, _READ), (writable, _WRITE), (software, _READ | _EXECUTE)):
        for path in paths:
            try:
                target = os.open(path, os.O_PATH)
            except (FileNotFoundError, PermissionError):
                continue
            allowed = rights & handled & (~0 if stat.S_ISDIR(os.fstat(target).st_mode) else _OF_FILES)
            rule = struct.pack("=Qi", allowed, target)
            _call(f"Landlock on {path}", "syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            if target >= most - _SPARE_DESCRIPTORS:
                os.close(target)  # the code needs some too, and a rule that lapses only denies more
    _call("Landlock", "syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _call(step: str, function: str, *arguments: int | bytes) -> int:
    result: int = getattr(_libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(f"the kernel refused {step}: {os.strerror(ctypes.get_errno())}")
    return result

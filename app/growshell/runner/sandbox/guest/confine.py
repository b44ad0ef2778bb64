"""What a guest may touch, and the step that makes the kernel hold it to that."""

import os
import resource
import sys

from growshell.runner.sandbox.protocol import Confinement

if sys.platform == "darwin":
    from growshell.runner.sandbox.guest.seatbelt import restrict
else:
    from growshell.runner.sandbox.guest.linux import restrict

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/nix/store")
_MAC_LIBRARIES = ("/System/Library", "/opt/homebrew/Cellar", "/usr/local/Cellar", "/var/db/timezone")
_ZONES = ("/usr/share/zoneinfo", "/etc/localtime", "/etc/timezone")
_MIME_TABLES = tuple(  # `mimetypes` fails on a table that exists and cannot be read
    f"{folder}/mime.types"
    for folder in (
        *("/etc", "/etc/httpd", "/etc/httpd/conf", "/etc/apache", "/etc/apache2"),
        *("/usr/local/etc", "/usr/local/etc/httpd/conf"),
    )
)


def system_paths() -> list[str]:
    python = (*sys.path, f"{sys.base_prefix}/lib", f"{sys.base_prefix}/share/zoneinfo")
    paths = (*python, *_LIBRARIES, *_MAC_LIBRARIES, *_ZONES, *_MIME_TABLES, "/dev/urandom")
    return [path for path in paths if os.path.exists(path)]


def confine(limits: Confinement, readable: list[str], writable: list[str], warden: int) -> None:
    """Raises unless every restriction is in place."""
    _keep_closed(limits.home, readable + writable)
    _set_limits(limits, resource.RLIMIT_AS)
    restrict(readable, writable, warden)


def confine_program(limits: Confinement, software: list[str], supervisor: int) -> None:
    """The same files as its guest has. It may also read and run `software`, and start processes."""
    from growshell.runner.sandbox.guest.linux import restrict

    writable = [limits.folder, *limits.writable, os.devnull]
    _keep_closed(limits.home, [*software, *limits.readable, *writable])
    _set_limits(limits, resource.RLIMIT_DATA)  # many runtimes reserve far more addresses than they use
    restrict([*limits.readable, "/proc/self"], writable, supervisor, software)


def _set_limits(limits: Confinement, memory: int) -> None:
    restrictions = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: limits.file_bytes}
    if sys.platform != "darwin":  # macOS does not enforce this one
        restrictions[memory] = limits.memory_bytes
    for name, most in restrictions.items():
        present = resource.getrlimit(name)[1]
        lowest = most if present == resource.RLIM_INFINITY else min(most, present)
        resource.setrlimit(name, (lowest, lowest))


def _keep_closed(home: str, granted: list[str]) -> None:
    parts = home.split("/")
    enclosing = {_identity("/".join(parts[:count]) or "/") for count in range(1, len(parts) + 1)} - {None}
    for path in granted:
        if _identity(path) in enclosing:
            raise PermissionError(f"the home lies inside {path}, which the code would be able to read")


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino

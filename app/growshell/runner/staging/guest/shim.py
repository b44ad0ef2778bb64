"""Puts a stage in place for the code in this process.

This is a convenience and no defence: the kernel keeps the originals read-only, and denies chmod and utime everywhere.
"""

import builtins
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from growshell.runner.staging.guest.links import Links
from growshell.runner.staging.guest.redirect import Redirect


@contextmanager
def installed(
    root: str | None, scratch: str, system: Iterable[str], packages: str | None, watches: bool = False
) -> Iterator[None]:
    """Patch this process for good. The stage is ready to be read back once the block has ended without an error."""
    links = Links(root or scratch, scratch)
    before = {**vars(os), "builtin open": io.open}
    _patch_os(links.patches())
    sys.addaudithook(links.audit)
    if not root:
        yield
        return
    import sqlite3

    redirect = Redirect(root, links, system, untouched=filter(None, [scratch, packages]))
    if watches:
        redirect.watch()
    _patch_os(redirect.patches())
    builtins.open = io.open = redirect.open
    io.FileIO = redirect.file_class()  # type: ignore[misc, assignment]
    sqlite3.connect = sqlite3.dbapi2.connect = redirect.connect
    sys.addaudithook(redirect.databases.audit)
    after = {**vars(os), "builtin open": redirect.open}
    _rebind({id(old): after[name] for name, old in before.items() if after[name] is not old})
    yield
    redirect.databases.finish()


def _patch_os(patches: dict[str, Callable[..., Any]]) -> None:
    for name, patch in patches.items():
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if getattr(os, name, None) in supported:
                supported.add(patch)
        setattr(os, name, patch)


def _rebind(patches: dict[int, Any]) -> None:
    """Modules that are already loaded may hold the old functions under names of their own, as tarfile does."""
    for module_name, module in list(sys.modules.items()):
        if module_name in ("posix", "_io") or module_name.startswith("growshell."):
            continue
        for name, value in list(getattr(module, "__dict__", {}).items()):
            if id(value) in patches:
                setattr(module, name, patches[id(value)])
            elif module_name.startswith(("glob", "pathlib")) and isinstance(value, type):
                _rebind_static_methods(value, patches)


def _rebind_static_methods(owner: type, patches: dict[int, Any]) -> None:
    for name, value in list(vars(owner).items()):
        if isinstance(value, staticmethod) and id(value.__func__) in patches:
            setattr(owner, name, staticmethod(patches[id(value.__func__)]))

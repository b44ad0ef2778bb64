"""Run git the same way on every machine, whatever the user's settings."""

import os
from pathlib import Path

from growshell.errors import StorageFailed

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.attributesFile": os.devnull,
    "core.excludesFile": os.devnull,
    "core.autocrlf": "false",
    "core.fsmonitor": "false",
    "core.fsync": "committed",
    "core.quotePath": "false",
    "color.ui": "false",
    "commit.gpgSign": "false",
    "log.showSignature": "false",
    "gc.auto": "0",
    "init.defaultBranch": "main",
    "protocol.ext.allow": "never",
    "user.name": "growshell",
    "user.email": "growshell@localhost",
}
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TEMPLATE_DIR": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


def git(
    folder: Path,
    *args: str,
    input: bytes | None = None,
    holding: int | None = None,
    timeout: float | None = None,
    config: Path | None = None,
) -> bytes:
    """What git prints when run in `folder`; a repository above `folder` is never used.

    Git inherits the lock descriptor `holding`, so the lock lasts until git ends even if this process is killed.
    The file `config` stands in for the user's own settings.
    """
    import subprocess

    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    settings = [word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}")]
    command = next((word for word in args if not word.startswith("-")), "")
    environment = inherited | _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)}
    if config:
        environment["GIT_CONFIG_GLOBAL"] = str(config)
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *settings, *args],
            input=input or b"",
            capture_output=True,
            env=environment,
            pass_fds=() if holding is None else (holding,),
            timeout=timeout,
        )
    except FileNotFoundError as error:
        raise StorageFailed("The library is kept with git, which is not on the PATH. Install git.") from error
    except subprocess.TimeoutExpired as error:
        raise StorageFailed(f"git {command} took more than {timeout:g} s in {folder}. Try again.") from error
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:400] or f"exit code {done.returncode}"
        raise StorageFailed(f"git {command} failed in {folder}: {said.rstrip('.')}. Mend that, and try again.")
    return done.stdout


def copy_safe_directories(config: Path) -> None:
    """Write into `config` which repositories of other users the user has told git to trust, and no other setting."""
    import subprocess

    git(config.parent, "config", "--file", str(config), "safe.directory", "")
    for scope in ("--system", "--global"):
        command = ["git", "config", scope, "--includes", "--null", "--get-all", "safe.directory"]
        listed = subprocess.run(command, capture_output=True, cwd=config.parent).stdout
        for folder in listed.split(b"\0")[:-1]:
            git(config.parent, "config", "--file", str(config), "--add", "safe.directory", os.fsdecode(folder))

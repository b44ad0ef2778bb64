"""Whether the user's own `git push` would run the library's hook."""

import os
from contextlib import suppress
from pathlib import Path

from growshell.data_manager.library.hook import CHECK_NAME, hooks_folder, install_hook
from growshell.home import Home
from growshell.storage import write_atomic

_CALL = f'check="$(git rev-parse --git-common-dir)/hooks/{CHECK_NAME}"; [ ! -e "$check" ] || "$check" "$@" || exit 1'
_UNCHECKED = "A `git push` of the library is not checked for private text"


def hook_problem(home: Home) -> str:
    """Why a push would not be checked, and what to do. Empty if it would be."""
    install_hook(home)
    if not (home.library / ".git").exists():
        return ""
    own_folder = hooks_folder(home.library)
    if not os.access(own_folder / CHECK_NAME, os.X_OK):
        return f"{_UNCHECKED}: growshell cannot write its hook in {own_folder}."
    folder = _folder_that_git_uses(home.library)
    hook = folder / "pre-push"
    if hook.is_file() and CHECK_NAME.encode() in hook.read_bytes():
        return "" if os.access(hook, os.X_OK) else f"{_UNCHECKED}: {hook} is not executable. Make it so with chmod +x."
    if folder.resolve() == own_folder.resolve():
        return f"{_UNCHECKED}: {hook} is your own, and was left as it is. Add this line at its start:\n{_CALL}"
    return (
        f"{_UNCHECKED}: core.hooksPath sends git to {folder}. Either run `git config core.hooksPath .git/hooks` in "
        f"{home.library}, or add this line at the start of {hook}:\n{_CALL}"
    )


def new_hook_problem(home: Home) -> str:
    """As `hook_problem`, but only once after each change to the hook or to git's settings, so it costs no process."""
    install_hook(home)
    folder = hooks_folder(home.library)
    if not folder.is_dir():
        return ""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/config")
    watched = [folder / "pre-push", folder.parent / "config", "~/.gitconfig", settings, "/etc/gitconfig"]
    stamp = " ".join(_modified(os.path.expanduser(path)) for path in map(str, watched)).encode()
    seen = home.state / "hook-seen"
    with suppress(OSError):
        if not seen.exists() or seen.read_bytes() != stamp:
            write_atomic(seen, stamp)
            return hook_problem(home)
    return ""


def _modified(path: str) -> str:
    try:
        return str(os.stat(path).st_ctime_ns)
    except OSError:
        return "-"


def _folder_that_git_uses(library: Path) -> Path:
    """This git, unlike growshell's others, runs with the user's settings."""
    import subprocess

    command = ["git", "--git-dir=.git", "config", "--type=path", "--default=.git/hooks", "core.hooksPath"]
    printed = subprocess.run(command, cwd=library, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return library / os.fsdecode(printed).removesuffix("\n")

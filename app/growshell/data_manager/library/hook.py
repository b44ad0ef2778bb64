"""The library's pre-push hook, which runs the privacy check.

It is two files. `pre-push` is written only where there is none, and calls the other, which is kept up to date and which
a hook of the user's own can call as well.
"""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from growshell.home import Home
from growshell.storage import write_atomic

CHECK_NAME = "growshell-pre-push"

_HOOK = f"""#!/bin/sh
exec "$(git rev-parse --git-common-dir)/hooks/{CHECK_NAME}" "$@"
"""
_CHECK = """#!/bin/sh
# Written by growshell, which writes it again when it or the home has moved.
python={python}
home={home}
if ! [ -d "$home/state" ] || ! "$python" -P -c 'import growshell.privacy' </dev/null 2>/dev/null; then
    echo "Nothing was pushed: growshell or its home has moved, so the privacy check cannot run." >&2
    echo "To mend this hook, run: growshell --home THIS_HOME doctor" >&2
    exit 1
fi
exec "$python" -P -m growshell privacy --home "$home" -- pre-push "$2"
"""


def hooks_folder(library: Path) -> Path:
    return library / ".git" / "hooks"


def install_hook(home: Home) -> None:
    """When all is in place this reads one small file. A library that cannot be written is left to `doctor`."""
    if not (home.library / ".git").is_dir():
        return
    folder = hooks_folder(home.library)
    check = os.fsencode(_CHECK.format(python=shlex.quote(sys.executable), home=shlex.quote(str(home.root))))
    with suppress(OSError):
        file = folder / CHECK_NAME
        if not os.access(file, os.X_OK) or file.read_bytes() != check:
            write_atomic(file, check, 0o755)
        if not os.path.lexists(folder / "pre-push"):
            write_atomic(folder / "pre-push", _HOOK.encode(), 0o755)

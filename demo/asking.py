"""Running the installed command as a user would."""

import shlex
import subprocess
import sys
from pathlib import Path


def ask(home: Path, request: str) -> bool:
    """Ask in a new process that has no terminal to put questions to. Returns whether it was answered."""
    print(f"\n$ growshell ask {shlex.quote(request)}", flush=True)
    command = [sys.executable, "-m", "growshell", "--home", str(home), "ask", request]
    return subprocess.run(command, cwd=home.parent, stdin=subprocess.DEVNULL, start_new_session=True).returncode == 0

"""Inside the sandbox: one run of the user's script, as a call of a function."""

import io
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import Any

_PARAMETER = re.compile(r"\{(\w+)\}")


def run_script(interpreter: str, text: str, usage: Mapping[str, Any], values: Mapping[str, Any]) -> str:
    """What it prints. Raises ValueError if it fails."""
    words = [
        word for group in usage["arguments"] for word in _words([group] if isinstance(group, str) else group, values)
    ]
    given, folder = values.get(usage["stdin"]) or "", values.get(usage["folder"]) or "."
    if interpreter == "python":
        return _run_python(text, words, given, folder)
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(text)
        script.flush()
        done = subprocess.run([interpreter, script.name, *words], input=given.encode(), cwd=folder, capture_output=True)
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}")
    return str(done.stdout, errors="replace")


def _words(group: list[str], values: Mapping[str, Any]) -> list[str]:
    """A group is left out if a value in it is None or False. True gives no word, and a list gives several."""
    words: list[str] = []
    for word in group:
        used = [values[name] for name in _PARAMETER.findall(word)]
        if any(value is None or value is False for value in used):
            return []
        if _PARAMETER.fullmatch(word) and isinstance(used[0], list | bool):
            words += map(str, used[0]) if isinstance(used[0], list) else []
        else:
            words.append(_PARAMETER.sub(lambda found: str(values[found[1]]), word))
    return words


def _run_python(text: str, words: list[str], given: str, folder: os.PathLike[str] | str) -> str:
    printed, errors = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True), io.StringIO()
    sys.argv, sys.stdin = ["script", *words], io.TextIOWrapper(io.BytesIO(given.encode()), "utf-8")
    scope = {"__name__": "__main__", "input": _read_line}
    try:
        with chdir(folder), redirect_stdout(printed), redirect_stderr(errors):
            exec(compile(text, "script", "exec", dont_inherit=True), scope)
    except SystemExit as ending:
        if ending.code:
            raise ValueError(errors.getvalue().strip() or str(ending.code)) from None
    finally:
        scope.clear()  # which closes the files that it left open
    printed.seek(0)
    return printed.read()


def _read_line(prompt: object = "") -> str:
    print(prompt, end="")
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.removesuffix("\n")

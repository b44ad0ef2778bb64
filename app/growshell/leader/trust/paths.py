"""Which paths a request means. A plain word may be the name of a folder by chance."""

from pathlib import Path

from growshell.generator.profiles.check import is_used_as_path
from growshell.leader.context import Context
from growshell.leader.looking import named_paths


def meant_paths(context: Context, text: str) -> dict[str, Path]:
    """A small model works on any path that it is told of, so it is first asked about each plain word."""

    def is_meant(name: str) -> bool:
        if context.profile.detailed or not name.replace(" ", "").isalnum():
            return True
        line = next((line for line in text.splitlines() if name in line), text)
        return is_used_as_path(context.shell, line, name)

    return {name: path for name, path in named_paths(context.shell, text).items() if is_meant(name)}

"""The code-structure tree that `tree --json` prints."""

from collections.abc import Iterable
from typing import Any

from growshell.data_manager.index.entries import Entry


def tree(entries: Iterable[Entry]) -> dict[str, Any]:
    root: dict[str, Any] = {"type": "dir", "children": {}}
    for entry in sorted(entries, key=lambda entry: entry.path):
        *folders, file = entry.location.rstrip("/").split("/")
        node = root
        for folder in folders:
            node = node["children"].setdefault(folder, {"type": "dir", "children": {}})
        node["children"][file] = _module(entry)
    return root


def _module(entry: Entry) -> dict[str, Any]:
    return {
        "type": "package" if entry.is_package else "file",
        "classes": [
            {
                "name": each.name,
                "members": list(each.members),
                "methods": [method.signature.name for method in each.methods],
            }
            for each in entry.classes
        ],
        "functions": [function.signature.name for function in entry.functions],
        "dependencies": list(entry.dependencies),
        "description": entry.description,
        "signatures": [str(function.signature) for function in entry.functions],
        "complexity": max((function.complexity for function in entry.functions), default=0),
        "maintainability": entry.maintainability,
        "lines": entry.lines,
        "problem": entry.problem or None,
    }

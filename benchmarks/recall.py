"""Shortlist recall at 5 on public tool-retrieval data, through the product's index and search.

    python -m benchmarks.recall --data FOLDER

Each tool becomes a capability with the tool's name, description and parameter names. Queries are split in two by a
hash of their text: one half tuned the weights and supplies the remembered phrasings, and the other is scored.
"""

import argparse
import gzip
import json
import keyword
import re
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from growshell.data_manager.index.cache import Index
from growshell.data_manager.library.names import safe_name
from growshell.data_manager.library.repository import Library
from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.search.shortlist import Search
from growshell.events import Event, Notice
from growshell.front import Unattended
from growshell.home import Home, open_home
from growshell.settings import load_settings, save_settings

PHRASINGS = 5
TARGETS = {"toole": 79, "bfcl": 94, "toole-phrasings": 90}


class Tool(NamedTuple):
    name: str
    description: str
    parameters: tuple[str, ...] = ()


class Query(NamedTuple):
    text: str
    tool: str

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % 2 == 1


class Telling(Unattended):
    def emit(self, event: Event) -> None:
        if isinstance(event, Notice):
            print(event.text)


def rows(file: Path) -> Iterator[Any]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def toole(data: Path) -> tuple[list[Tool], list[Query]]:
    tools = [Tool(row["tool"], row["description"]) for row in rows(data / "toole_tools.jsonl.gz")]
    return tools, [Query(row["query"], row["tool"]) for row in rows(data / "toole_queries.jsonl.gz")]


def bfcl(data: Path) -> tuple[list[Tool], list[Query]]:
    """The functions of every row that has an answer, in one pool. A name keeps its first description."""
    tools: dict[str, Tool] = {}
    queries = []
    for row in rows(data / "bfcl.jsonl.gz"):
        if row["answer"]:
            queries.append(Query(row["question"][0][-1]["content"], next(iter(row["answer"][0]))))
            for function in row["functions"]:
                tool = Tool(function["name"], function["description"], tuple(function["parameters"]["properties"]))
                tools.setdefault(tool.name, tool)
    return list(tools.values()), queries


def shelve(home: Home, tools: list[Tool]) -> dict[str, str]:
    """Commit a capability for each tool, and return the name that each got."""
    names: dict[str, str] = {}
    files = {}
    for tool in tools:
        words = re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", tool.name)
        name = names[tool.name] = safe_name(words, lambda name: name in names.values())
        parameters = ", ".join(each + "_" * keyword.iskeyword(each) for each in tool.parameters)
        files[f"tools/{name}.py"] = f"{tool.description!r}\n\n\ndef {name}({parameters}): ...\n".encode()
    Library(home).commit(files, "Add the tools")
    return names


def remember(home: Home, names: dict[str, str], queries: list[Query]) -> None:
    """Five phrasings for each tool, from the half that is not scored, in an order that is fixed but arbitrary."""
    shuffled = sorted({query for query in queries if not query.held_out}, key=lambda q: zlib.crc32(q.text.encode()))
    for tool, name in names.items():
        for query in [query for query in shuffled if query.tool == tool][:PHRASINGS]:
            Phrasings(home).remember(query.text, name, name, {}, replayable=False)


def measure(label: str, data: Path, words_alone: bool) -> str:
    tools, queries = bfcl(data) if label == "bfcl" else toole(data)
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(folder)
        if words_alone:
            save_settings(home, {"search_model": None})
        names = shelve(home, tools)
        if label == "toole-phrasings":
            remember(home, names, queries)
        search = Search(home, load_settings(home), Index(home, Library(home)), Telling())
        scored = [query for query in queries if query.held_out]
        hits = sum(names[query.tool] in [entry.name for entry in search.shortlist(query.text)] for query in scored)
    recall = hits / len(scored)
    margin = 1.96 * (recall * (1 - recall) / len(scored)) ** 0.5
    return f"| {label} | {len(tools)} | {len(scored)} | {100 * recall:.1f} ± {100 * margin:.1f} | {TARGETS[label]} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder of toole_*.jsonl.gz and bfcl.jsonl.gz")
    parser.add_argument("--only", choices=list(TARGETS))
    parser.add_argument("--words-alone", action="store_true", help="search with no embedding model")
    options = parser.parse_args()
    print("| Set | Tools | Queries | Recall at 5, % (95% interval) | Target |\n|---|---|---|---|---|")
    for label in [options.only] if options.only else TARGETS:
        print(measure(label, options.data, options.words_alone), flush=True)


if __name__ == "__main__":
    main()

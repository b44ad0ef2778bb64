"""Find capabilities by their names, signatures, descriptions and remembered phrasings."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from growshell.data_manager.index.cache import Index
from growshell.data_manager.index.entries import Entry
from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.search import keywords
from growshell.data_manager.search.cache_file import Damaged, connected
from growshell.data_manager.state.connections import Tool, connected_tools
from growshell.errors import Cancelled, StorageFailed
from growshell.events import Notice
from growshell.front import Front
from growshell.home import Home
from growshell.settings import Settings
from growshell.storage import read_record, write_record

if TYPE_CHECKING:
    from growshell.data_manager.search.embedder import Embedder

WORDS_ALONE_UP_TO = 40
WORD_MATCHES = 100
RETRY_SECONDS = 24 * 3600
_TOOLS_SHARD = -1


class Search:
    def __init__(self, home: Home, settings: Settings, index: Index, front: Front) -> None:
        self._home = home
        self._file = home.state / "search.sqlite"
        self._failure = home.state / "search-model.json"
        self._model = settings.search_model
        self._index = index
        self._phrasings = Phrasings(home)
        self._front = front
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()

    def shortlist(self, text: str, k: int = 5) -> list[Entry]:
        """The capabilities that may serve the request `text`, best first; none if nothing is related."""
        found: list[Entry] = []
        for name in self._query(lambda database: self._ranked(database, text)):
            if len(found) >= k:
                break
            entries = [] if ":" in name else self._index.named(name)
            if len(entries) > 1:
                self._front.emit(Notice(f"{entries[0].problem}, so neither is used. Rename or delete one of them."))
            else:
                found += entries
        return found

    def tools(self, text: str, k: int) -> list[Tool]:
        """Those of connected servers that rank among the best for the request, beside the capabilities."""
        tools = connected_tools(self._home)
        ranked = self._query(lambda database: self._ranked(database, text)) if tools else []
        return [tools[name] for name in ranked[: 2 * k] if name in tools][:k]

    def filter(self, text: str, limit: int = 50) -> list[str]:
        """Names for text that is still being typed, by words alone."""
        names = self._query(lambda database: keywords.names_matching(database, text, limit))
        return [name for name in names if ":" not in name]

    def _query(self, ask: Callable[[sqlite3.Connection], list[str]]) -> list[str]:
        phrased = self._phrasings.versions()
        versions = [mark and f"{mark} {phrased.get(shard)}" for shard, mark in enumerate(self._index.versions())]

        def attempt() -> list[str]:
            with connected(self._file, keywords.SCHEMA, keywords.FORMAT) as database:
                self._catch_up(database, versions)
                self._catch_up_with_tools(database)
                return ask(database)

        try:
            return attempt()
        except Damaged:
            self._file.unlink(missing_ok=True)
            return attempt()

    def _catch_up(self, database: sqlite3.Connection, versions: list[str | None]) -> None:
        seen = dict(database.execute("SELECT shard, version FROM shards"))
        stale = [shard for shard, version in enumerate(versions) if version is None or version != seen.get(shard, "")]
        if not stale:
            return
        with database:
            database.execute("BEGIN IMMEDIATE")
            for shard in stale:
                phrasings = self._phrasings.shard(shard)
                entries = {entry.name: entry for entry in self._index.shard(shard)}
                documents = [keywords.document_of(entry, phrasings.get(name, [])) for name, entry in entries.items()]
                keywords.replace_shard(database, shard, documents)
                database.execute("REPLACE INTO shards VALUES (?, ?)", [shard, versions[shard]])

    def _catch_up_with_tools(self, database: sqlite3.Connection) -> None:
        tools = connected_tools(self._home).values()
        version = " ".join(tool.digest[:12] for tool in tools)
        seen = database.execute("SELECT version FROM shards WHERE shard = ?", [_TOOLS_SHARD]).fetchone() or ("",)
        if seen != (version,):
            with database:
                database.execute("BEGIN IMMEDIATE")
                documents = [keywords.Document(tool.full_name, "", tool.description, []) for tool in tools]
                keywords.replace_shard(database, _TOOLS_SHARD, documents)
                database.execute("REPLACE INTO shards VALUES (?, ?)", [_TOOLS_SHARD, version])

    def _ranked(self, database: sqlite3.Connection, text: str) -> list[str]:
        by_words = keywords.word_scores(database, text, WORD_MATCHES)
        (count,) = database.execute("SELECT count(*) FROM documents").fetchone()
        if not self._model or count <= WORDS_ALONE_UP_TO or not text.strip():
            return list(by_words)
        if not (embedder := self._loaded(self._model)):
            return list(by_words)
        from growshell.data_manager.search import vectors

        vectors.embed_missing(database, embedder, self._model, self._front)
        return vectors.fused(by_words, vectors.similarities(database, embedder, self._model, text))

    def _loaded(self, model: str) -> Embedder | None:
        with self._loading:
            if self._embedder or self._failed_lately(model):
                return self._embedder
            try:
                from growshell.data_manager.search.embedder import Embedder

                self._embedder = Embedder(model, self._front)
            except Cancelled:
                raise
            except Exception as error:  # onnxruntime and tokenizers raise plain Exception
                cause = str(error).partition("\n")[0][:200].rstrip(".")
                told = f"The search model {model} is unavailable ({cause})."
                self._front.emit(Notice(f"{told} Search goes by words alone, and tries it again in a day."))
                with suppress(OSError):
                    write_record(self._failure, {"model": model, "time": time.time()})
            return self._embedder

    def _failed_lately(self, model: str) -> bool:
        try:
            failure = read_record(self._failure)
        except StorageFailed:
            return False
        return bool(failure and failure["model"] == model and abs(time.time() - failure["time"]) < RETRY_SECONDS)

"""Search by meaning: keep a vector for each capability, and rank by it and by words together."""

import json
import sqlite3
from collections.abc import Mapping

import numpy as np

from growshell.data_manager.catalogue import MAX_TEXT, Document
from growshell.data_manager.embedder import Embedder, Vectors, unit
from growshell.data_manager.words import words
from growshell.events import Progress
from growshell.front import Front

BATCH = 32
EMBEDDED_PHRASINGS = 8
WORD_WEIGHT = 0.1
"""What the best match by words adds to a cosine similarity."""
RELATED = 0.25
"""The cosine similarity that makes a capability related to a request with which it shares no word."""


def embed_missing(database: sqlite3.Connection, embedder: Embedder, model: str, front: Front) -> None:
    """Each batch is saved as it is done, so a cancelled first search loses nothing."""
    stale = database.execute("SELECT id, content FROM documents WHERE model < ?1 OR model > ?1", [model]).fetchall()
    for start in range(0, len(stale), BATCH):
        front.cancel.check()
        rows = [
            (model, _vector(Document(*json.loads(content)), embedder).tobytes(), number, content)
            for number, content in stale[start : start + BATCH]
        ]
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("UPDATE documents SET model = ?, vector = ? WHERE id = ? AND content = ?", rows)
        if len(stale) > BATCH:
            front.emit(Progress("Indexing the library for search", start + len(rows), len(stale), in_bytes=False))


def similarities(database: sqlite3.Connection, embedder: Embedder, model: str, text: str) -> dict[str, float]:
    (query,) = embedder.embed([text[:MAX_TEXT]])
    rows = database.execute("SELECT name, vector FROM documents WHERE +model = ?", [model])
    found: dict[str, float] = {}
    while batch := rows.fetchmany(1024):
        vectors = np.frombuffer(b"".join(vector for _, vector in batch), np.float32).reshape(len(batch), -1)
        found.update(zip((name for name, _ in batch), (vectors @ query).tolist(), strict=True))
    return found


def fused(by_words: Mapping[str, float], by_meaning: Mapping[str, float]) -> list[str]:
    """The related capabilities, best first."""
    best = max(by_words.values(), default=1.0)
    scores = {name: similarity for name, similarity in by_meaning.items() if similarity >= RELATED}
    scores |= {name: by_meaning.get(name, RELATED) + WORD_WEIGHT * score / best for name, score in by_words.items()}
    return sorted(scores, key=lambda name: (-scores[name], name))


def _vector(document: Document, embedder: Embedder) -> Vectors:
    described = f"{' '.join(words(document.name))}: {document.about}"
    return unit(embedder.embed([described, *document.phrasings[:EMBEDDED_PHRASINGS]]).mean(axis=0))

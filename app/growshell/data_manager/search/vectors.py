"""Search by meaning: keep a vector for each capability, and rank by it and by words together."""

import json
import sqlite3
from collections.abc import Mapping

import numpy as np

from growshell.data_manager.search.embedder import Embedder, Vectors, unit
from growshell.data_manager.search.keywords import MAX_TEXT, Document
from growshell.data_manager.search.words import words
from growshell.events import Progress
from growshell.front import Front

BATCH = 32
EMBEDDED_PHRASINGS = 8
NAME_WEIGHT, DESCRIPTION_WEIGHT = 0.4, 2.0
"""The shares in a capability's vector, where each phrasing has 1."""
REACH_WEIGHT, USUAL_LIKENESS = 0.8, 0.35
WORD_WEIGHT = 0.15
"""The most that a match by words adds to a cosine similarity."""
WEAK_MATCH = 10
"""A best BM25 score of this much earns half of `WORD_WEIGHT`."""
RELATED = 0.2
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
    scale = max(by_words.values(), default=0) + WEAK_MATCH
    scores = {name: similarity for name, similarity in by_meaning.items() if similarity >= RELATED}
    scores |= {name: by_meaning.get(name, RELATED) + WORD_WEIGHT * score / scale for name, score in by_words.items()}
    return sorted(scores, key=lambda name: (-scores[name], name))


def _vector(document: Document, embedder: Embedder) -> Vectors:
    name = " ".join(words(document.name))
    vectors = embedder.embed([name, f"{name}: {document.about}", *document.phrasings[:EMBEDDED_PHRASINGS]])
    centre = unit(NAME_WEIGHT * vectors[0] + DESCRIPTION_WEIGHT * vectors[1] + vectors[2:].sum(axis=0))
    return centre * np.float32(reach(vectors[1:]))


def reach(texts: Vectors) -> float:
    """Over 1 where a description and its phrasings differ much, since the next request will lie far out too."""
    if (count := len(texts)) < 2:
        return 1
    likeness = (float((texts @ texts.T).sum()) - count) / (count * (count - 1))
    return 1 + REACH_WEIGHT * (count - 1) / (count + 1) * (USUAL_LIKENESS - likeness)

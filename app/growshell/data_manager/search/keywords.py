"""The search cache: the words and vectors of each capability, in SQLite. It can always be rebuilt."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.search.words import stems, words

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS shards (shard INTEGER PRIMARY KEY, version TEXT);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, name TEXT UNIQUE, shard INT, content TEXT, model TEXT, vector BLOB
);
CREATE INDEX IF NOT EXISTS by_shard ON documents (shard);
CREATE INDEX IF NOT EXISTS by_model ON documents (model, name);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(name, about, phrasings, typed, tokenize = "ascii")
"""
MAX_PHRASINGS = 20
MAX_TEXT = 2_000
MAX_TERMS = 64


class Document(NamedTuple):
    name: str
    topic: str
    about: str
    """Its descriptions, and the names of its functions and their parameters."""
    phrasings: list[str]


def document_of(entry: Entry, phrasings: Sequence[str]) -> Document:
    described = dict.fromkeys([entry.description, *(function.description for function in entry.public)])
    names = dict.fromkeys(
        name
        for function in entry.public
        for name in (function.signature.name, *(parameter.name for parameter in function.signature.inputs))
        if name != entry.name
    )
    about = " ".join([*described, ", ".join(names).replace("_", " ")]).strip()
    return Document(entry.name, entry.topic, about[:MAX_TEXT], [text[:MAX_TEXT] for text in phrasings[:MAX_PHRASINGS]])


def replace_shard(database: sqlite3.Connection, shard: int, documents: Iterable[Document]) -> None:
    """A document that has not changed keeps its terms and its vector."""
    wanted = {json.dumps(document): document for document in documents}
    for number, content in database.execute("SELECT id, content FROM documents WHERE shard = ?", [shard]).fetchall():
        if not wanted.pop(content, None):
            database.execute("DELETE FROM documents WHERE id = ?", [number])
            database.execute("DELETE FROM terms WHERE rowid = ?", [number])
    for content, document in wanted.items():
        row = [document.name, shard, content]
        number = database.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, '', NULL)", row).lastrowid
        texts = (document.name, document.about, " ".join(document.phrasings))
        typed = dict.fromkeys(words(" ".join([document.topic, *texts])))
        database.execute(
            "INSERT INTO terms (rowid, name, about, phrasings, typed) VALUES (?, ?, ?, ?, ?)",
            [number, *(" ".join(stems(text)) for text in texts), " ".join(typed)],
        )


def word_scores(database: sqlite3.Connection, text: str, limit: int) -> dict[str, float]:
    """BM25 for the best matches of any word of `text`, best first. A bare number is a value, and relates nothing."""
    terms = [term for term in dict.fromkeys(stems(text[:MAX_TEXT])) if not term.isdigit()][:MAX_TERMS]
    if not terms:
        return {}
    query = "{name about phrasings}: (" + " OR ".join(f'"{term}"' for term in terms) + ")"
    return dict(_ranked(database, query, limit))


def names_matching(database: sqlite3.Connection, text: str, limit: int) -> list[str]:
    """Names that start with `text`, then those that hold it, then capabilities with a word for each of its words."""
    typed = "_".join(text[:MAX_TEXT].lower().replace("-", " ").split()).encode(errors="replace").decode()
    by_name = (
        "SELECT name FROM documents WHERE instr(lower(name), ?1) ORDER BY instr(lower(name), ?1) > 1, name LIMIT ?2"
    )
    names = [name for (name,) in database.execute(by_name, [typed, limit])]
    if len(names) < limit and (terms := words(text[:MAX_TEXT])[:MAX_TERMS]):
        query = " AND ".join("(" + " OR ".join([f'"{t}"*', *(f'"{s}"' for s in stems(t))]) + ")" for t in terms)
        names += [name for name, _ in _ranked(database, query, limit)]
    return list(dict.fromkeys(names))[:limit]


def _ranked(database: sqlite3.Connection, query: str, limit: int) -> list[tuple[str, float]]:
    return database.execute(
        "SELECT documents.name, score FROM documents JOIN"
        " (SELECT rowid, -bm25(terms, 2, 1, 1, 0.1) AS score FROM terms"
        " WHERE terms MATCH ? ORDER BY score DESC LIMIT ?)"
        " AS hits ON documents.id = hits.rowid ORDER BY score DESC, documents.name",
        [query, limit],
    ).fetchall()

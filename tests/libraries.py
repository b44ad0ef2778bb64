"""Small libraries for the tests of lineage and sharing. They are committed directly, which is quicker than the gate."""

import hashlib

from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.repository import Library
from growshell.home import open_home
from growshell.settings import save_settings


def module(body, header="", about="Do a job."):
    return f'{header}"""{about}"""\n\n{body.strip()}\n'


def asking_for(**needs):
    """A PEP 723 header."""
    lines = [f"# dependencies = {needs.pop('packages', [])}", "# [tool.growshell]"]
    return "\n".join(["# /// script", *lines, *(f"# {key} = {values}" for key, values in needs.items()), "# ///\n"])


def checks(name, *claims, functions=None):
    """A pytest file with a test for each claim, numbered as the generator numbers them."""
    cases = (f"\n\ndef test_{name}_{number}():\n    assert {claim}\n" for number, claim in enumerate(claims, 1))
    return f"from {name} import {functions or name}\n" + "".join(cases)


def files_of(name, source, tests="", topic="text", **claimed):
    digest = hashlib.sha256(source.encode()).hexdigest()
    evidence = Evidence(digest, "built", tests=tests.count("def test"), **claimed)
    return {
        f"{topic}/{name}.py": source.encode(),
        f"{topic}/test_{name}.py": tests.encode() or None,
        f"{topic}/{name}.evidence.json": evidence.to_bytes(),
    }


def stock(home, name, source, tests="", **claimed):
    """Commit one capability, and return the commit."""
    return Library(home).commit(files_of(name, source, tests, **claimed), f"Stock {name}")


def other_home(folder):
    home = open_home(folder)
    save_settings(home, {"search_model": None, "model_profile": "strong"})
    return home


def slugify(expression='"-".join(text.lower().split())'):
    return module(f"def slugify(text: str) -> str:\n    return {expression}", about="Make a slug of a text.")


SLUGIFY = slugify()
SLUG_CLAIM = 'slugify("A b") == "a-b"'
SLUGIFY_TESTS = checks("slugify", SLUG_CLAIM)
PERMALINK = module(
    'from slugify import slugify\n\n\ndef permalink(title: str) -> str:\n    return "/" + slugify(title)',
    about="Make the link to a post.",
)
PERMALINK_TESTS = checks("permalink", 'permalink("A b") == "/a-b"')
NOTES = module(
    "from tinydb import TinyDB\n\n\n"
    'def add_note(db: TinyDB, text: str) -> int:\n    """Keep a note."""\n'
    '    number = db.insert({"text": text})\n'
    '    if not text:\n        raise ValueError("empty")\n    return number\n\n\n'
    'def list_notes(db: TinyDB) -> list[str]:\n    """List the notes."""\n'
    '    return [row["text"] for row in db.all()]',
    about="Keep notes.",
)
APPEND = module(
    "from pathlib import Path\n\n\ndef append_line(file: Path, line: str) -> None:\n"
    '    with file.open("a") as out:\n        out.write(line + "\\n")'
)
TOTAL = module("def total(rows: list[dict], column: str) -> float:\n    return sum(row[column] for row in rows)")
FETCH = "import requests\n\n\ndef fetch(path: str) -> str:\n    return requests.get('http://HOST' + path).text"


def fetch(host):
    return module(FETCH.replace("HOST", host), asking_for(hosts=[host]))

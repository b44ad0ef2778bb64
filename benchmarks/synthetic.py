"""A library of any size, made quickly, for the benchmarks that measure growth.

Capability 0 is always `scale_invoice_price`, whose one function takes `amount: float`.
"""

import hashlib

from growshell.data_manager.index.cache import Index
from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.repository import Library
from growshell.home import Home

VERBS = "scale adjust estimate project discount inflate weight rebase normalise forecast".split()  # noqa: SIM905
TOPICS = (  # noqa: SIM905
    "invoice garden engine recipe flight parcel battery river harvest salary concert bridge tunnel orchard bakery "
    "library glacier market rocket clinic stadium vineyard quarry harbour factory forest school museum canal desert "
    "kitchen railway island volcano theatre satellite reservoir warehouse pipeline telescope"
).split()
MEASURES = (  # noqa: SIM905
    "price mass height volume speed area load cost depth yield pressure duration density power flow margin width "
    "budget demand output noise income length capacity distance"
).split()


def synthetic_capability(number: int) -> tuple[Entry, dict[str, bytes]]:
    """Capability `number`, as an entry that holds its name and topic, and its files."""
    rest, topic = divmod(number, len(TOPICS))
    rest, measure = divmod(rest, len(MEASURES))
    series, verb = divmod(rest, len(VERBS))
    name = f"{VERBS[verb]}_{TOPICS[topic]}_{MEASURES[measure]}" + (f"_{series + 1}" if series else "")
    description = f"{VERBS[verb].capitalize()} the {MEASURES[measure]} of a {TOPICS[topic]}."
    factor = number + 2
    source = f'"""{description}"""\n\n\ndef {name}(amount: float) -> float:\n    return amount * {factor}\n'.encode()
    tests = f"from {name} import {name}\n\n\ndef test_two():\n    assert {name}(2) == {2 * factor}\n".encode()
    entry = Entry(name, TOPICS[topic])
    evidence = Evidence(hashlib.sha256(source).hexdigest(), "added", description, tests=1)
    return entry, {entry.path: source, entry.tests_path: tests, entry.evidence_path: evidence.to_bytes()}


def synthetic_library(home: Home, n: int) -> list[str]:
    """Commit and index `n` distinct capabilities, each with a test and evidence, and return their names."""
    library = Library(home)
    capabilities = [synthetic_capability(number) for number in range(n)]
    files = {path: content for _, files in capabilities for path, content in files.items()}
    library.commit({}, "Start the library")
    for path, content in files.items():
        (library.root / path).parent.mkdir(exist_ok=True)
        (library.root / path).write_bytes(content)
    # Plain git, since `Library.commit` would sync each file to the disk; its objects go into one pack.
    library.git("-c", "core.bigFileThreshold=1", "add", "--all")
    library.git("commit", "--quiet", "--allow-empty", "--message", f"Add {n} synthetic capabilities")
    Index(home, library).refresh()
    return [entry.name for entry, _ in capabilities]

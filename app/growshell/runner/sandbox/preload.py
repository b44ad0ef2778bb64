"""Which modules the warden should import, so that its guests need not.

It also lets Python cache their bytecode, which a confined guest cannot write.
"""

import re
from collections.abc import Iterable

GUEST = "growshell.runner.sandbox.guest"
_LIBRARIES = ("requests", "tinydb")
_STANDARD = (
    *("base64", "calendar", "csv", "dataclasses", "decimal", "difflib", "fractions", "hashlib", "html", "random"),
    *("secrets", "shutil", "statistics", "string", "tempfile", "textwrap", "unicodedata", "uuid", "zipfile"),
    *("subprocess", "urllib.parse", "zoneinfo"),
)


def imported_by(sources: Iterable[str]) -> tuple[str, ...]:
    """Only names from the lists above: a wrong guess costs time and nothing else."""
    lines = (line for source in sources for line in source.splitlines() if "import " in line)
    words = set(re.findall(r"[\w.]+", " ".join(lines)))
    words |= {word.partition(".")[0] for word in words}
    return tuple(name for name in (*_STANDARD, *_LIBRARIES) if name in words)

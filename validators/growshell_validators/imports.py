"""Which import a name needs, and how a block of imports is written."""

import ast
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from growshell_validators.syntax import name_imported
from growshell_validators.trees import module_tree

_MEMBERS = {
    "base64": "b64decode b64encode",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": "Callable Iterable Iterator Mapping Sequence",
    "dataclasses": "dataclass",
    "datetime": "UTC date datetime timedelta timezone",
    "decimal": "Decimal ROUND_HALF_UP",
    "fractions": "Fraction",
    "functools": "cache cmp_to_key lru_cache partial reduce",
    "heapq": "heapify heappop heappush nlargest nsmallest",
    "io": "BytesIO StringIO",
    "itertools": "accumulate chain combinations groupby pairwise permutations zip_longest",
    "math": "ceil cos factorial floor gcd isclose isqrt lcm log10 log2 pi radians sin sqrt tan",
    "operator": "itemgetter",
    "pathlib": "Path",
    "random": "randint shuffle",
    "statistics": "mean median stdev",
    "string": "ascii_letters ascii_lowercase ascii_uppercase punctuation",
    "tinydb": "Query TinyDB where",
    "tinydb.storages": "MemoryStorage",
    "typing": "Any Dict List Literal NamedTuple Optional Set Tuple Union",
    "urllib.parse": "parse_qs quote quote_plus unquote urlencode urljoin urlparse",
    "uuid": "uuid4",
    "zoneinfo": "ZoneInfo",
}
_HOME_OF = {name: module for module, names in _MEMBERS.items() for name in names.split()}
_MODULES = (sys.stdlib_module_names - {"this", "antigravity"}) | {"requests", "tinydb", "pytest", "time_machine"}
_SUBMODULES = {"urllib": "urllib.parse", "xml": "xml.etree.ElementTree"}


class Import(NamedTuple):
    """One imported name. `origin` is empty for a plain `import name`."""

    origin: str
    name: str
    alias: str = ""

    @property
    def binds(self) -> str:
        return name_imported(ast.alias(self.name, self.alias or None))


def imports_in(statements: Iterable[ast.stmt]) -> list[Import]:
    return [
        Import(_origin(statement), alias.name, alias.asname or "")
        for statement in statements
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
    ]


def _origin(statement: ast.Import | ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "") if isinstance(statement, ast.ImportFrom) else ""


def import_for(name: str, *, dotted: bool, known: Mapping[str, str]) -> Import | None:
    """The import that an undefined name most likely lacks. Only a name that is used with a dot can be a module."""
    if name in known:
        return next((found for found in imports_in(module_tree(known[name]).body) if found.binds == name), None)
    if name in _HOME_OF:
        return Import(_HOME_OF[name], name)
    return Import("", _SUBMODULES.get(name, name)) if dotted and name in _MODULES else None


def import_block(imports: Iterable[Import]) -> str:
    """Sorted and merged, with the standard library first."""
    sections: dict[int, dict[tuple[bool, str], list[str]]] = {}
    for origin, name, alias in sorted(set(imports)):
        top = (origin or name).partition(".")[0]
        section = 0 if top == "__future__" else 1 if top in sys.stdlib_module_names else 2
        written = f"{name} as {alias}" if alias else name
        line = f"from {origin} import " if origin else f"import {written}"
        if name == "*":
            line, written = f"{line}*", ""
        sections.setdefault(section, {}).setdefault((bool(origin), line), []).append(written if origin else "")
    return "\n".join(
        "".join(f"{line}{', '.join(names)}\n" for (_, line), names in sorted(lines.items()))
        for _, lines in sorted(sections.items())
    )

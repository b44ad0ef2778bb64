"""One file that runs a capability where growshell is not installed.

It carries growshell's own readers of options and tables, so that the same input gives the same result in both.
"""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.library.header import with_needs
from growshell.runner.access import Code
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.sandbox.jobs import Program
from growshell_validators.trees import module_tree

_ENTRY = "growshell.sharing.standalone"
_TABLES, _DATA = "growshell.runner.tables", "growshell.runner.sandbox"
_MODEL = "growshell.sharing.standalone_model"
_STATE = "growshell.data_manager"
"""A script has no home, and so no remembered answers."""
_OUR_IMPORT = re.compile(r"^( *from )(growshell(?:_validators)?\b)", re.MULTILINE)
_DISTRIBUTIONS = {
    "requests": "requests",
    "tinydb": "tinydb",
    "zoneinfo": "tzdata",
    "chardet": "chardet",
    "python_calamine": "python-calamine",
    "xlrd": "xlrd",
}
"""What growshell provides without being asked, by the module that needs it."""

_LAUNCHER = '''

class Bundled:
    """Imports the modules above."""

    def find_spec(self, name, path, target=None):
        is_package = name in FOLDERS or any(other.startswith(f"{name}.") for other in MODULES)
        return ModuleSpec(name, self, is_package=is_package) if name in MODULES else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile(MODULES[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


if __name__ == "__main__":
    sys.meta_path.insert(0, Bundled())
    own = [source for name, source in MODULES.items() if not name.startswith("_growshell")]
    sys.exit(import_module(ENTRY).main(NAME, FUNCTIONS, TEXT_DATA, own, sys.argv[1:]))
'''


def script_of(code: Code, pins: Sequence[str]) -> str:
    """`pins` are the versions of its packages that it was tested with, if it has been given them."""
    entry = code.modules[code.name].entry
    parameters = [parameter for function in entry.public for parameter in function.signature.parameters]
    takes_rows = any(parse_type(each.annotation).is_rows for each in parameters if not each.fixture)
    unused: tuple[str, ...] = (_STATE,)
    if not takes_rows:
        unused += (_TABLES,)
    if not any(each.is_data for each in parameters):
        unused += (_DATA,)
    if not code.needs.model:
        unused += (_MODEL,)
    own = Program(code.name, code.modules[code.name].source, {name: each.source for name, each in code.modules.items()})
    modules = {name: with_needs(source, Needs()) for name, source in own.sources.items()}
    # Under other names, so that the script means the same where growshell is installed.
    modules |= {f"_{name}": _OUR_IMPORT.sub(r"\1_\2", source) for name, source in _support(unused).items()}
    functions = {
        each.signature.name: (
            " ".join((each.description or entry.description).split()),
            [*map(tuple, each.signature.parameters)],
        )
        for each in entry.public
    }
    imported = {name.partition(".")[0] for source in modules.values() for name in _imports(source)}
    if not any("zoneinfo" in module.source for module in code.modules.values()):
        imported.discard("zoneinfo")  # our own modules need a zone only to give back one that the capability made
    provided = [f"{name}>={version(name)}" for module, name in _DISTRIBUTIONS.items() if module in imported]
    lines = [
        "# /// script",
        '# requires-python = ">=3.11"',
        f"# dependencies = {json.dumps([*(pins or code.needs.packages), *provided])}",
        "# ///",
        f'"""{code.name}, exported from growshell. It runs with NO SANDBOX. See --help for its options."""',
        "",
        "import sys",
        "from importlib import import_module",
        "from importlib.machinery import ModuleSpec",
        "",
        f"NAME = {code.name!r}",
        f"FUNCTIONS = {functions!r}",
        f"TEXT_DATA = {code.text_data}  # whether stored dates and the like come back as text",
        f"FOLDERS = {sorted(own.all_folders)!r}",
        f"ENTRY = '_{_ENTRY}'",
        "MODULES = {}  # the capability, those that it imports, and then the command line",
        *(f"\nMODULES[{name!r}] = {as_literal(source)}" for name, source in modules.items()),
    ]
    return "\n".join(lines) + "\n" + _LAUNCHER


def as_literal(text: str) -> str:
    """A string literal that reads as the text does, and in which no line looks like a PEP 723 header."""
    escaped = re.sub(r"\\|[^\n -~]", lambda found: _escaped(found[0]), text)
    escaped = re.sub(r"'(?='|\Z)", r"\\'", escaped).replace("\n# ///", "\n\\x23 ///")
    return f"'''{escaped}'''"


def _escaped(character: str) -> str:
    return character if character.isprintable() and character != "\\" else ascii(character)[1:-1]


def _support(unused: tuple[str, ...]) -> Mapping[str, str]:
    found: dict[str, str] = {}
    waiting = [_ENTRY]
    while waiting:
        name = waiting.pop()
        if name.startswith("growshell") and name not in found and not name.startswith(unused):
            spec = find_spec(name)
            assert spec and spec.origin
            found[name] = Path(spec.origin).read_text(encoding="utf-8")
            waiting += [name.rpartition(".")[0], *_imports(found[name])]
    return found


def _imports(source: str) -> Iterator[str]:
    for node in ast.walk(module_tree(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module

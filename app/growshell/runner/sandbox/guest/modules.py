"""The program's modules, which arrive as source, and their failures."""

import errno
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType

from growshell.runner.sandbox.protocol import Code
from growshell.runner.values import BadValue

MESSAGE_CHARACTERS = 2000
TRACE_FRAMES = 8


class _Sources:
    """A finder and loader, in the sense of importlib."""

    def __init__(self, sources: Mapping[str, str], folders: frozenset[str]) -> None:
        self._sources, self._folders = sources, folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in self._sources and name not in sys.stdlib_module_names:
            return ModuleSpec(name, self, is_package=name in self._folders)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"{module.__name__}.py"
        exec(compile(self._sources[module.__name__], module.__file__, "exec", dont_inherit=True), vars(module))

    def get_source(self, name: str) -> str:
        return self._sources[name]


def install(code: Code) -> None:
    if code.packages:
        libraries = (at for at, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(libraries, len(sys.path)), code.packages)
    for name in code.sources.keys() - sys.stdlib_module_names:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, _Sources(code.sources, code.folders))


def fault_of(error: BaseException, sources: Mapping[str, str]) -> tuple[str, str, str, str]:
    """The fields of a Fault."""
    name, trace = type(error).__name__, _trace(error, sources)
    if isinstance(error, MemoryError):
        error.__traceback__ = None  # its frames hold the memory
        return "memory", "It was stopped at the memory limit.", name, trace
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return "output", "It was stopped at the limit on the size of a file.", name, trace
    if isinstance(error, SystemExit):
        return "exception", f"It called exit({error.code!r:.200}) instead of returning.", name, trace
    if isinstance(error, BadValue):
        return "exception", f"Its result cannot be used: {error}.", name, trace
    return "exception", f"{name}: {error}"[:MESSAGE_CHARACTERS].removesuffix(": "), name, trace


def _trace(error: BaseException, sources: Mapping[str, str]) -> str:
    places = []
    entry = error.__traceback__
    while entry:
        places.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno))
        entry = entry.tb_next
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    own = [(file, line) for file, line in dict.fromkeys(places) if line and file.removesuffix(".py") in sources]
    return "\n".join(
        f"{file}:{line}: " + "".join(sources[file.removesuffix(".py")].split("\n")[line - 1 : line]).strip()
        for file, line in own[-TRACE_FRAMES:]
    )

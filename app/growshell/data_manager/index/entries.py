"""What the index knows about one capability."""

from typing import NamedTuple

from growshell_validators.signature import Signature


class Function(NamedTuple):
    signature: Signature
    description: str
    line: int
    complexity: int


class Class(NamedTuple):
    name: str
    members: tuple[str, ...]
    methods: tuple[Function, ...]
    line: int


class Needs(NamedTuple):
    """What a module's PEP 723 header asks for."""

    packages: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    model: bool = False

    def __bool__(self) -> bool:
        return any(self)

    @property
    def names(self) -> list[str]:
        return [*self.packages, *self.hosts, *self.secrets, *self.programs, *(["the model"] if self.model else [])]

    def plus(self, other: "Needs") -> "Needs":
        def both(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(ours + theirs))

        return Needs(
            both(self.packages, other.packages),
            both(self.hosts, other.hosts),
            both(self.secrets, other.secrets),
            both(self.programs, other.programs),
            self.model or other.model,
        )


class Entry(NamedTuple):
    name: str
    topic: str
    """Its folder in the library, such as `text` or `units/temperature`."""
    description: str = ""
    functions: tuple[Function, ...] = ()
    classes: tuple[Class, ...] = ()
    dependencies: tuple[str, ...] = ()
    """The top-level names of the modules that it imports."""
    needs: Needs = Needs()
    maintainability: float = 0.0
    lines: int = 0
    digest: str = ""
    """The SHA-256 of the source bytes, in hex."""
    problem: str = ""
    """Why it cannot be used, such as a hand edit that doesn't parse."""
    is_package: bool = False

    @property
    def path(self) -> str:
        """What the library reads and commits it under, also if it is a package."""
        return self._beside(f"{self.name}.py")

    @property
    def location(self) -> str:
        """Where the user finds it."""
        return self._beside(f"{self.name}/") if self.is_package else self.path

    @property
    def tests_path(self) -> str:
        return self._beside(f"test_{self.name}.py")

    @property
    def evidence_path(self) -> str:
        return self._beside(f"{self.name}.evidence.json")

    @property
    def recordings_path(self) -> str:
        return self._beside(f"{self.name}.recordings.json")

    @property
    def public(self) -> tuple[Function, ...]:
        return tuple(function for function in self.functions if not function.signature.name.startswith("_"))

    def _beside(self, file: str) -> str:
        return f"{self.topic}/{file}" if self.topic else file

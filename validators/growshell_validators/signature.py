"""A function's typed signature, as text that is never evaluated."""

from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    annotation: str
    default: str | None = None
    """The source of the default value, if there is one."""

    def __str__(self) -> str:
        typed = f"{self.name}: {self.annotation}" if self.annotation else self.name
        return typed if self.default is None else f"{typed} = {self.default}"

    @property
    def is_data(self) -> bool:
        """Whether the runner fills it with the capability's own data."""
        return "TinyDB" in self.annotation

    @property
    def is_model(self) -> bool:
        """Whether the runner fills it with the user's model."""
        return self.name == "model" and "Callable" in self.annotation

    @property
    def fixture(self) -> str:
        """What a test passes for it. Empty if it is an input."""
        return "db" if self.is_data else "model" if self.is_model else ""


class Signature(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    returns: str

    def __str__(self) -> str:
        call = f"{self.name}({', '.join(map(str, self.parameters))})"
        return f"{call} -> {self.returns}" if self.returns else call

    @property
    def keeps_data(self) -> bool:
        return any(parameter.is_data for parameter in self.parameters)

    @property
    def uses_model(self) -> bool:
        return any(parameter.is_model for parameter in self.parameters)

    @property
    def is_stream(self) -> bool:
        return self.returns.partition("[")[0].endswith(("Iterator", "Generator", "Iterable"))

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        """The parameters that a caller gives values for."""
        return tuple(parameter for parameter in self.parameters if not parameter.fixture)

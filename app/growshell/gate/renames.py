"""What follows a rename in the private state: phrasings, schedules and pins."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from growshell.data_manager.state.pins import changing_pins
from growshell.data_manager.state.schedules import changing_schedules
from growshell.shell import Shell


class Rename(NamedTuple):
    capability: str
    kind: Literal["capability", "function", "field"]
    """A field is a parameter, a field of the records, or both."""
    old: str
    new: str

    def inverse(self) -> "Rename":
        return self._replace(old=self.new, new=self.old)

    def of_call(self, capability: str, function: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if capability == self.capability and self.kind == "capability":
            capability = self.new
        elif capability == self.capability and self.kind == "function":
            function = self.of_name(function)
        elif capability == self.capability:
            arguments = {self.of_name(name): value for name, value in arguments.items()}
        return {"capability": capability, "function": function, "arguments": dict(arguments)}

    def of_name(self, name: str) -> str:
        return self.new if name == self.old else name


def follow(shell: Shell, renames: Sequence[Rename]) -> None:
    for rename in renames:
        shell.phrasings.rewrite(rename.capability, rename.of_call)
        with changing_schedules(shell.home) as schedules:
            for key, schedule in schedules.items():
                call = rename.of_call(schedule.capability, schedule.function, schedule.arguments)
                schedules[key] = schedule._replace(**call)
        with changing_pins(shell.home) as pins:
            for place, pin in enumerate(pins):
                pins[place] = pin._replace(**rename.of_call(pin.capability, pin.function, pin.arguments))

"""How a delegated build grows with its number of modules. The model is scripted, so this is growshell's own time."""

import json
import re
import tempfile
import time
from collections.abc import Generator, Sequence
from dataclasses import replace
from unittest.mock import patch

import click

from growshell.evolution.tasks.package import inputs_for
from growshell.evolution.tasks.queue import BUILD, start_task
from growshell.front import Unattended
from growshell.home import open_home
from growshell.models.interface import Prompt, Reply
from growshell.settings import load_settings
from growshell.shell import Shell

NAME = "adder"
WIDTH, DEPTH = 4, 4


def tree_of(count: int) -> list[str]:
    """One path goes to the full depth with every part that it can have. Further modules fill the levels."""
    every = [NAME]
    for module in every:
        every += [f"{module}.p{number}" for number in range(WIDTH)] if module.count(".") < DEPTH else []
    spine = [module for module in every if re.fullmatch(rf"{NAME}(\.p0)*(\.p\d)?", module)]
    return list(dict.fromkeys([*spine, *every]))[:count]


class Scripted:
    """Each module adds the number to what its parts give."""

    name, remote = "scripted", True

    def __init__(self, modules: list[str]) -> None:
        self._modules = modules
        self.largest = 0

    def replies(self, prompts: Sequence[Prompt]) -> Generator[Reply]:
        for prompt in prompts:
            text = "\n".join(message.content for message in prompt.messages)
            self.largest = max(self.largest, len(text))
            module = re.findall(r"(?:You manage|It is) the module ([\w.]+\w)", text)[-1]
            yield from [Reply(prompt, self._reply(prompt.purpose, module))] * prompt.samples

    def _reply(self, purpose: str, module: str) -> str:
        if purpose == "manager":
            parts = [
                {
                    "name": part[-2:],
                    "objective": "Add.",
                    "functions": [_function(part)],
                    "split": bool(self._parts(part)),
                }
                for part in self._parts(module)
            ]
            return json.dumps({"parts": parts, "functions": [_function(module)]})
        if purpose == "tests":
            size = sum(each.startswith(module) for each in self._modules)
            return "\n".join(f"assert {_called(module)}({number}) == {number * size}" for number in (1, 2, 5, 9))
        total = " + ".join(["number", *(f"{_called(part)}(number)" for part in self._parts(module))])
        return f"def {_called(module)}(number):\n    return {total}"

    def _parts(self, module: str) -> list[str]:
        return [each for each in self._modules if each.rpartition(".")[0] == module]


def _called(module: str) -> str:
    return module.replace(".", "_")


def _function(module: str) -> dict[str, str]:
    return {
        "description": "Add the number to what each part gives.",
        "signature": f"{_called(module)}(number: int) -> int",
    }


def measure(count: int) -> tuple[float, int]:
    model = Scripted(tree_of(count))
    with tempfile.TemporaryDirectory() as folder, patch("growshell.models.choice.open_model", return_value=model):
        home = open_home(folder)
        shell = Shell(
            home, Unattended(), replace(load_settings(home), model_profile="strong", candidates=2, test_sets=1)
        )
        began = time.monotonic()
        outcome = start_task(shell, BUILD, NAME, inputs_for(shell, NAME, "Add numbers."))
        seconds = time.monotonic() - began
    click.echo(
        f"{outcome.error or outcome.notes[0]} {seconds:.1f} s; the largest prompt has {model.largest:,} characters"
    )
    return seconds, model.largest


@click.command()
def main() -> None:
    small, large = measure(20), measure(200)
    click.echo(f"Ratios: {large[0] / small[0]:.1f} in time, {large[1] / small[1]:.2f} in the largest prompt")


if __name__ == "__main__":
    main()

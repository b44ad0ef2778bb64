"""The resources that are in force: a library's overrides, over what growshell ships."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace

from jinja2 import TemplateError

from growshell.models.interface import Message
from growshell.prompts import render, render_text
from growshell.resources.catalog import SETTINGS, kind_of, shipped, shipped_names
from growshell.resources.checks import problems_of, whole_prompt
from growshell.settings import Settings, defaults


class Resources:
    def __init__(self, overrides: Mapping[str, str], notice: Callable[[str], None]) -> None:
        """An override that cannot be used is set aside."""
        self.overrides = dict(overrides)
        self.unusable: dict[str, str] = {}
        """Why each was set aside."""
        self._notice = notice
        for name, text in overrides.items():
            if problems := problems_of(name, text):
                self.set_aside(name, problems[0])

    def set_aside(self, name: str, problem: str) -> None:
        if self.overrides.pop(name, None) is not None:
            self.unusable[name] = problem
            self._notice(f"The library's own {name} is set aside: {problem}. `growshell harness` has the details.")

    def names(self) -> list[str]:
        return list(dict.fromkeys([*shipped_names(), *sorted(self.overrides)]))

    def text(self, name: str) -> str:
        return self.overrides.get(name) or shipped(name)

    def render(self, name: str, /, **values: object) -> tuple[Message, ...]:
        if text := self.overrides.get(name):
            try:
                return render_text(whole_prompt(name, text), values)
            except (TemplateError, TypeError) as error:
                self.set_aside(name, str(error))
        return render(name, **values)

    def roles(self, job: str) -> dict[str, str]:
        """Those of a coder or a tester, by name."""
        names = [name for name in self.names() if kind_of(name) == "role" and name.startswith(f"{job}.")]
        return {name: self.text(name).strip() for name in names}

    def applied_to(self, settings: Settings) -> Settings:
        """What the user has set in their config goes before the library's settings."""
        values = {key: value for name in SETTINGS for key, value in json.loads(self.overrides.get(name, "{}")).items()}
        usual = defaults()
        changes = {name: value for name, value in values.items() if getattr(settings, name) == usual[name]}
        return replace(settings, **changes)

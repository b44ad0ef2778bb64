"""project: have a package built by delegation, for a job that is too large for one module."""

from typing import Literal

from growshell.data_manager.library.names import safe_name
from growshell.evolution.tasks.package import inputs_for
from growshell.evolution.tasks.queue import BUILD, start_task
from growshell.leader.actions.action import Action
from growshell.leader.context import Context
from growshell.outcome import Outcome


class BuildProject(Action):
    action: Literal["project"]
    name: str
    brief: str
    topic: str = "general"

    @property
    def title(self) -> str:
        return f"build the package {self.name}"

    def carry_out(self, context: Context) -> Outcome:
        shell = context.shell
        name = safe_name(self.name, lambda each: bool(shell.index.named(each)))
        budget = shell.settings.task_token_budget
        context.confirm(f"This is a large build, of up to {budget:,} tokens. Start it, as {name}?", self.brief)
        brief = f"{self.brief}\n\nIn the user's words: {context.request.text}"
        return start_task(shell, BUILD, name, inputs_for(shell, name, brief, topic=self.topic))

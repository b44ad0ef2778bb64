"""app: plan and build a whole application, with its screen and its sentences."""

from typing import ClassVar, Literal

from growshell.data_manager.library.names import safe_topic
from growshell.events import Planned
from growshell.evolution.apps import build_app
from growshell.gate.proposal import Proposal, Version
from growshell.gate.submit import submit
from growshell.generator.app_plan import plan_app
from growshell.leader.actions.action import Action
from growshell.leader.actions.run import Run
from growshell.leader.context import Context, Mistake
from growshell.leader.placing import free_name
from growshell.outcome import Outcome
from growshell.screens.sentences import sentences_in_words


class BuildApp(Action):
    action: Literal["app"]
    name: str
    topic: str = "apps"
    wish: str = ""
    """What it is to do, where the request does not say it by itself."""

    small_form: ClassVar = ("action", "name")

    @property
    def title(self) -> str:
        return f"build the app {self.name}"

    def carry_out(self, context: Context) -> Outcome | None:
        shell, text, profile = context.shell, context.request.text, context.profile
        if self.name.isidentifier() and shell.index.named(self.name):
            context.progress.found.append(self.name)
            raise Mistake(f"{self.name} is there already. Use it, open it or change it, or else give another name")
        name = free_name(shell, self.name)
        context.confirm_after_content(f"build the app {name}")
        shell.status("Planning the app")
        background = [f"About the user: {fact}" for fact in context.request.facts[-profile.facts_shown :]]
        background += [f"What is wanted: {self.wish}"] if self.wish else []
        plan = plan_app(shell, name, safe_topic(self.topic), text, background, profile.detailed)
        shell.front.emit(Planned(tuple(function.description for function in plan.spec.functions)))
        version = build_app(shell, plan, text, in_parts=not profile.detailed)
        context.progress.built.append(name)
        if plan.first:
            # Queued first, so that the call is made also if the proposal has to wait for the user.
            run = Run(function=f"{name}.{plan.first.function}", arguments=plan.first.arguments, route="built")
            context.progress.queue.insert(0, run.model_dump(mode="json"))
        submit(shell, Proposal((version,), f"Add {name}", text))
        if plan.first:
            shell.notice(_introduction(version))
            return None
        return Outcome("built", name, result=_introduction(version), confidence=version.evidence.confidence, opens=name)


def _introduction(version: Version) -> str:
    built = f"Built {version.name}. To open its screen: growshell open {version.name}"
    return f"{built}\n{sentences_in_words(version.source)}".rstrip()

"""Building a whole application from its plan, as one proposal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from growshell.data_manager.state.private_tests import Suite
from growshell.evolution.build import task_for, version_for
from growshell.gate.proposal import Version
from growshell.gate.screen_check import drawn, panel_runs, row_problem
from growshell.generator.app_plan import AppPlan
from growshell.generator.attempt import Unsure
from growshell.generator.build import Build
from growshell.generator.spec import Spec
from growshell.results.table import Unfit
from growshell.runner.access import code_of
from growshell.runner.replay import Subject
from growshell.screens.checks import problem_of
from growshell.screens.declaration import Panel, Screen, screen_in, with_screen
from growshell.screens.plain import with_functions
from growshell.screens.sentences import Sentence, sentences_in, with_sentences
from growshell.screens.views import View
from growshell.shell import Shell
from growshell_validators.matrix import Cell


def build_app(shell: Shell, plan: AppPlan, request: str, *, in_parts: bool) -> Version:
    """Raises Unsure. A model that cannot write the module in one reply writes it `in_parts`."""
    if not in_parts:
        return with_screen_fitted(shell, _built(shell, plan.spec, request, None), plan.screen, plan.sentences)
    version = _in_parts(shell, plan.spec, request)
    shown = {panel.show for panel in plan.screen.panels} | {action.call for action in plan.screen.actions}
    forgotten = [each.signature for each in version.module.entry.public if each.signature.name not in shown]
    return with_screen_fitted(shell, version, with_functions(plan.screen, forgotten, version.source), plan.sentences)


def _built(shell: Shell, spec: Spec, request: str, so_far: Version | None) -> Version:
    task = replace(task_for(shell, spec, request), current=so_far.source if so_far else "")
    with Build(shell, task) as build:
        attempt = build.finish()
        if not attempt.accepted:
            raise Unsure(attempt)
        before = Suite(so_far.tests, so_far.recordings, so_far.private) if so_far else Suite()
        return version_for(shell, attempt, build.matrix, "", before)


def _in_parts(shell: Shell, spec: Spec, request: str) -> Version:
    """Each function is written beside those before it, and tested through them. One that fails is left out."""
    versions = [_built(shell, replace(spec, functions=spec.functions[:1]), request, None)]
    for function in spec.functions[1:]:
        try:
            versions.append(_built(shell, replace(spec, functions=(function,)), request, versions[-1]))
        except Unsure:
            shell.notice(f"Left out, since no code for it was convincing: {function.description}")
    weakest = min((version.evidence for version in versions), key=lambda evidence: evidence.confidence or 0)
    description = "\n".join(version.evidence.description for version in versions)
    return replace(versions[-1], evidence=weakest._replace(description=description))


def with_screen_fitted(shell: Shell, version: Version, screen: Screen, sentences: Sequence[Sentence]) -> Version:
    """The version with that screen and those sentences, as far as they fit what was built."""
    subject = Subject(code_of(shell, version.module.entry, {version.name: version.module}), version.grant)
    signatures = list(subject.signatures.values())
    planned = [panel for panel in screen.panels if not problem_of(panel, signatures)]
    panels, views = [], []
    for panel, cells in zip(planned, panel_runs(shell, subject, planned, version.tests), strict=True):
        if fitted := _fitted(panel, cells):
            panels.append(fitted[0])
            views.append(fitted[1])
        else:
            shell.notice(f"The panel {panel.heading!r} is left out, since it failed when it was drawn.")
    actions = []
    for action in screen.actions:
        if problem_of(action, signatures) or row_problem(action, panels, views):
            action = action._replace(from_row={}, choices={}, panel="")  # its form asks for all
        if not problem_of(action, signatures):
            actions.append(action)
    # With no panel left, it gets the plain screen.
    screen = screen._replace(panels=tuple(panels), actions=tuple(actions)) if panels else Screen()
    sentences = [sentence for sentence in sentences if not problem_of(sentence, signatures)]
    return replace(version, source=with_sentences(with_screen(version.source, screen), sentences))


def with_new_functions_shown(shell: Shell, version: Version) -> Version:
    """A declared screen gets a panel or a key for each function that the version adds."""
    screen, current = screen_in(version.source), shell.index.get(version.name)
    if screen is None or current is None:
        return version
    known = {function.signature.name for function in current.public}
    added = [each.signature for each in version.module.entry.public if each.signature.name not in known]
    return with_screen_fitted(
        shell, version, with_functions(screen, added, version.source), sentences_in(version.source)
    )


def _fitted(panel: Panel, cells: Sequence[Cell]) -> tuple[Panel, View | None] | None:
    """As it was planned, or else with less said about how to draw it."""
    any_columns = panel._replace(label="", value="", total="")
    for option in (panel, any_columns, any_columns._replace(kind="")):
        with suppress(Unfit):
            return option, drawn(option, cells)
    return None

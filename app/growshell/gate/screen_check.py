"""A version's screen and sentences: checked against its module, and drawn once on the data that its tests leave."""

from collections.abc import Sequence

from growshell.errors import BadInput
from growshell.gate.rows import rows_in
from growshell.results.table import Table, Unfit
from growshell.runner.arguments.binding import bind
from growshell.runner.blame import fault_in, is_deliberate
from growshell.runner.data import Tables
from growshell.runner.replay import Subject, data_left, hidden_call, replay, scenarios_in
from growshell.screens.checks import Part, problem_of
from growshell.screens.declaration import Action, Panel, Screen, screen_in
from growshell.screens.sentences import sentences_in
from growshell.screens.views import View, view_of
from growshell.shell import Shell
from growshell_validators.matrix import Cell


def screen_problems(shell: Shell, subject: Subject, tests: str) -> list[str]:
    try:
        screen, sentences = screen_in(subject.source) or Screen(), sentences_in(subject.source)
    except BadInput as error:
        return [str(error)]
    parts: list[Part] = [*screen.panels, *screen.actions, *sentences]
    if problems := [problem for part in parts if (problem := problem_of(part, list(subject.signatures.values())))]:
        return problems
    views = []
    for panel, cells in zip(screen.panels, panel_runs(shell, subject, screen.panels, tests), strict=True):
        try:
            views.append(drawn(panel, cells))
        except Unfit as error:
            problems.append(f"the panel {panel.heading!r}: {' '.join(str(error).split())}")
    return problems or [problem for each in screen.actions if (problem := row_problem(each, screen.panels, views))]


def panel_runs(shell: Shell, subject: Subject, panels: Sequence[Panel], tests: str) -> list[list[Cell]]:
    """Each panel's function on the tests' data, and on none. Code that uses the web cannot be tried here."""
    if subject.code.uses_web or subject.code.needs.model or not panels:
        return [[] for _ in panels]
    left = [data_left(cell) for cell in replay(shell, subject, scenarios_in(tests, subject))]
    fullest: Tables = max(left, key=lambda tables: (len(tables), len(rows_in(tables))), default={})
    calls = []
    for panel in panels:
        if signature := subject.signatures.get(panel.show):
            arguments = bind(signature, panel.arguments, shell.home)
            calls += [hidden_call(signature, arguments, fullest), hidden_call(signature, arguments, {})]
    cells = iter(replay(shell, subject, calls))
    return [[next(cells), next(cells)] if panel.show else [] for panel in panels]


def drawn(panel: Panel, cells: Sequence[Cell]) -> View | None:
    """The first of the runs, if it gave a result. Raises Unfit if any of them cannot be drawn."""
    views = []
    for cell in cells:
        if not cell.crashed:
            views.append(view_of(panel, cell.returned[-1]))
        elif not is_deliberate(fault_in(cell)):
            raise Unfit(f"{panel.show} fails: {fault_in(cell).message}")
    return views[0] if views else None


def row_problem(action: Action, panels: Sequence[Panel], views: Sequence[View | None]) -> str:
    """A panel that showed no rows may yet have any columns."""
    wanted = list(action.from_row.values())
    tables = []
    for panel, view in zip(panels, views, strict=True):
        if action.panel in ("", panel.show) and not (view and view.kind == "markdown"):
            tables.append(view.table if view else Table((), []))
    fitting = [table for table in tables if set(wanted) <= set(table.columns)]
    if wanted and not fitting and all(table.columns for table in tables):
        return f"no panel has the columns that {action.call} takes: {', '.join(wanted)}"
    if len(fitting) > 1 and any(map(fitting[0].is_numeric, wanted)):  # row 3 of the one is not row 3 of the other
        return f"several panels have the columns that {action.call} takes, so it must name its `panel`"
    return ""

"""A screen's panels, printed once where there is no terminal."""

from growshell.errors import ExitCode
from growshell.report import Report, Section
from growshell.screens.boards import app_board
from growshell.screens.pictures import PICTURES
from growshell.screens.rows import Rows
from growshell.screens.running import Shown, show
from growshell.shell import Shell

_WIDTH = 72
_CHART_HEIGHT = 9


def printed_screen(shell: Shell, name: str) -> Report:
    board = app_board(shell, name)
    panels, sections, code = [], [], ExitCode.DONE
    for tile in board.tiles:
        shown = show(shell.home, tile, shell.front.cancel)
        panels.append(
            {
                "title": tile.panel.heading,
                "show": tile.panel.show or None,
                "as": shown.view.kind if shown.view else tile.panel.kind or None,
                "result": shown.result,
                "error": shown.problem or None,
                "notes": shown.notes,
            }
        )
        sections += [_section(shown)._replace(title=tile.panel.heading), *map(Section, shown.notes)]
        code = ExitCode.FAILED if shown.error else code
    return Report({"title": board.title, "panels": panels}, sections, code)


def _section(shown: Shown) -> Section:
    view = shown.view
    if view is None or not view.table.rows:
        return Section(shown.problem or (view and view.text) or "Nothing yet.")
    if view.kind == "table":  # whole, where a screen would cut long cells
        return Section(
            [
                {name: shown.style.changed(cell, name, row) or cell for name, cell in row.items()}
                for row in view.table.rows
            ]
        )
    if view.kind in PICTURES:
        lines = PICTURES[view.kind](view, shown.style).lines(_WIDTH, _CHART_HEIGHT, 0)
    else:
        lines = Rows(view, shown.style).lines(view.table.rows, 1000 if view.kind == "checklist" else _WIDTH)
    return Section("\n".join(line.plain.rstrip() for line in lines))

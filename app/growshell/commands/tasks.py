import os
from pathlib import Path
from textwrap import shorten

import click

from growshell.data_manager.library.branches import files_on
from growshell.data_manager.state.tasks import QueuedTask, all_tasks, find_task, has_worker, update_task
from growshell.errors import BadInput
from growshell.evolution.harness.drawing import archive_lines
from growshell.evolution.tasks.listing import node_rows, task_row, tree_lines
from growshell.outcome import Outcome
from growshell.report import Report, Section, said
from growshell.runner.record import recorded
from growshell.shell import Shell
from growshell.storage import write_atomic


@click.command("tasks")
@click.argument("action", type=click.Choice(["list", "show", "cancel", "resume"]), default="list")
@click.argument("wanted", required=False, metavar="[ID]")
@click.option("--to", type=click.Path(file_okay=False, path_type=Path), help="With show: copy its best version here.")
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="With resume: how much more it may spend.")
@click.option("--background", is_flag=True, help="With resume: return at once.")
@click.option("--in-turn", is_flag=True, hidden=True)
@click.pass_obj
def command(
    shell: Shell, action: str, wanted: str | None, to: Path | None, budget: int | None, background: bool, in_turn: bool
) -> Report | Outcome:
    """List builds, redevelopments and improvements, or show, cancel or resume one.

    ID may also be the capability's name. Without it, the latest unfinished task is meant.
    """
    tasks = all_tasks(shell.home)
    if action == "list":
        rows = [task_row(shell.home, task) | {"note": shorten(task.note, 200, placeholder="…")} for task in tasks]
        return Report(rows, [Section(rows or "There are no tasks.")])
    unfinished = [task for task in tasks if not task.has_ended]
    if action == "resume":
        unfinished = [task for task in unfinished if not has_worker(shell.home, task.id)]
    latest = unfinished or (tasks if action == "show" else [])
    if not (wanted or latest):
        raise BadInput(f"There is no task to {action}. `growshell tasks` lists them.")
    task = find_task(shell.home, wanted or latest[-1].id)
    if action == "show":
        return _copied(shell, task, to) if to else _shown(shell, task)
    from growshell.evolution.tasks.queue import BUILD, REDEVELOP, cancel_task, resume_task, work_on
    from growshell.leader.improving import IMPROVE

    kind = next(each for each in (BUILD, REDEVELOP, IMPROVE) if each.name == task.kind)
    if action == "cancel":
        cancel_task(shell, task)
        return said(f"Cancelled the task {task.id} for {task.name}. The library is unchanged.")
    if budget:
        update_task(shell.home, task.id, budget=budget)
    if in_turn:
        os.nice(10)
        return recorded(shell, f"/tasks resume {task.id}", lambda: work_on(shell, kind, task, in_turn=True))
    return recorded(shell, f"/tasks resume {task.id}", lambda: resume_task(shell, kind, task, background))


def _shown(shell: Shell, task: QueuedTask) -> Report:
    row, nodes = task_row(shell.home, task), node_rows(shell.home, task)
    sections = [Section(f"{task.id}: {task.kind} {task.name}, {row['state']}, {row['tokens']:,} tokens. {task.note}")]
    if nodes:
        sections.append(Section("\n".join(tree_lines(nodes))))
    if task.kind == "improve":
        sections.append(Section("\n".join(archive_lines(shell.home))))
    if task.failing:
        sections.append(Section("\n".join(task.failing), "Tests that still fail"))
    return Report(row | {"note": task.note, "nodes": nodes, "failing": list(task.failing)}, sections)


def _copied(shell: Shell, task: QueuedTask, folder: Path) -> Report:
    from growshell.evolution.tasks.package import branch_of

    files = files_on(shell.library, branch_of(task))
    if not files:
        raise BadInput(f"The task {task.id} has no unfinished version.")
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is in use. Choose a new or empty folder.")
    for path, content in files.items():
        write_atomic(folder / path, content, 0o644)
    return said(f"Wrote {len(files)} files to {folder}.")

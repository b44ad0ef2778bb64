import click

from growshell.data_manager.state.schedules import Schedule, read_schedules
from growshell.errors import ExitCode, Waiting
from growshell.report import Report, Section, said
from growshell.runner.arguments.binding import parse_options
from growshell.runner.call import Call, find_function
from growshell.runner.schedules import Run, add_schedule, announced, call_of, remove_schedule, run_due
from growshell.shell import Shell


@click.command("schedule", context_settings={"ignore_unknown_options": True})
@click.argument("action", type=click.Choice(["list", "add", "remove", "run-due"]), default="list")
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[CRON NAME [--PARAMETER VALUE]... | ID]")
@click.pass_obj
def command(shell: Shell, action: str, words: tuple[str, ...]) -> Report:
    """List, add or remove calls that are made at set times, or run those that are due.

    For example: growshell schedule add '0 9 * * 1-5' days_until --day 2030-01-01

    `run-due` uses no model and asks nothing. Results, and whatever needs approval, wait in `growshell proposals`.
    """
    match action, words:
        case "list", ():
            rows = [_row(schedule) for schedule in read_schedules(shell.home).values()]
            return Report(rows, [Section(rows or "Nothing is scheduled.")])
        case "add", (cron, target, *options):
            entry, function = find_function(shell, target)
            given = parse_options(function.signature, options, _no_input)
            schedule = add_schedule(shell, cron, Call(entry.name, function.signature.name, given))
            return said(announced(schedule), **_row(schedule))
        case "remove", (schedule_id,):
            return said(f"Removed the schedule of {call_of(remove_schedule(shell, schedule_id))}.")
        case "run-due", ():
            return _ran(run_due(shell))
    wanted = {"add": "a cron expression in quotes, then NAME and its options", "remove": "the id of one schedule"}
    raise click.UsageError(f"`schedule {action}` takes {wanted.get(action, 'nothing more')}.")


def _no_input() -> bytes:
    raise click.UsageError("Standard input (-) will not be there when it runs. Give a value or a file.")


def _row(schedule: Schedule) -> dict[str, object]:
    call = str(call_of(schedule))
    return {"id": schedule.id, "cron": schedule.cron, "when": schedule.when, "next": schedule.due, "call": call}


def _ran(runs: list[Run]) -> Report:
    endings = [
        "waits" if isinstance(run.outcome.error, Waiting) else "failed" if run.outcome.error else "done" for run in runs
    ]
    rows = [
        {"id": run.schedule.id, "call": str(call_of(run.schedule)), "outcome": ending, "inbox": run.held}
        for run, ending in zip(runs, endings, strict=True)
    ]
    code = ExitCode.FAILED if "failed" in endings else ExitCode.WAITING if "waits" in endings else ExitCode.DONE
    return Report(rows, [Section(rows or "Nothing is due.")], code)

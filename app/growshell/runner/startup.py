"""What a front does before each command."""

from growshell.data_manager.state.inbox import damage_report
from growshell.events import Notice
from growshell.front import Front
from growshell.home import Home
from growshell.shell import Shell


def open_shell(home: Home, front: Front) -> Shell:
    """A shell on a home that is of today's format, and in which nothing that a killed process began is half done."""
    report = damage_report(home)  # as any first use of the database, this migrates an old home and refuses a later one
    if report:
        front.emit(Notice(f"{report.question.text} To dismiss this: growshell proposals accept {report.id}"))
    shell = Shell(home, front)
    earlier_changes = home.state / "earlier-changes"
    if earlier_changes.exists():
        from growshell.runner.staging.upgrade import take_in_earlier_changes

        take_in_earlier_changes(home, earlier_changes)
    if (home.state / "journal.json").exists():
        from growshell.runner.staging.journal import recover

        recover(home)
    return shell

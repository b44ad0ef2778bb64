import sys
from pathlib import Path

import click

from growshell.errors import ExitCode
from growshell.privacy import approval
from growshell.privacy.outgoing import outgoing_library, outgoing_push
from growshell.rendering.text import counted
from growshell.report import Report, Section, said
from growshell.shell import Shell


@click.command("privacy")
@click.argument("action", type=click.Choice(["list", "approve", "revoke", "pre-push"]), default="list")
@click.argument("target", required=False, metavar="[ID]")
@click.pass_obj
def command(shell: Shell, action: str, target: str | None) -> Report:
    """List the private text in the library's history, approve a list of findings, or revoke all approvals.

    `pre-push` is what the library's git hook runs.
    """
    if action == "pre-push":
        # Git runs the hook in the repository that is pushed, which may be a copy of the library.
        approval.guard(shell, outgoing_push(Path.cwd(), sys.stdin.read(), target or ""))
        return Report({}, [])
    if action == "revoke":
        return said(f"Revoked {counted(approval.revoke_approvals(shell.home), 'approval')}.")
    if action == "approve":
        if not target:
            raise click.UsageError("Say which findings to approve: `growshell privacy` lists them, with an id.")
        return said(f"Approved {counted(approval.approve_list(shell.home, target), 'finding')}.")
    return _listing(shell)


def _listing(shell: Shell) -> Report:
    shell.status("Checking for private text")
    findings = approval.unapproved_findings(shell.home, outgoing_library(shell.library))
    if not findings:
        return said("The check found no private text that you have not approved.", id=None, findings=[])
    list_id = approval.keep_for_approval(shell.home, findings)
    fields = ("text", "origin", "path", "line", "commit")
    rows = [{field: getattr(finding, field) for field in fields} for finding in findings]
    sections = [Section(approval.describe(findings)), Section(approval.how_to_go_on(list_id))]
    return Report({"id": list_id, "findings": rows}, sections, ExitCode.WAITING)

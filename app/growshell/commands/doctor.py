import shutil
from collections.abc import Callable

import click

from growshell.errors import (
    BadConfig,
    BadInput,
    ExitCode,
    GrowshellError,
    SandboxUnavailable,
    StorageFailed,
    storage_failure,
)
from growshell.models.choice import check_model
from growshell.privacy.pushes import hook_problem
from growshell.report import Report, Section
from growshell.runner.sandbox.selftest import self_test
from growshell.shell import Shell

_LEAST_FREE_BYTES = 50_000_000


@click.command("doctor")
@click.pass_obj
def command(shell: Shell) -> Report:
    """Check the home, the config, the pre-push hook, the sandbox and the model."""
    checks: dict[str, Callable[[Shell], str]] = {
        "home": _home,
        "config": lambda shell: str(shell.settings and shell.home.config),
        "library": _library,
        "privacy": _privacy,
        "sandbox": _sandbox,
        "model": lambda shell: check_model(shell.home, shell.settings),
    }
    rows, code = [], ExitCode.DONE
    for name, check in checks.items():
        try:
            rows.append({"check": name, "ok": True, "detail": check(shell)})
        except (GrowshellError, OSError) as error:
            problem = storage_failure(error) if isinstance(error, OSError) else error
            rows.append({"check": name, "ok": False, "detail": str(problem)})
            code = code or problem.exit_code
    lines = [f"{'ok  ' if row['ok'] else 'FAIL'} {row['check']}: {row['detail']}" for row in rows]
    return Report(rows, [Section("\n".join(lines))], code)


def _home(shell: Shell) -> str:
    free = shutil.disk_usage(shell.home.root).free
    if free < _LEAST_FREE_BYTES:
        raise StorageFailed(f"The disk of {shell.home.root} is nearly full. Free some space.")
    return f"{shell.home.root}, {free / 1e9:.1f} GB free"


def _library(shell: Shell) -> str:
    if not shutil.which("git"):
        raise BadInput("git is not on the PATH. Install it.")
    entries = shell.index.entries()
    if problems := [f"{entry.location}: {entry.problem}" for entry in entries if entry.problem]:
        raise BadInput("; ".join(problems[:5]))
    return f"{len(entries)} capabilities, at commit {(shell.library.head() or 'none')[:8]}"


def _privacy(shell: Shell) -> str:
    problem = hook_problem(shell.home)
    if problem:
        raise BadConfig(problem)
    if not shell.library.head():
        return "the library gets its pre-push hook with its first commit"
    return "the pre-push hook checks each `git push` of the library"


def _sandbox(shell: Shell) -> str:
    findings = self_test(shell.home)
    if failed := [f"{finding.name}: {finding.detail}" for finding in findings if not finding.ok]:
        raise SandboxUnavailable(f"Nothing will run until this is mended. {'; '.join(failed)}")
    return f"all {len(findings)} probes of its self-test pass"

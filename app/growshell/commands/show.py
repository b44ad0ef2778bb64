import click

from growshell.data_manager.library.evidence import read_evidence, standing
from growshell.rendering.text import percent
from growshell.report import Report, Section
from growshell.runner.arguments.binding import usage
from growshell.shell import Shell
from growshell_validators.bundle import readable


@click.command("show")
@click.argument("name")
@click.pass_obj
def command(shell: Shell, name: str) -> Report:
    """Show a capability: its use, evidence, source and tests."""
    entry = shell.entry(name)
    evidence, count = read_evidence(shell.library, entry), shell.ledger.counts().get(entry.name)
    facts = {
        "name": entry.name,
        "path": str(shell.library.root / entry.location),
        "description": entry.description,
        "standing": standing(shell.library, entry),
        "problem": entry.problem,
        "dependencies": entry.dependencies,
        **entry.needs._asdict(),
        "complexity": max((function.complexity for function in entry.functions), default=0),
        "maintainability": round(entry.maintainability),
        "uses": count.uses if count else 0,
    }
    lines = [
        f"{key}: {', '.join(value) if isinstance(value, tuple) else value}"
        for key, value in facts.items()
        if value not in ("", ()) and value is not False
    ]
    if evidence:
        confidence = "" if evidence.confidence is None else f", confidence {percent(evidence.confidence)}"
        by = f" by {evidence.model} from {len(evidence.matrix)} candidates" if evidence.model else ""
        lines.append(
            f"evidence: {evidence.source}{by}, {evidence.tests} tests, {evidence.thrown_out} thrown out{confidence}"
        )
    calls = [
        f"growshell run {entry.name}{f'.{each.signature.name}' * (len(entry.public) > 1)} {usage(each.signature)}"
        for each in entry.public
    ]
    source, tests = readable(shell.source(entry)), readable(shell.text(entry.tests_path))
    sections = [Section("\n".join(lines)), Section("\n".join(calls), "Use"), Section(source, "Source", "python")]
    value = facts | {
        "functions": [str(each.signature) for each in entry.public],
        "evidence": evidence and evidence._asdict(),
    }
    return Report(
        value | {"source": source, "tests": tests}, [*sections, *[Section(tests, "Tests", "python")] * bool(tests)]
    )

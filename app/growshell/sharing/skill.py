"""A capability as an Agent Skill: a SKILL.md and one script."""

import json
import re
from pathlib import Path

from growshell.data_manager.index.entries import Entry
from growshell.errors import BadInput
from growshell.privacy.approval import guard
from growshell.privacy.check import Outgoing
from growshell.runner.access import Code, code_of
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import usage
from growshell.sharing.script import script_of
from growshell.shell import Shell
from growshell.storage import write_atomic

NO_SANDBOX = (
    "The script runs with no sandbox: it has all the rights of whoever starts it, asks no approval, and has no preview "
    "or undo."
)
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024


def export_skill(shell: Shell, entry: Entry, parent: Path, replacing: bool) -> Path:
    """Write the skill's folder inside `parent`, and return its script."""
    code = code_of(shell, entry)
    if broken := next((module.entry for module in code.modules.values() if module.entry.problem), None):
        raise BadInput(f"{broken.name} cannot be exported: {broken.problem}. Mend {shell.library.root / broken.path}.")
    if not entry.public:
        raise BadInput(f"{entry.name} has no public function, so there is nothing to export.")
    folder = parent / skill_name(entry.name)
    if folder.resolve().is_relative_to(shell.home.root):
        raise BadInput(f"{folder} is inside growshell's home. Choose a folder outside it.")
    script = folder / "scripts" / f"{entry.name}.py"
    pins = shell.grants.valid(entry.name, code.digests).pins
    files = {script: script_of(code, pins).encode(), folder / "SKILL.md": _manual(code).encode()}
    if not replacing and any(path.exists() and path.read_bytes() != content for path, content in files.items()):
        raise BadInput(f"{folder} holds another skill, or another version of this one. Write over it with --replace.")
    # The rest of the script is growshell's own code, and SKILL.md is made from these.
    guard(shell, [Outgoing(module.entry.path, module.source) for module in code.modules.values()])
    for path, content in files.items():
        write_atomic(path, content, 0o644)
    return script


def skill_name(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))[:_LONGEST_NAME].rstrip("-")


def _manual(code: Code) -> str:
    entry, needs = code.modules[code.name].entry, code.needs
    about = _one_line(entry.description) or entry.name.replace("_", " ")
    jobs = ", ".join(function.signature.name.replace("_", " ") for function in entry.public)
    description = f"{about} Use it, instead of working the answer out, for: {jobs}."[:_LONGEST_DESCRIPTION]
    lines = [
        "---",
        f"name: {json.dumps(skill_name(entry.name), ensure_ascii=False)}",
        # Readers end the front matter at the first three hyphens, even inside quotes.
        f"description: {json.dumps(re.sub('-{3,}', '--', description), ensure_ascii=False)}",
        "compatibility: Needs Linux or macOS, with uv, or with Python 3.11+ and the packages in the script's header.",
        "---",
        f"\n# {entry.name}\n\n{about}\n\n## Use\n\nThe script's path is relative to this file.",
    ]
    for function in entry.public:
        word = function.signature.name.replace("_", "-") * (len(entry.public) > 1)
        call = " ".join(filter(None, [f"uv run scripts/{entry.name}.py", word, usage(function.signature)]))
        lines.append(f"\n{_one_line(function.description) or about}\n\n    {_one_line(call)}")
    parameters = [parameter for function in entry.public for parameter in function.signature.parameters]
    types = [parse_type(parameter.annotation) for parameter in parameters if not parameter.fixture]
    notes = {
        "The result goes to standard output: text as it is, and anything else as JSON.": True,
        "The exit code is 1 if the function failed, and 2 for bad input. The cause goes to standard error.": True,
        "`-` as a value reads standard input. A list is JSON, or the option repeated.": bool(types),
        "TABLE is the path of a CSV, TSV, XLSX or JSON file.": any(each.is_rows for each in types),
        "Changes to the paths that it is given are made at once.": any(each.is_path for each in types),
        f"Its records are in `growshell-skills/{entry.name}.json`, under `$XDG_DATA_HOME` or `~/.local/share`.": any(
            parameter.is_data for parameter in parameters
        ),
        f"It was written to reach {', '.join(needs.hosts)}.": bool(needs.hosts),
        f"It reads these environment variables: {', '.join(needs.secrets)}.": bool(needs.secrets),
        f"uv installs these packages for it: {', '.join(needs.packages)}.": bool(needs.packages),
        f"It runs these programs, which must be installed: {', '.join(needs.programs)}.": bool(needs.programs),
        "It asks a model: set OPENAI_BASE_URL, GROWSHELL_MODEL and, if that needs one, OPENAI_API_KEY.": needs.model,
        NO_SANDBOX: True,
    }
    return "\n".join([*lines, "\n## Notes\n", *(f"- {note}" for note, applies in notes.items() if applies), ""])


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))

"""What is to be rewritten, as a module that the sandbox can run."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.header import with_needs
from growshell.data_manager.library.names import safe_name
from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput
from growshell.evolution.next_version import changeable
from growshell.generator.json_reply import json_reply
from growshell.generator.spec import FunctionForm
from growshell.models.interface import Prompt
from growshell.prompts import render
from growshell.runner.access import Code, Module, code_of, obtain
from growshell.runner.replay import Subject
from growshell.shell import Shell
from growshell_validators.signature import Signature
from growshell_validators.syntax import parsed

LONGEST_SOURCE = 40_000
SCRIPT = "script"
"""The file name under which a Python script runs."""
_INTERPRETERS = {
    ".sh": "sh",
    ".bash": "bash",
    ".pl": "perl",
    ".rb": "ruby",
    ".js": "node",
    ".php": "php",
    ".lua": "lua",
}
_RUNS_A_SCRIPT = """
from growshell.runner.sandbox.guest.scripts import run_script


def {signature}:
    return run_script({interpreter!r}, {text!r}, {usage!r}, locals())
"""


class Original(NamedTuple):
    subject: Subject
    text: str
    """As its author wrote it."""
    language: str
    functions: Mapping[Signature, str]
    """With their descriptions."""
    usage: str = ""
    """For a script: how a call of the function stands for a run of it."""

    @property
    def traced_file(self) -> str:
        """Empty if the lines that it reaches cannot be seen."""
        return "" if self.language != "python" else SCRIPT if self.usage else f"{self.subject.code.name}.py"


class _Usage(FunctionForm):
    arguments: list[str | list[str]] = Field(default_factory=list)
    stdin: str = ""
    folder: str = ""


def inputs_for(shell: Shell, target: str, name: str | None) -> tuple[str, dict[str, Any]]:
    """The capability's name, and the script if that is what `target` is."""
    file = Path(target).expanduser()
    if not file.is_file() and ("/" in target or file.suffix in (".py", *_INTERPRETERS)):
        raise BadInput(f"There is no file {target}.")
    if not file.is_file() or (target.isidentifier() and shell.index.named(target)):
        entry = changeable(shell, target)
        if entry.is_package:
            raise BadInput(f"{entry.name} is a package. Say what should change: growshell revise {entry.name} WISH")
        return entry.name, {}
    with file.open(errors="replace") as opened:
        text = opened.read(LONGEST_SOURCE + 1)
    if len(text) > LONGEST_SOURCE or "\0" in text or not text.strip():
        raise BadInput(f"{file} is not a script of up to {LONGEST_SOURCE:,} characters.")
    named = re.match(r"#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([\w.+-]+)", text)
    language = named[1] if named else "python" if file.suffix == ".py" else _INTERPRETERS.get(file.suffix, "")
    if not language:
        raise BadInput(f"Nothing says what runs {file}. Begin it with a line such as #!/bin/sh.")
    chosen = safe_name(name or file.stem, lambda each: bool(shell.index.named(each)))
    return chosen, {"script": text, "language": "python" if language.startswith("python") else language}


def original_for(shell: Shell, name: str, inputs: Mapping[str, Any]) -> Original:
    if "script" not in inputs:
        entry = changeable(shell, name)
        code = code_of(shell, entry)
        return _of_module(shell, entry, code, shell.grants.valid(name, code.digests))
    text, language = inputs["script"], inputs["language"]
    if language == "python" and _only_defines(text):
        entry = outline(name, "general", text)
        return _of_module(shell, entry, code_of(shell, entry, {name: Module(entry, text)}), Grant())
    needs = outline(name, "", text).needs if language == "python" else Needs(programs=(language,))
    grant = obtain(shell, name, needs, Grant())
    form = _usage_of(shell, name, text, language)
    function = form.parsed()
    signature = function.signature._replace(name=name, returns="str")
    usage = form.model_dump(include={"arguments", "stdin", "folder"})
    source = _RUNS_A_SCRIPT.format(signature=signature, interpreter=language, text=text, usage=usage)
    source = with_needs(f"from __future__ import annotations\n{source}", needs)
    code = Code(signature.name, {signature.name: Module(Entry(signature.name, "", needs=needs), source)})
    return Original(Subject(code, grant), text, language, {signature: function.description}, str(usage))


def _of_module(shell: Shell, entry: Entry, code: Code, grant: Grant) -> Original:
    source = code.modules[entry.name].source
    if code.uses_web or code.needs.model:
        raise BadInput(f"{entry.name} depends on the web or a model, so two runs of it need not agree.")
    if len(source) > LONGEST_SOURCE:
        raise BadInput(f"{entry.name} is longer than {LONGEST_SOURCE:,} characters.")
    functions = {each.signature: each.description or entry.description or entry.name for each in entry.public}
    return Original(Subject(code, obtain(shell, entry.name, code.needs, grant)), source, "python", functions)


def _only_defines(text: str) -> bool:
    """Whether it is a module of typed functions, and does nothing when it is run."""
    tree, public = parsed(text), outline("", "", text).public
    is_typed = all(
        each.signature.returns and all(one.annotation for one in each.signature.parameters) for each in public
    )
    acts = (ast.If, ast.For, ast.While, ast.With, ast.Try)
    if tree is None or not (public and is_typed):
        return False
    calls = [node for node in tree.body if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    return not calls and not any(isinstance(node, acts) for node in tree.body)


def _usage_of(shell: Shell, name: str, text: str, language: str) -> _Usage:
    def read(reply: dict[str, Any]) -> _Usage:
        usage = _Usage.model_validate(reply)
        words = [word for group in usage.arguments for word in ([group] if isinstance(group, str) else group)]
        used = {*re.findall(r"\{(\w+)\}", " ".join(words)), usage.stdin, usage.folder} - {""}
        if used != {parameter.name for parameter in usage.parsed().signature.inputs}:
            raise BadInput('"arguments", "stdin" and "folder" must use each parameter, and no other name')
        return usage

    messages = render("usage", name=name, text=text, language=language)
    return json_reply(shell, Prompt("usage", messages, 1000, schema=_Usage.model_json_schema()), read)

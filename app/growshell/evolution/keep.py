"""Making a capability of a throwaway program."""

import re
from pathlib import Path

from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import Evidence
from growshell.data_manager.library.header import with_needs
from growshell.data_manager.library.names import name_problem, safe_topic
from growshell.data_manager.state.computations import Computation, forget_computation
from growshell.errors import BadInput
from growshell.gate.proposal import Proposal, Version
from growshell.gate.submit import submit
from growshell.generator.spec import one_line
from growshell.runner.arguments.sheets import split_sheet
from growshell.runner.tables.learning import real_needs
from growshell.shell import Shell
from growshell_validators.mending import tidy_candidate
from growshell_validators.signature import Signature


def keep(shell: Shell, computation: Computation, name: str, description: str, topic: str) -> Signature:
    if problem := name_problem(name) or (shell.index.named(name) and f"there is a capability named {name}"):
        raise BadInput(f"It was not kept: {problem}. Choose another name.")
    entry = outline(name, "", computation.source)
    signature = entry.public[0].signature._replace(name=name)
    description = one_line(description) or _job_in_words(computation)
    source = with_needs(tidy_candidate(computation.source, {signature: description}), entry.needs)
    headers = {table: [dict.fromkeys(columns)] for table, columns in computation.columns.items()}
    evidence = Evidence(
        digest="",
        source="kept",
        description=f"{signature}: {description}",
        model=computation.model,
        columns=real_needs(source, signature, headers),
    )
    version = Version(name, safe_topic(topic), source, "", evidence, "")
    submit(shell, Proposal((version,), f"Add {name}", computation.request))
    forget_computation(shell.home, computation)
    if computation.inputs:
        shell.phrasings.remember(computation.request, name, name, computation.arguments, replayable=True)
    return signature


def _job_in_words(computation: Computation) -> str:
    """With each parameter's name in the place of its path."""
    text, sheets = computation.job or computation.request, []
    if not (computation.job or computation.inputs):
        raise BadInput("Its request does not say by itself what the program does. Say that with --description.")
    for name, value in computation.arguments.items():
        file, sheet = split_sheet(Path(str(value)))
        text = re.sub(rf"(?<!\w){re.escape(str(file))}(?!\w)", "a workbook" if sheet else f"`{name}`", text)
        if sheet:
            sheets.append(f"`{name}` is its sheet {sheet}, as in FILE#{sheet}.")
    return one_line(" ".join([text, *sheets]))

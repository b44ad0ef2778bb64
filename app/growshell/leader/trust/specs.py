"""What a small model gets wrong when it states a job. A trusted model's spec is taken as it stands."""

import os
import re
from dataclasses import replace
from pathlib import Path

from growshell.data_manager.phrasings.spans import spans
from growshell.generator.spec import Spec
from growshell.leader.actions.arguments import references_in
from growshell.leader.actions.compute import MOST_INPUTS
from growshell.leader.context import Context
from growshell.leader.examples import written_examples
from growshell.leader.looking import named_paths
from growshell.leader.progress import Ending, Json
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import missing
from growshell.runner.arguments.consent import texts_in
from growshell.runner.call import find_function
from growshell.runner.looking.kinds import is_table
from growshell.runner.services.web.hosts import host_of, hosts_in


def hosts_left_out(context: Context, arguments: Json) -> list[str]:
    """A URL of the request that no argument carries is one for the code to name."""
    if context.profile.trusted or hosts_in(arguments):
        return []
    hosts = [host_of(word.rstrip(".,;?!")) for word in context.request.text.split()]
    return [host for host in dict.fromkeys(hosts) if host and host not in repr(arguments).lower()]


def perhaps_needless(context: Context, spec: Spec, arguments: Json) -> list[str]:
    """The parameters that have no value. The model hears of them once, before the user is asked."""
    if context.profile.trusted or _was_told(context) or not arguments:
        return []
    return [parameter.name for parameter in missing(spec.main.signature, arguments)]


def may_lack_its_call(context: Context, spec: Spec, arguments: Json | None) -> bool:
    """Whether the request has values, and nothing is to be called with them. The model hears of it once."""
    text, signature = context.request.text, spec.main.signature
    if context.profile.trusted or _was_told(context) or arguments is not None or context.progress.queue:
        return False
    return bool(signature.inputs and spans(text)) and not written_examples(text, signature)


def _was_told(context: Context) -> bool:
    return any(step.ending is Ending.PUT_OFF and step.told for step in context.progress.steps)


def files_passed_over(context: Context, arguments: Json | None) -> list[str]:
    """The files that the request names and no argument does. Witnesses get no file, so none could object to that."""
    if context.profile.trusted or arguments is None or context.progress.queue or references_in(arguments):
        return []
    if context.request.client_words is not None or any(step.outcome for step in context.progress.steps):
        return []
    named = {name: path for name, path in named_paths(context.shell, context.request.text).items() if path.is_file()}
    texts = list(texts_in(arguments.values()))
    is_any_passed = any(path.name in text or os.path.exists(text) for path in named.values() for text in texts)
    return [] if is_any_passed else [name for name, path in named.items() if path.suffix]


def typed_like_the_pick(context: Context, spec: Spec, arguments: Json) -> Spec:
    """A text that the doubted pick takes as a date, say, is one here too. Or else the two could not be compared."""
    doubted = context.progress.doubted
    if doubted is None or len(spec.functions) > 1:
        return spec
    _, picked = find_function(context.shell, doubted.function)
    types = {}
    for theirs in picked.signature.inputs:
        value = doubted.arguments.get(theirs.name)
        if isinstance(value, str) and theirs.annotation in ("str", "date", "datetime"):
            types[value] = theirs.annotation
    parameters = []
    for parameter in spec.main.signature.parameters:
        annotation = types.get(str(arguments.get(parameter.name)), parameter.annotation)
        is_alike = parameter.annotation in ("str", "date", "datetime") and parameter.default is None
        parameters.append(parameter._replace(annotation=annotation) if is_alike else parameter)
    signature = spec.main.signature._replace(parameters=tuple(parameters))
    return replace(spec, functions=(replace(spec.main, signature=signature),))


def files_of(context: Context, spec: Spec, arguments: Json) -> tuple[list[str], list[str]]:
    """The tables and the other paths of a call. A path may have been given the type of a text."""
    tables, paths = [], []
    for parameter in spec.main.signature.inputs:
        kind = parse_type(parameter.annotation)
        names = list(texts_in([arguments.get(parameter.name)]))
        if kind.is_rows:
            tables += names if isinstance(arguments.get(parameter.name), str) else []
        elif kind.is_path:
            paths += names
        elif files := [name for name in names if "." in name and os.path.isfile(name)]:
            tables += [name for name in files if is_table(Path(name))]
            paths += [name for name in files if not is_table(Path(name))]
        elif re.search("path|folder|dir", parameter.name):
            real = [name for name in names if os.path.exists(name) or os.path.isdir(os.path.dirname(name))]
            paths += real or named_paths(context.shell, context.request.text)
    return tables[:MOST_INPUTS], paths[:MOST_INPUTS]


def is_testable(spec: Spec, tables: list[str], paths: list[str]) -> bool:
    """Its tests of a function that reads one file will do. Those for a folder or a new file confirm nothing."""
    takes_rows = any(parse_type(parameter.annotation).is_rows for parameter in spec.main.signature.inputs)
    if tables and not takes_rows:
        return False
    return not paths or (spec.takes_paths and all(map(os.path.isfile, paths)))


def may_have_copied(context: Context, standalone: bool) -> bool:
    """Whether the job is worth stating again with the functions and the conversation hidden."""
    was_shown_any = bool(context.listed or context.request.turns) and not context.progress.alone
    return standalone and was_shown_any and not context.profile.trusted

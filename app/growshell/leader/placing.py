"""Where a spec's functions go: into a new capability, or into the one that keeps the records that they are about."""

from dataclasses import replace

from growshell.data_manager.library.names import safe_name, safe_topic
from growshell.data_manager.phrasings.spans import spans
from growshell.generator.spec import Spec
from growshell.leader.context import Context, Mistake
from growshell.runner.arguments.written import is_written
from growshell.runner.data import read_data
from growshell.shell import Shell

_SHORTEST_QUOTATION = 4


def placed(context: Context, spec: Spec, module: str) -> Spec:
    """The spec with its name and its topic. `module` is the name that the model gave, if any."""
    shell, functions = context.shell, spec.functions
    if len({function.name for function in functions}) < len(functions):
        raise Mistake("each function needs a name of its own")
    uses = tuple(name for name in dict.fromkeys(spec.uses) if shell.index.named(name))
    spec = replace(spec, topic=safe_topic(spec.topic), uses=uses)
    _check_general(context, spec)
    keepers = {stored.entry.name: stored.entry for stored in context.listed if stored.signature.keeps_data}
    if spec.keeps_data and keepers and not module:
        raise Mistake(f'give "module": {" or ".join(keepers)} if it is about the records there, or else a new name')
    existing = shell.index.get(module) if spec.keeps_data and module.isidentifier() else None
    if existing and any(function.signature.keeps_data for function in existing.public):
        for function in existing.functions:
            if function.signature.name in {each.name for each in functions}:
                raise Mistake(f"{module} has {function.signature} already: call it, or change the module")
        return replace(spec, name=existing.name, uses=tuple(name for name in uses if name != module))
    return replace(spec, name=free_name(shell, module or spec.main.name))


def free_name(shell: Shell, wanted: str) -> str:
    """A name that has data belongs to a retired capability, whose records are not for another to see."""
    return safe_name(wanted, lambda name: bool(shell.index.named(name) or read_data(shell.home, name)))


def _check_general(context: Context, spec: Spec) -> None:
    """A spec that repeats the text that it is to work on would serve this one request alone."""
    main = spec.main
    for span in spans(context.request.text):
        text = span.text[1:-1]
        is_input = span.kind == "quoted" and len(text) >= _SHORTEST_QUOTATION
        if is_input and f"{span.text[0]}{text}{span.text[-1]}" in f"{main.description} {main.signature}":
            if is_written(text, repr(context.progress.steps)):
                return  # it was told, and may have its reasons
            raise Mistake(f"keep the function general: {span.text} is an argument, not a part of the spec")

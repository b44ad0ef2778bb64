"""Keeping the user's values out of what goes into git.

Tests, and some of the candidates, are written from the request with its values masked, so they cannot hold any. The
other candidates, and the spec, are checked.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from growshell.generator.spec import Spec
from growshell_validators.signature import Parameter

_SHORTEST = 4
"""A shorter value, such as 68 or "kg", identifies nobody, and code may well need it."""
_QUOTED = re.compile(r"""(?<!\w)(["'`])(.+?)\1(?!\w)|[“‘「](.+?)[”’」]""")
_EXAMPLES = re.compile(r"\bassert\s.*", re.DOTALL)
_ROUND = re.compile(r"-?\d{1,2}0+")


def quoted_in(request: str) -> list[str]:
    return [straight or curly for _, straight, curly in _QUOTED.findall(request)]


def values_in(arguments: Mapping[str, object]) -> dict[str, str]:
    """Each text and number among the arguments, as it would be written, with its parameter's name. Longest first."""
    found = {text: name for name, value in arguments.items() for text in _leaves(value) if text.strip(" .-~/")}
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value).removesuffix(".0")


def _pattern(value: str) -> str:
    if re.fullmatch(r"-?[\d.]+", value):
        return rf"(?<![\w.]){re.escape(value)}(?:\.?0+)?(?!\d|\.\d)"
    return rf"(?<![a-z0-9]){re.escape(value)}(?![a-z0-9])"


def _replaced(text: str, values: Mapping[str, str], form: str) -> str:
    if not values:
        return text
    names = list(values.values())
    pattern = "|".join(f"({_pattern(value)})" for value in values)
    return re.sub(pattern, lambda found: form.format(names[(found.lastindex or 1) - 1]), text, flags=re.IGNORECASE)


def masked(request: str, arguments: Mapping[str, object]) -> str:
    """The request with `<name>` for each value, and without its examples."""
    text = _replaced(_EXAMPLES.sub("", request), values_in(arguments), "<{}>")
    text = _QUOTED.sub(
        lambda found: found[0] if re.search(r"<\w+>", found[0]) or len(found[0]) < 2 + _SHORTEST else "<text>", text
    )
    return re.sub(r"(<\w+>)(?:[, ]+(?:and )?\1)+", r"\1", re.sub(r"\d{6,}", "<number>", text)).strip()


def _telling(request: str, arguments: Mapping[str, object]) -> dict[str, str]:
    values = dict.fromkeys(quoted_in(request), "text") | values_in(arguments)
    return {value: name for value, name in values.items() if len(value) >= _SHORTEST and not _ROUND.fullmatch(value)}


def generalised(spec: Spec, request: str, arguments: Mapping[str, object]) -> Spec:
    """The spec with each of the request's values that a model wrote into it replaced by its parameter's name."""
    choices = " ".join(
        p.annotation for p in spec.signature.parameters if p.annotation.count(",") and "Literal" in p.annotation
    )
    quoted = quoted_in(request)
    values = {
        value: name
        for value, name in _telling(request, arguments).items()
        if value in quoted or not re.search(_pattern(value), choices, re.IGNORECASE)
    }
    slugs = {re.sub(r"\W+", "_", value): name for value, name in values.items()}

    def general(parameter: Parameter) -> Parameter:
        own = {value: name for value, name in values.items() if name == parameter.name}
        default = (
            None if _replaced(parameter.default or "", own, "") != (parameter.default or "") else parameter.default
        )
        keeps_type = (
            "Literal" not in parameter.annotation or _replaced(parameter.annotation, own, "") == parameter.annotation
        )
        return Parameter(parameter.name, parameter.annotation if keeps_type else "str", default)

    def name_for(text: str) -> str:
        return re.sub(r"(?<![a-z])([a-z]+)_\1(?![a-z])", r"\1", _replaced(text, slugs, "{}"))

    parameters = sorted(map(general, spec.signature.parameters), key=lambda parameter: parameter.default is not None)
    description = re.sub(r"""(["']?)\b(\w+)\1 \2\b""", r"\2", _replaced(spec.description, values, "{}"))
    signature = spec.signature._replace(name=name_for(spec.signature.name), parameters=tuple(parameters))
    return replace(
        spec, name=name_for(spec.name), topic=name_for(spec.topic), signature=signature, description=description
    )


def leaks(source: str, request: str, arguments: Mapping[str, object], public: str, sample: str = "") -> bool:
    """Whether `source` holds one of the request's values, or a long piece of `sample`, that `public` text does not."""
    constants = [str(node.value) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    if any(len(text) >= 3 * _SHORTEST and text in sample and text not in public for text in constants):
        return True
    for value in _telling(request, arguments):
        # A plain word may also be the natural name of a variable, so it counts only as a constant.
        searched = "\n".join(constants) if value.isalpha() and value.islower() and len(value) < 10 else source
        if re.search(_pattern(value), searched, re.IGNORECASE) and not re.search(
            _pattern(value), public, re.IGNORECASE
        ):
            return True
    return False

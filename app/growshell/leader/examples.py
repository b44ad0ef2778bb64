"""The examples in a request. They bind a build, so only those that the user wrote count."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from growshell.errors import BadInput
from growshell.generator.json_reply import Form
from growshell.leader.context import Mistake
from growshell.leader.progress import Json
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import bind
from growshell.runner.arguments.written import is_written
from growshell_validators.assertions import call_in, example_test, examples_in
from growshell_validators.matrix import Test
from growshell_validators.signature import Signature
from growshell_validators.trees import expression_tree


class Example(Form):
    arguments: Json
    result: Any = None


def written_examples(text: str, signature: Signature) -> tuple[Test, ...]:
    """The assertions in a request, made to call the spec's function."""
    examples = []
    for test in examples_in(text):
        call = call_in(test)
        if call is None:
            examples.append(test)
            continue
        match expression_tree(call):
            case ast.Call(args=values, keywords=[]) if len(values) != len(signature.inputs):
                raise Mistake(f"the signature must have {len(values)} parameters, as in {call}")
        called = re.escape(call.partition("(")[0])
        examples.append(replace(test, source=re.sub(rf"\b{called}\(", f"{signature.name}(", test.source)))
    return tuple(examples)


def stated_examples(stated: Sequence[Example], signature: Signature, text: str) -> tuple[Test, ...]:
    """Those that a model read from the request's words. Any other is its own guess."""
    types = [parse_type(parameter.annotation) for parameter in signature.inputs]
    if any(kind.is_path or kind.is_rows for kind in types):
        return ()
    examples = []
    for example in stated:
        has_result = isinstance(example.result, bool) or is_written(example.result, text)
        if has_result and is_written(example.arguments, text):
            try:
                examples.append(example_test(signature, bind(signature, example.arguments), example.result))
            except BadInput as error:
                raise Mistake(f"an example does not fit the signature: {error}") from None
    return tuple(examples)

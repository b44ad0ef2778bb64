"""Mending generated tests that give something else where the signature wants text."""

import ast

from growshell_validators.signature import Signature
from growshell_validators.statements import FIXTURES, salvage
from growshell_validators.syntax import called_name, render, undefined_names


def with_text_quoted(tests: str, signature: Signature) -> str:
    """Models write f(b"abc"), f(101) or f(ABC) for f("abc"), f("101") or f("ABC"), and every candidate then crashes."""
    tree = salvage(tests)
    words = undefined_names(render(*tree.body)) - set(FIXTURES)
    textual = {parameter.name for parameter in signature.parameters if parameter.annotation == "str"}

    def quoted(node: ast.expr) -> ast.expr:
        match node:
            case ast.Constant(bytes(value)) if value.isascii():
                return ast.Constant(value.decode())
            case ast.Constant(int(value)) if not isinstance(value, bool):
                return ast.Constant(str(value))
            case ast.Name(word) if word in words and word.isalpha() and word.isupper():
                return ast.Constant(word)
        return node

    for node in (part for each in ast.walk(tree) if isinstance(each, ast.Assert) for part in ast.walk(each)):
        match node:
            case ast.Call(args=values, keywords=named) if called_name(node) == signature.name:
                for place, (parameter, value) in enumerate(zip(signature.parameters, values, strict=False)):
                    values[place] = quoted(value) if parameter.name in textual else value
                for keyword in named:
                    keyword.value = quoted(keyword.value) if keyword.arg in textual else keyword.value
            case ast.Compare(call, [ast.Eq()], [expected]) if called_name(call) == signature.name:
                node.comparators = [quoted(expected) if signature.returns == "str" else expected]
    return render(*tree.body)

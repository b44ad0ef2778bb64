"""Mending generated tests that do not heed the signature, and on which every candidate would crash."""

import ast

from growshell_validators.signature import Signature
from growshell_validators.statements import FIXTURES, salvage
from growshell_validators.syntax import called_name, render, undefined_names


def conformed(tests: str, signature: Signature) -> str:
    """Models write f(b"abc"), f(101) or f(ABC) where text is wanted, and f(1, 2) for f([1, 2])."""
    tree = salvage(tests)
    words = undefined_names(render(*tree.body)) - set(FIXTURES)
    textual = {parameter.name for parameter in signature.parameters if parameter.annotation == "str"}
    takes_one_list = [parameter.annotation.partition("[")[0] for parameter in signature.parameters] == ["list"]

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
                if takes_one_list and len(values) > 1 and all(isinstance(each, ast.Constant) for each in values):
                    values[:] = [ast.List(values.copy(), ast.Load())]
                for place, (parameter, value) in enumerate(zip(signature.parameters, values, strict=False)):
                    values[place] = quoted(value) if parameter.name in textual else value
                for keyword in named:
                    keyword.value = quoted(keyword.value) if keyword.arg in textual else keyword.value
            case ast.Compare(call, [ast.Eq()], [expected]) if called_name(call) == signature.name:
                node.comparators = [quoted(expected) if signature.returns == "str" else expected]
    return render(*tree.body)

"""An executor for the hand-written programs of these tests. It has no sandbox, so it takes nothing else."""

import ast

from growshell_validators.matrix import Cell
from growshell_validators.signature import Parameter, Signature


def signature(header):
    node = ast.parse(f"def {header}: pass").body[0]
    defaults = [None] * (len(node.args.args) - len(node.args.defaults)) + [ast.unparse(d) for d in node.args.defaults]
    parameters = [
        Parameter(arg.arg, ast.unparse(arg.annotation) if arg.annotation else "", default)
        for arg, default in zip(node.args.args, defaults, strict=True)
    ]
    return Signature(node.name, tuple(parameters), ast.unparse(node.returns) if node.returns else "")


def load(source):
    scope = {}
    exec(source, scope)
    return scope


def execute(candidates, tests):
    return [[_cell(source, test) for test in tests] for source in candidates]


def _cell(source, test):
    function, returned = load(source)["f"], []

    def recorded(*args, **kwargs):
        returned.append(function(*args, **kwargs))
        return returned[-1]

    try:
        exec(test.source, {"f": recorded, "given": test.given})
    except AssertionError:
        return Cell(False, tuple(returned), error="AssertionError")
    except Exception as error:
        return Cell(False, tuple(returned), error=repr(error), crashed=True)
    return Cell(True, tuple(returned))

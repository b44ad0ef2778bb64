"""Values as source, and source as values."""

import ast
import math
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal

from growshell_validators.syntax import parse, render
from growshell_validators.trees import expression_tree

_CONSTRUCTORS = {"date": date, "datetime": datetime, "timedelta": timedelta}
_FINEST_ROUNDING = 7
"""A float with more decimals than this was not rounded by its writer."""


def literal(value: object) -> str:
    """Source for a value. Raises ValueError for one that has none, such as a path."""
    try:
        return render(parse(_source(value)))
    except (SyntaxError, RecursionError):
        raise ValueError("The value is too large to write as source.") from None


def _source(value: object) -> str:
    match value:
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case None | bool() | int() | float() | complex() | str() | bytes():
            return repr(value)
        case datetime() if value.tzinfo:
            return f"datetime.fromisoformat({value.isoformat()!r})"
        case date() | timedelta():
            return repr(value).removeprefix("datetime.")
        case Decimal():
            return repr(value)
        case list():
            return f"[{', '.join(map(_source, value))}]"
        case tuple():
            return f"({''.join(f'{_source(item)}, ' for item in value)})"
        case set() | frozenset():
            return f"{{{', '.join(sorted(map(_source, value)))}}}" if value else "set()"
        case dict():
            return f"{{{', '.join(f'{_source(key)}: {_source(item)}' for key, item in value.items())}}}"
    raise ValueError(f"A {type(value).__name__} can't be written as source.")


def value_of(node: ast.expr, variables: Mapping[str, object]) -> object:
    """The value of a literal, dates included. Raises ValueError for anything else."""
    try:
        return _value(node, variables)
    except (TypeError, OverflowError) as error:
        raise ValueError(str(error)) from None


def _value(node: ast.expr, variables: Mapping[str, object]) -> object:
    match node:
        case ast.Name(name) if name in variables:
            return variables[name]
        case ast.List(items):
            return [_value(item, variables) for item in items]
        case ast.Tuple(items):
            return tuple(_value(item, variables) for item in items)
        case ast.Dict(keys, items) if all(keys):
            pairs = zip(filter(None, keys), items, strict=True)
            return {_value(key, variables): _value(item, variables) for key, item in pairs}
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("datetime"), name)) if name in _CONSTRUCTORS:
            named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
            return _CONSTRUCTORS[name](*map(ast.literal_eval, node.args), **named)
        case ast.Call(ast.Attribute(ast.Name("date" | "datetime" as name), "fromisoformat"), [ast.Constant(str(text))]):
            return (date if name == "date" else datetime).fromisoformat(text)
    return ast.literal_eval(node)


def approximate(node: ast.expr, *, rounded: bool, whole_numbers: bool = False) -> ast.expr:
    """The expected value with each float in `pytest.approx`.

    A float that may have been `rounded` matches at the precision written; otherwise only arithmetic noise is forgiven.
    """

    def visit(item: ast.expr) -> ast.expr:
        match item:
            case ast.List(items) | ast.Tuple(items):
                return type(item)([visit(inner) for inner in items], ast.Load())
            case ast.Dict(keys, items):
                return ast.Dict(keys, [visit(inner) for inner in items])
            case ast.Constant(number) | ast.UnaryOp(ast.USub(), ast.Constant(number)):
                if isinstance(number, float) or (whole_numbers and type(number) is int and number < 10**9):
                    return _approx(item, _tolerance(float(number), rounded))
            case ast.BinOp(op=ast.Div()) if not any(isinstance(inner, ast.Name) for inner in ast.walk(item)):
                return _approx(item, "rel=1e-9")
        return item

    return visit(node)


def _tolerance(number: float, rounded: bool) -> str:
    if not rounded or not math.isfinite(number):
        return "rel=1e-9"
    decimals = 2 if number.is_integer() else -int(Decimal(repr(number)).as_tuple().exponent)
    if number == 0 or decimals > _FINEST_ROUNDING:
        return ""
    # Just over half of the last digit, so that a tie matches whichever way it was rounded.
    return f"abs=5.1e-{decimals + 1}"


def _approx(item: ast.expr, tolerance: str) -> ast.expr:
    return expression_tree(f"pytest.approx({ast.unparse(item)}, {tolerance})")

"""The types that a user can give values for, read from annotations that are never evaluated."""

import ast
from typing import Any, Literal, NamedTuple

from growshell.errors import BadInput
from growshell_validators.signature import Signature
from growshell_validators.trees import expression_tree

Kind = Literal[
    "any", "none", "str", "int", "float", "bool", "date", "datetime", "path",
    "literal", "union", "list", "set", "tuple", "dict",
]  # fmt: skip

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("Any", "object"), "any"),
    **dict.fromkeys(("Path", "PosixPath", "PathLike"), "path"),
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence", "Iterable", "Collection"), "list"),
    **dict.fromkeys(("set", "Set", "AbstractSet"), "set"),
    **dict.fromkeys(("tuple", "Tuple"), "tuple"),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping"), "dict"),
    "str": "str",
    "int": "int",
    "float": "float",
    "bool": "bool",
    "date": "date",
    "datetime": "datetime",
}
COLLECTIONS = ("list", "set", "tuple", "dict")
JSON_NAMES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "none": "null"}
DESCRIPTIONS = {
    "date": "A date as YYYY-MM-DD, or today, tomorrow or yesterday",
    "datetime": "A date and time as YYYY-MM-DDTHH:MM:SS, or now",
    "path": "The path of a file or folder",
}


class Type(NamedTuple):
    kind: Kind
    items: tuple["Type", ...] = ()
    """A collection's item, a fixed tuple's items, a dict's key and value, or a union's members."""
    choices: tuple[object, ...] = ()
    optional: bool = False
    fixed: bool = False
    """Whether it is a tuple with one type for each position."""

    @property
    def is_path(self) -> bool:
        return self.kind == "path" or (self.kind != "dict" and any(item.is_path for item in self.items))

    @property
    def is_rows(self) -> bool:
        return self.kind == "list" and self.items[0].kind == "dict"

    @property
    def is_collection(self) -> bool:
        return self.kind in COLLECTIONS or (self.kind == "union" and any(item.is_collection for item in self.items))


ANY = Type("any")


def parse_type(annotation: str) -> Type:
    try:
        return _from_text(annotation) if annotation.strip() else ANY
    except (SyntaxError, ValueError, RecursionError) as error:
        raise BadInput(
            f"No user can give a value of type {annotation}. Use str, int, float, bool, date, datetime, Path, "
            "Literal, or lists, tuples, sets and dicts of these."
        ) from error


def _from_text(annotation: str) -> Type:
    return _from_node(expression_tree(annotation.strip()))


def _from_node(node: ast.expr) -> Type:
    match node:
        case ast.Constant(value=None):
            return Type("none", optional=True)
        case ast.Constant(value=str(quoted)):
            return _from_text(quoted)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _union([_from_node(left), _from_node(right)])
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return _named(name, [])
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), slice=inner):
            return _named(name, inner.elts if isinstance(inner, ast.Tuple) else [inner])
    raise ValueError(node)


def _named(name: str, arguments: list[ast.expr]) -> Type:
    if arguments and name == "Literal":
        choices = tuple(map(ast.literal_eval, arguments))
        if not all(isinstance(choice, str | int | float | None) for choice in choices):
            raise ValueError(choices)
        return Type("literal", choices=tuple(c for c in choices if c is not None), optional=None in choices)
    if arguments and name == "Annotated":
        return _from_node(arguments[0])
    if arguments and name in ("Optional", "Union"):
        members = _union([_from_node(argument) for argument in arguments])
        return members._replace(optional=True) if name == "Optional" else members
    if name not in KINDS:
        raise ValueError(name)
    kind = KINDS[name]
    if kind not in COLLECTIONS:
        return Type(kind)
    if kind == "list" and arguments and KINDS.get(_head(arguments[0])) == "dict":
        return Type("list", (Type("dict", (Type("str"), ANY)),))  # rows, whatever their type arguments
    if kind == "tuple" and arguments and ast.unparse(arguments[-1]) != "...":
        return Type(kind, tuple(map(_from_node, arguments)), fixed=True)
    count = 2 if kind == "dict" else 1
    items = tuple(map(_from_node, arguments[:-1] if kind == "tuple" else arguments)) or (ANY,) * count
    if len(items) != count:
        raise ValueError(name)
    return Type(kind, items)


def _head(node: ast.expr) -> str:
    return ast.unparse(node.value if isinstance(node, ast.Subscript) else node).rpartition(".")[2]


def _union(members: list[Type]) -> Type:
    optional = any(member.optional for member in members)
    flat = [part for member in members for part in (member.items if member.kind == "union" else (member,))]
    kept = tuple(dict.fromkeys(part._replace(optional=False) for part in flat if part.kind != "none"))
    if len(kept) == 1:
        return kept[0]._replace(optional=optional)
    return Type("union" if kept else "none", kept, optional=optional)


def json_schema(signature: Signature) -> dict[str, Any]:
    """The JSON object that `bind` accepts for this signature."""
    return {
        "type": "object",
        "properties": {given.name: _schema(parse_type(given.annotation)) for given in signature.inputs},
        "required": [given.name for given in signature.inputs if given.default is None],
        "additionalProperties": False,
    }


def _schema(wanted: Type) -> dict[str, Any]:
    if wanted.kind in JSON_NAMES and not wanted.optional:
        return {"type": JSON_NAMES[wanted.kind]}
    if wanted.optional:
        return {"anyOf": [_schema(wanted._replace(optional=False)), {"type": "null"}]}
    if wanted.is_rows:
        table = {"type": "string", "description": "The path of a CSV, TSV, XLSX or JSON file"}
        return {"anyOf": [table, {"type": "array", "items": {"type": "object"}}]}
    items = [_schema(item) for item in wanted.items]
    match wanted.kind:
        case "any":
            return {}
        case "literal":
            return {"enum": list(wanted.choices)}
        case "union":
            return {"anyOf": items}
        case "dict":
            return {"type": "object", "additionalProperties": items[1]}
        case "tuple" if wanted.fixed:
            return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}
        case "list" | "set" | "tuple":
            return {"type": "array", "items": items[0]}
    return {"type": "string", "description": DESCRIPTIONS[wanted.kind]}

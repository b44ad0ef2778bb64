import jsonschema
import pytest

from growshell.errors import BadInput
from growshell.runner.arguments.annotations import json_schema, parse_type
from growshell_validators.signature import Parameter, Signature


@pytest.mark.parametrize(
    ("spelling", "plain"),
    [
        ("typing.Optional[int]", "int | None"),
        ("Union[None, str, int]", "str | int | None"),
        ("Sequence[float]", "list[float]"),
        ("collections.abc.Iterable[str]", "list[str]"),
        ("'datetime.date'", "date"),
        ("Annotated[int, 'metres']", "int"),
        ("List[Dict[str, Decimal]]", "list[dict]"),
        ("Tuple[int, ...]", "tuple[int, ...]"),
        ("", "Any"),
    ],
)
def test_spellings_of_one_type_are_equal(spelling, plain):
    assert parse_type(spelling) == parse_type(plain)


@pytest.mark.parametrize("annotation", ["Callable[[int], int]", "Thing", "list[Thing]", "list[", "dict[int]", "f(1)"])
def test_a_type_that_no_user_can_give_is_refused(annotation):
    with pytest.raises(BadInput, match="No user can give"):
        parse_type(annotation)


def test_paths_and_rows_are_told_apart():
    annotations = ["Path", "list[pathlib.Path] | None", "list[dict[str, int]]", "list[str]"]
    assert [parse_type(text).is_path for text in annotations] == [True, True, False, False]
    assert [parse_type(text).is_rows for text in annotations] == [False, False, True, False]


def test_the_schema_describes_what_a_caller_gives():
    parameters = (
        Parameter("db", "TinyDB"),
        Parameter("rows", "list[dict]"),
        Parameter("point", "tuple[int, str]", "(0, '')"),
        Parameter("unit", "Literal['c', 'f'] | None", "None"),
    )
    schema = json_schema(Signature("f", parameters, ""))
    jsonschema.Draft202012Validator.check_schema(schema)
    accepts = jsonschema.Draft202012Validator(schema).is_valid
    assert accepts({"rows": "a.csv", "point": [1, "x"], "unit": None})
    assert accepts({"rows": [{"a": 1}], "unit": "c"})
    assert not any(map(accepts, [{}, {"rows": [], "db": 1}, {"rows": [], "unit": "k"}, {"rows": [], "point": [1]}]))

import json
from datetime import date, datetime
from pathlib import Path

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from growshell.errors import BadInput
from growshell.runner.arguments.binding import bind, missing, parse_options, paths_in, tables_in, usage
from growshell_validators.signature import Parameter, Signature


def taking(**annotations):
    return Signature("f", tuple(Parameter(name, *text.split(" = ")) for name, text in annotations.items()), "")


def typed(annotation, *words, stdin=b"", home=None):
    signature = taking(the_value=annotation)
    return bind(signature, parse_options(signature, ["--the-value", *words], lambda: stdin), home)["the_value"]


@pytest.mark.parametrize(
    ("annotation", "words", "expected"),
    [
        ("float", ["-40"], -40.0),
        ("int", ["1e3"], 1000),
        ("str", ["007"], "007"),
        ("str | None", ["null"], "null"),
        ("int | None", ["null"], None),
        ("bool", [], True),
        ("bool", ["False"], False),
        ("Literal['Up', 2]", ["up"], "Up"),
        ("Literal['Up', 2]", ["2"], 2),
        ("str | int", ["5"], 5),
        ("int | float", ["2.5"], 2.5),
        ("str | list[str]", ['["a"]'], ["a"]),
        ("date", ["5 March 2024"], date(2024, 3, 5)),
        ("date", ["12/31/2024"], date(2024, 12, 31)),
        ("datetime", ["Mar 5th, 2024 at 1:30 pm"], datetime(2024, 3, 5, 13, 30)),
        ("list[int]", ["1", "--the-value=2", "3"], [1, 2, 3]),
        ("list[str]", ["a,b"], ["a,b"]),
        ("list", ['["1", 1]'], ["1", 1]),
        ("set[int]", ["[1, 1]"], {1}),
        ("tuple[int, str]", ["1", "2"], (1, "2")),
        ("dict[int, float]", ['{"1": 2}', "3=4"], {1: 2.0, 3: 4.0}),
        ("list[dict]", ['{"a": 1}', '[{"a": 2}]'], [{"a": 1}, {"a": 2}]),
        ("", ["[1]"], [1]),
    ],
)
def test_options_become_typed_values(annotation, words, expected):
    value = typed(annotation, *words)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("annotation", "value", "message"),
    [
        ("int", 2.5, "not a whole number"),
        ("int", True, "not a whole number"),
        ("float", "nan", "not a number"),
        ("float", "1,5", "not a number"),
        ("float", None, "is missing"),
        ("str", ["a"], "not text"),
        ("date", "01/02/2024", "could be 2024-01-02 or 2024-02-01"),
        ("date", "2023-02-29", "not a date"),
        ("date", "2024-01-01T10:00", "without a time"),
        ("list[str]", '["a", "b"', "not valid JSON"),
        ("tuple[int, int]", [1], "list of 2"),
        ("Literal['a']", "b", "one of a"),
        ("Path", "", "not a path"),
        ("list[dict]", [1], "not a row"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(annotation, value, message):
    with pytest.raises(BadInput, match=message):
        bind(taking(x=annotation), {"x": value})


def test_every_problem_is_reported_at_once_with_the_usage():
    signature = taking(db="TinyDB", amount="float", count="int", note="str = ''")
    with pytest.raises(BadInput) as refusal:
        bind(signature, {"amount": "lots", "nots": "x"})
    assert str(refusal.value).splitlines() == [
        "There is no option --nots. Did you mean --note?",
        "--count is missing.",
        "--amount: 'lots' is not a number such as 1234.5.",
        "f takes --amount NUMBER --count INTEGER [--note TEXT]",
    ]
    assert [parameter.name for parameter in missing(signature, {"amount": 1})] == ["count"]
    assert usage(taking(rows="list[dict]", files="list[Path]")) == "--rows TABLE --files PATH..."


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hello"], "must follow an option"),
        (["--a"], "needs a value"),
        (["--a", "x", "y"], "takes one value"),
        (["--a", "-", "--b", "-"], "only once"),
    ],
)
def test_misused_options_are_refused_before_input_is_read(words, message):
    with pytest.raises(BadInput, match=message):
        parse_options(taking(a="str", b="str"), words, pytest.fail)


@pytest.mark.parametrize(
    ("annotation", "stdin", "expected"),
    [
        ("str", b"a\r\nb\n", "a\r\nb\n"),
        ("int", b"5\n", 5),
        ("list[str]", b"a\r\n\r\nb\r\n", ["a", "", "b"]),
        ("list[float]", b"1 2\n3\n", [1, 2, 3]),
        ("list[int]", b"[1, 2]", [1, 2]),
        ("dict", b'{"a": 1}', {"a": 1}),
        ("list[dict]", b"a;b\n1,5;x\n", [{"a": 1.5, "b": "x"}]),
    ],
)
def test_standard_input_takes_the_parameters_type(annotation, stdin, expected):
    assert typed(annotation, "-", stdin=stdin) == expected


def test_tomorrow_is_resolved_at_each_call():
    for day in (1, 2):
        with time_machine.travel(datetime(2030, 1, day, 12).astimezone()):
            assert typed("date", "tomorrow") == date(2030, 1, day + 1)


def test_paths_are_expanded_to_absolute_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("a.txt", "b.txt", "[a].txt"):
        (tmp_path / name).touch()
    (tmp_path / "c.txt").symlink_to("/elsewhere")
    assert typed("Path", "here") == typed("Path", "~") == tmp_path
    assert typed("list[Path]", "[a].txt") == [tmp_path / "[a].txt"]
    assert typed("list[Path]", "?.txt", "a.txt") == [tmp_path / name for name in ("a.txt", "b.txt", "c.txt")]
    assert typed("Path", "new/out.txt") == tmp_path / "new/out.txt"
    assert paths_in({"x": {"k": [Path("/a")]}, "y": Path("/a"), "z": "/b"}) == [Path("/a")]
    for pattern, message in (("*.txt", "matches 4 paths"), ("*.png", "nothing matches")):
        with pytest.raises(BadInput, match=message):
            typed("Path", pattern)


def test_a_table_inside_the_home_is_never_read(home, tmp_path):
    (home.state / "private.json").write_text('[{"key": "secret"}]')
    (tmp_path / "link.json").symlink_to(home.state / "private.json")
    for name in (home.state / "private.json", tmp_path / "link.json", tmp_path / "*.json"):
        with pytest.raises(BadInput, match="inside growshell's home"):
            typed("list[dict]", str(name), home=home)


def test_a_column_is_found_in_any_letter_case_or_spacing(tmp_path):
    (tmp_path / "t.csv").write_text("AMOUNT,Unit Price,Kind\n1,2,kind\n")
    signature = taking(rows="list[dict]", column="str = 'amount'", others="list[str]", wanted="str")
    raw = {"rows": str(tmp_path / "t.csv"), "others": ["unit_price", "x"], "wanted": "kind"}
    arguments = bind(signature, raw)
    assert (arguments["column"], arguments["others"], arguments["wanted"]) == ("AMOUNT", ["Unit Price", "x"], "kind")
    assert tables_in(signature, raw) == [tmp_path / "t.csv"]


@given(st.text().filter(lambda text: text != "-"), st.floats(allow_nan=False, allow_infinity=False), st.dates())
def test_values_survive_the_command_line(text, number, day):
    signature = taking(a="str", b="float", c="date", d="list[str]")
    words = [f"--a={text}", "--b", repr(number), "--c", day.isoformat(), "--d", json.dumps([text])]
    assert bind(signature, parse_options(signature, words, bytes)) == {"a": text, "b": number, "c": day, "d": [text]}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


@given(JSON)
def test_any_json_is_bound_or_explained(value):
    for annotation in ("int", "float", "bool", "date", "set", "dict[int, list[str]]", "tuple[int, str] | None"):
        try:
            assert set(bind(taking(x=annotation), {"x": value})) == {"x"}
        except BadInput as refusal:
            assert "--x" in str(refusal)

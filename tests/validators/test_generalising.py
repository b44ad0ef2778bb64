from datetime import date

import pytest

from growshell.generator.spec import parse_signature
from growshell_validators.generalising import generalised


def general(body, signature, **values):
    source = generalised(f"import datetime\ndef answer():\n    {body}", "answer", parse_signature(signature), values)
    scope = {}
    exec(source or "f = None", scope)
    return scope["f"]


@pytest.mark.parametrize(
    ("body", "kind", "spelled", "other", "result"),
    [
        ("x = 68; return x - 32", "float", 68.0, 50, 18),
        ("return abs(-40)", "int", -40, 3, 3),
        ("return f\"{'ab'.upper()}ab\"", "str", "ab", "c", "Cab"),
        ("return max((1, 2))", "list[int]", [1, 2], [7, 3], 7),
        ("return datetime.datetime(2030, 1, 2).day", "date", date(2030, 1, 2), date(2001, 1, 9), 9),
        ("return '2030-01-02'[:4]", "date", date(2030, 1, 2), date(2001, 1, 9), "2001"),
    ],
)
def test_a_value_that_is_spelled_out_becomes_the_parameter(body, kind, spelled, other, result):
    assert general(body, f"f(x: {kind}) -> object", x=spelled)(other) == result


@pytest.mark.parametrize("body", ["return 0.15 * 80", "return True + 80"])
def test_a_program_that_spells_a_value_otherwise_is_not_generalised(body):
    assert general(body, "f(x: int, y: int) -> float", x=1, y=80) is None

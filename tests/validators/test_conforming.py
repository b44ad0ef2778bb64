import pytest

from growshell.generator.spec import parse_signature
from growshell_validators.conforming import conformed

REPEAT = parse_signature("repeat(text: str, times: int) -> str")


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("assert repeat(b'a', 2) == b'aa'", "assert repeat('a', 2) == 'aa'"),
        ("assert repeat(10, 2) == 1010", "assert repeat('10', 2) == '1010'"),
        ("assert repeat(times=1, text=AB) == AB", "assert repeat(times=1, text='AB') == 'AB'"),
    ],
)
def test_what_should_be_text_is_quoted(written, mended):
    assert conformed(written, REPEAT).replace('"', "'").strip() == mended


@pytest.mark.parametrize(
    "written",
    [
        "AB = 'x'\nassert repeat(AB, 1) == AB",
        "assert repeat(SOME_TEXT, 1) == expected",
        "assert repeat('a', 1) == bytes.decode(b'a')",
        "with pytest.raises(TypeError):\n    repeat(1, 1)",
    ],
)
def test_variables_placeholders_and_deliberate_misuse_stay(written):
    assert conformed(written, REPEAT).replace('"', "'").strip() == written


def test_loose_items_become_the_one_list():
    longest = parse_signature("longest(words: list[str]) -> int")
    assert conformed('assert longest("a", "bc") == 2', longest) == 'assert longest(["a", "bc"]) == 2'

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.library.header import read_needs, with_needs
from growshell.errors import BadInput


def some(*texts):
    return st.lists(st.sampled_from(texts), unique=True).map(tuple)


NEEDS = st.builds(
    Needs,
    some("a", 'b>=1; os_name=="posix"'),
    some("example.org", "[::1]:80"),
    some("KEY", "B_2"),
    some("git", "g++"),
    st.booleans(),
)


@given(NEEDS, NEEDS, st.sampled_from(['"""Doc."""\n', "#!/usr/bin/env python\nx = 1\n", "# note\r\nx = 1\r\n"]))
def test_a_header_is_replaced_and_read_back(first, second, source):
    rewritten = with_needs(with_needs(source, first), second)
    assert read_needs(rewritten) == second
    assert with_needs(rewritten, Needs()) == source


@pytest.mark.parametrize(
    "body",
    [
        "dependencies = [",
        'dependencies = "x"',
        'dependencies = ["--index-url=x"]',
        "tool = 1",
        'tool.growshell.hosts = ["*"]',
        'tool.growshell.host = ["example.org"]',
        'tool.growshell.secrets = ["A=B"]',
        "///\n# /// script",
    ],
)
def test_a_malformed_header_is_refused(body):
    with pytest.raises(BadInput, match="malformed"):
        read_needs(f"# /// script\n# {body}\n# ///\n")

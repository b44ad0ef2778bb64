import pytest

from growshell.data_manager.library.evidence import Evidence, parse_evidence, read_evidence, standing
from tests.data_manager.shelf import module, shelf


def test_standing_follows_the_evidence_and_the_source(home):
    library, index = shelf(home, one="One.")
    entry = index.get("one")
    assert standing(library, entry) == "unverified"
    tested = Evidence(entry.digest, "built", confidence=0.9, tests=2, matrix=("11", "01"), winner=0)
    cases = {tested._replace(tests=0): "untested", tested._replace(verified=False): "unverified", tested: "verified"}
    for evidence, expected in cases.items():
        library.commit({entry.evidence_path: evidence.to_bytes()}, "Record")
        assert (read_evidence(library, entry), standing(library, entry)) == (evidence, expected)
    (library.root / entry.path).write_bytes(module("one", "Edited."))
    assert standing(library, index.get("one")) == "unverified"


@pytest.mark.parametrize("change", [{"tests": "3"}, {"confidence": float("nan")}, {"matrix": 1}, {"matrix": [1]}])
def test_evidence_of_the_wrong_types_is_none(change):
    assert parse_evidence(Evidence("abc", "built")._replace(**change).to_bytes()) is None


@pytest.mark.parametrize("junk", [b"", b"[]", b"\xff", b'{"format": 1}', b'{"format": 9}', b"[" * 5000], ids=len)
def test_junk_is_no_evidence(junk):
    assert parse_evidence(junk) is None

import pytest

from growshell.data_manager.phrasings.store import MAX_REQUEST, Phrasing, Phrasings, Recalled
from growshell.errors import StorageFailed
from growshell.gate.renames import Rename
from tests.data_manager.shelf import shelf, working_files


@pytest.fixture
def phrasings(home):
    phrasings = Phrasings(home)
    phrasings.remember("SHA-256 of 'abc'", "sha256", "digest", {"text": "abc"}, replayable=True)
    return phrasings


def test_a_phrasing_is_recalled_later_with_new_values_but_not_for_another_hash(home, phrasings):
    assert Phrasings(home).recall("sha-256 of 'x'") == Recalled("sha256", "digest", {"text": "x"})
    assert Phrasings(home).recall("SHA-512 of 'abc'") is None


def test_what_came_from_the_conversation_or_the_clock_is_kept_but_not_replayed(phrasings):
    phrasings.remember("and 50?", "warm", "warm", {"degrees": 50}, replayable=False)
    phrasings.remember("days until Christmas", "days", "days", {"start": "2026-12-01"}, replayable=True)
    assert phrasings.recall("and 50?") is phrasings.recall("days until Christmas") is None
    assert phrasings.of("warm") == [Phrasing("and 50?", "warm", {"degrees": 50})]


def test_phrasings_that_disagree_recall_nothing(phrasings):
    phrasings.remember("SHA-256 of 'def'", "other", "digest", {"text": "def"}, replayable=True)
    assert phrasings.recall("SHA-256 of 'x'") is None


def test_repeats_of_one_phrasing_are_kept_once(phrasings):
    phrasings.remember("SHA-256 of 'def'", "sha256", "digest", {"text": "def"}, replayable=True)
    assert [phrasing.request for phrasing in phrasings.of("sha256")] == ["SHA-256 of 'def'"]


def test_phrasings_move_and_are_forgotten_by_any_request_they_serve(phrasings):
    phrasings.rewrite("sha256", Rename("sha256", "capability", "sha256", "hashes").of_call)
    assert (phrasings.recall("SHA-256 of 'x'").capability, phrasings.of("sha256")) == ("hashes", [])
    phrasings.forget("SHA-256 of 'x'")
    assert phrasings.recall("SHA-256 of 'abc'") is None


@pytest.mark.parametrize("text", ["a" * (MAX_REQUEST + 1), "bad \udc80 bytes", "a\0b"], ids=["long", "bytes", "nul"])
def test_a_request_that_cannot_be_kept_whole_is_not_replayed(phrasings, text):
    phrasings.remember(text, "odd", "odd", {}, replayable=True)
    assert phrasings.recall(text) is phrasings.recall(text[:MAX_REQUEST]) is None


def test_a_requests_values_stay_out_of_the_library(home, phrasings):
    library, _ = shelf(home, sha256="Hash.")
    before = working_files(library.root), library.head()
    phrasings.remember("hash 'MARKER'", "sha256", "digest", {"text": "MARKER"}, replayable=True)
    assert (working_files(library.root), library.head()) == before
    assert b"MARKER" in home.database.read_bytes()


def test_a_damaged_store_is_named_and_left_alone(home, phrasings):
    home.database.write_bytes(b"junk" * 999)
    with pytest.raises(StorageFailed, match=r"state.sqlite is damaged"):
        phrasings.recall("anything")

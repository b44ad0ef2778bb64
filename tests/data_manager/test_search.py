import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.phrasings.store import Phrasings
from growshell.data_manager.search.shortlist import WORDS_ALONE_UP_TO, Search
from growshell.data_manager.search.vectors import reach
from growshell.data_manager.search.words import stems
from growshell.front import Unattended
from growshell.settings import load_settings, save_settings
from tests.data_manager.shelf import module, shelf

LIBRARY = {
    "word_count": "Count the words in a text.",
    "fahrenheit_to_celsius": "Convert a temperature.",
    "count_vowels": "Count vowels.",
}


class Listening(Unattended):
    def __init__(self):
        super().__init__()
        self.events = []

    def emit(self, event):
        self.events.append(event)


def names(search, text):
    return [entry.name for entry in search.shortlist(text)]


def filler(count):
    return {f"job_{number:03}": f"Do job {number}." for number in range(count)}


@pytest.fixture
def search(home, settings):
    return Search(home, settings, shelf(home, **LIBRARY)[1], Unattended())


def test_stems_split_identifiers_units_and_chinese():
    assert stems("What's 212F in wordCounts, to_celsius? 华氏度") == [
        "212",
        "f",
        "word",
        "count",
        "celsius",
        "华氏",
        "氏度",
    ]


def test_the_best_match_is_first_and_an_unrelated_request_finds_nothing(search):
    assert names(search, "counting words in 'a b'") == ["word_count", "count_vowels"]
    assert names(search, "what's 212F in celsius") == ["fahrenheit_to_celsius"]
    assert names(search, "please tell me the capital of France") == []


def test_remembered_phrasings_are_searched_until_they_are_forgotten(home, search):
    assert names(search, "华氏度怎么换算") == []
    Phrasings(home).remember("把68华氏度转成摄氏度", "fahrenheit_to_celsius", "f", {"value": 68}, replayable=False)
    assert names(search, "华氏度怎么换算") == search.filter("摄", 5) == ["fahrenheit_to_celsius"]
    Phrasings(home).forget_capability("fahrenheit_to_celsius")
    assert names(search, "华氏度怎么换算") == []


def test_the_filter_takes_half_typed_words_and_puts_names_first(search):
    assert search.filter("cou", 5) == ["count_vowels", "word_count"]
    assert search.filter("conv temperat", 5) == ["fahrenheit_to_celsius"]
    assert search.filter("", 2) == ["count_vowels", "fahrenheit_to_celsius"]


def test_any_text_is_only_text_to_the_search(search):
    @given(st.text() | st.sampled_from(['"', "a AND (", "NEAR(a b)", "name:x*", "\udc80", "%", "İ"]))
    def check(text):
        assert {*names(search, text), *search.filter(text, 5)} <= LIBRARY.keys()

    check()


def test_search_follows_commits_and_hand_edits(home, settings):
    library, index = shelf(home, **LIBRARY)
    search = Search(home, settings, index, Unattended())
    assert names(search, "slug") == []
    change = {"web/slugify.py": module("slugify", "Make a slug."), "topic/count_vowels.py": None}
    library.commit(change, "Change")
    index.update(change)
    assert (names(search, "slug"), search.filter("vowel", 5)) == (["slugify"], [])
    (library.root / "web/slugify.py").write_bytes(module("slugify", "Make a permalink."))
    index.refresh()
    assert (names(search, "permalink"), names(search, "slug")) == (["slugify"], [])


def test_a_damaged_search_cache_is_rebuilt(home, search):
    before = names(search, "count")
    (home.state / "search.sqlite").write_bytes(b"junk" * 999)
    assert names(search, "count") == before != []


def test_the_last_of_500_capabilities_is_found_in_a_shortlist_of_five(home, settings):
    library, index = shelf(home)
    (library.root / "topic").mkdir()
    for name, text in (filler(499) | {"zodiac_sign": "Do the job of finding a star sign."}).items():
        (library.root / f"topic/{name}.py").write_bytes(module(name, text))
    found = names(Search(home, settings, index, Unattended()), "do this job: my zodiac sign")
    assert (found[0], len(found)) == ("zodiac_sign", 5)


def test_a_missing_search_model_is_mentioned_once_and_words_go_on(home, tmp_path):
    save_settings(home, {"search_model": str(tmp_path)})
    _, index = shelf(home, **LIBRARY, **filler(WORDS_ALONE_UP_TO))
    front = Listening()
    for _ in range(2):
        assert names(Search(home, load_settings(home), index, front), "vowels") == ["count_vowels"]
    assert ["unavailable" in event.text for event in front.events] == [True]


def test_a_large_library_is_searched_by_meaning_with_cached_vectors(home, monkeypatch):
    embedded = []

    class ScriptedEmbedder:
        def __init__(self, model, front):
            pass

        def embed(self, texts):
            embedded.extend(texts)
            axes = [0 if "temperature" in text or "hot" in text else 1 if "France" in text else 2 for text in texts]
            return np.eye(3, dtype=np.float32)[axes]

    monkeypatch.setattr("growshell.data_manager.search.embedder.Embedder", ScriptedEmbedder)
    save_settings(home, {"search_model": "scripted"})
    _, index = shelf(home, **LIBRARY, **filler(WORDS_ALONE_UP_TO))
    assert names(Search(home, load_settings(home), index, Unattended()), "how hot") == ["fahrenheit_to_celsius"]
    embedded.clear()
    assert names(Search(home, load_settings(home), index, Unattended()), "capital of France") == []
    assert embedded == ["capital of France"]


def test_varied_phrasings_widen_a_capabilitys_reach_and_repeated_ones_narrow_it():
    apart = np.eye(4, dtype=np.float32)
    assert reach(apart[[0, 0, 0, 0]]) < reach(apart[:1]) == 1 < reach(apart[:2]) < reach(apart)

"""How much a word gives away, from the word frequencies of some forty languages and the personal names of more.

Frequencies are on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
"""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.resources import files
from statistics import median

from growshell.privacy.tokens import fold

_RARE = 3.6
_EVERYDAY = 4.5
_MORE_THAN_ANY_SURNAME = 5
_UNLISTED = 2.5
"""What a word counts as that is in no list. The lists end at 3."""
_CERTAIN = 9
_NEIGHBOURS = ("de", "es", "fr", "it", "nl", "pl", "pt")
_LEAD_OVER_NEIGHBOURS = 0.8


def is_listed(word: str) -> bool:
    return word in _frequencies()


def is_unknown(word: str) -> bool:
    """Not even among the rare words of English, as `factorial` is."""
    return not is_listed(word) and word not in _language("en", "large")


def is_rare(word: str) -> bool:
    return _frequencies().get(word, 0) < _RARE


def surprise(words: Iterable[str]) -> float:
    """Minus the log10 of the chance that a text has these words in a row."""
    return sum(_CERTAIN - _frequencies().get(word, _UNLISTED) for word in words)


def is_personal_name(word: str) -> bool:
    """Price and Day are surnames too, but code is written in English, and there they are mostly words."""
    return word in _names("") and not _is_mostly_english(word)


def is_full_name(characters: str) -> bool:
    """Whether it reads as a family name and then a given name, as Chinese, Japanese and Korean write them."""
    for split in (1, 2):
        if characters[:split] in _names("last") and characters[split:] in _names("first"):
            return is_rare(characters)
    return False


@cache
def public_names() -> frozenset[str]:
    text = files(__package__).joinpath("public_names.txt").read_text(encoding="utf-8")
    return frozenset(text.partition("\n")[2].split())


@cache
def _is_mostly_english(word: str) -> bool:
    """A name is about as frequent in one language as in the next, and a word is not."""
    english = _language("en").get(word, 0)
    if english >= _MORE_THAN_ANY_SURNAME and word not in _names("first"):
        return True
    if english < _EVERYDAY:
        return False
    elsewhere = median(_language(code).get(word, 0) for code in _NEIGHBOURS)
    return english - elsewhere >= _LEAD_OVER_NEIGHBOURS


@cache
def _language(code: str, size: str = "small") -> dict[str, float]:
    return dict(_word_list(code, size))


@cache
def _frequencies() -> dict[str, float]:
    """Each word's frequency in the language that uses it most."""
    from wordfreq import available_languages

    highest: dict[str, float] = {}
    for code in available_languages("small"):
        for word, frequency in _word_list(code, "small"):
            if frequency > highest.get(word, 0):
                highest[word] = frequency
    return highest


def _word_list(code: str, size: str) -> Iterable[tuple[str, float]]:
    from wordfreq import available_languages, read_cBpack

    for centibels, words in enumerate(read_cBpack(available_languages(size)[code])):
        frequency = _CERTAIN - centibels / 100
        for word in words:
            yield word, frequency


@cache
def _names(kind: str) -> frozenset[str]:
    """The `first` names, the `last` names or all the names of Faker's locales."""
    from faker.providers import person

    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for attribute, listed in vars(provider).items():
            if attribute.startswith(kind) and "_names" in attribute and isinstance(listed, tuple | list | dict):
                names.update(listed)
    return frozenset(map(fold, names))

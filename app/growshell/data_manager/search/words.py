"""Text as the words that search compares."""

import re
import unicodedata
from functools import lru_cache

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_PIECES = re.compile(rf"([{_CJK}]+)|(\d+|[^\W\d_{_CJK}]+)")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CONTRACTIONS = re.compile(r"(?<=\w)['’](?:s|m|d|re|ve|ll)\b")
_STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does for from get give given had has
    have he help her here his how i if in into is it its just kindly let like me might my need of on or our please
    return returns she should so some tell than that the their them then there these they this those to us using want
    was we were what when where which who will with would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Lower-case words and numbers, with identifiers split. Chinese, Japanese and Korean give overlapping pairs."""
    plain = _CONTRACTIONS.sub("", unicodedata.normalize("NFKC", text))
    found = []
    for run, word in _PIECES.findall(_HUMPS.sub(" ", plain)):
        found += [word.lower()] if word else [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
    return found


def stems(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in _STOP_WORDS]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(word))  # a stemmer holds state, so threads cannot share one

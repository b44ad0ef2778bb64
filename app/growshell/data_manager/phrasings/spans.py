"""Find the values that are written in a request: numbers, dates, quoted text, paths and URLs."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "(?i:" + "|".join(month[:3] for month in _MONTHS) + ")[a-z]{0,6}"
_NUMBER = r"-?\d{1,100}(?:\.\d{1,100})?(?!\d|\.\d)"
_SPAN = re.compile(
    rf"""(?P<quoted>(?<!\w)"[^"]*"(?!\w) | (?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w) | “[^”]*” | 「[^」]*」 | `[^`]*`
        | ‘(?:[^’]|(?<=\w)’(?=\w))*’(?!\w))
    | (?P<url>\bhttps?://[!#-&(-;=?-~]*[\w/=])
    | (?P<path>(?<![\w/.~*-])(?:(?:~|\.\.?)?/[\w.*/-]*[\w*/] | [\w*][\w.*/-]*\.[A-Za-z]\w{{0,7}})(?![\w/]))
    | (?P<date>(?<![\w-])(?:\d{{4}}-\d\d-\d\d | \d\d?(?:st|nd|rd|th)?\ {_MONTH},?\ \d{{4}}
        | {_MONTH}\ \d\d?(?:st|nd|rd|th)?,?\ \d{{4}})(?![\w-]))
    | (?P<numbers>(?<![\w.])(?<![A-Za-z]-){_NUMBER}(?:(?:\ *[,;，、]\ *(?:and\ +)?|\ +and\ +|\ +){_NUMBER})*)""",
    re.VERBOSE | re.ASCII,  # in ASCII, so that a value is found in Chinese, which has no spaces
)
# Case is all that tells a megabit from a megabyte, or a milliwatt from a megawatt.
_CASED_UNITS = re.compile(r"(?<![A-Za-z])(?:[kKMGT]i?[bB](?:ps)?|[mM](?:Wh?|J|Pa|Hz|V))\b")


class Span(NamedTuple):
    kind: str
    """quoted, url, path, date, numbers (a run of one or more) or number (one of a run)."""
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def spans(request: str) -> list[Span]:
    return [Span(str(found.lastgroup), found[0], found.start()) for found in _SPAN.finditer(request)]


def numbers_of(run: Span) -> list[Span]:
    return [Span("number", found[0], run.start + found.start()) for found in re.finditer(_NUMBER, run.text)]


def without(request: str, taken: Iterable[Span]) -> str:
    """`request` with a NUL in place of each span."""
    for span in sorted(set(taken), key=lambda span: -span.start):
        request = f"{request[: span.start]}\0{request[span.end :]}"
    return request


def folded(text: str) -> str:
    """`text` without the case and spacing that carry no meaning."""
    lines = (" ".join(line.split()) for line in text.strip().splitlines())
    return "\0".join(["\n".join(lines).lower(), *_CASED_UNITS.findall(text)])


def shape(request: str) -> str:
    """What all requests that differ only in their values have in common.

    A file's extension is part of it, since "a.csv to b.json" and "a.json to b.csv" are different jobs.
    """
    found = spans(request)
    kinds = (span.kind + _extension(span) for span in found)
    return "\0".join([folded(without(request, found)), *kinds]).encode(errors="replace").decode()


def is_ambiguous(run: Span) -> bool:
    """Whether a comma or a space in `run` may be part of a number, as in 1,000, in 1,5 and in 1 000."""
    if re.search(r"(?<![\d.])\d{1,3}[, ]\d{3}(?!\d)", run.text):
        return True
    tight = len(re.findall(r"\d,(?=-?\d)", run.text))
    return tight == 1 or 0 < tight < len(numbers_of(run)) - 1


def iso_date(text: str) -> str | None:
    """The day that a date span names, if there is one."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    try:
        if name := re.search(r"[a-z]{3,}", text.lower()):
            month = [full.startswith(name[0]) for full in _MONTHS].index(True) + 1
            return date(numbers[1], month, numbers[0]).isoformat()
        return date.fromisoformat(text).isoformat()
    except ValueError:
        return None


def _extension(span: Span) -> str:
    found = re.search(r"\.[A-Za-z]\w{0,7}(?=\W?$)", span.text)
    return found[0].lower() if found and span.kind in ("path", "quoted") else ""

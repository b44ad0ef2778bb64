"""What a name says of the numbers under it. In doubt they are not money, since a count shown as £3.00 is wrong."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import takewhile

_MONEY = {"price", "cost", "salary", "wage", "fee", "revenue", "profit", "income", "subtotal", "tax", "tip", "money"}
_COUNTABLE = {"expense", "bill", "payment", "invoice", "loan", "mortgage", "spending", "refund"}
"""A whole number under one of these may be a count or an id."""
_VAGUE = {"amount", "balance", "budget", "spent", "owed"}
"""These are money only in a capability that is about money."""
_NOT_MONEY = {"count", "number", "num", "n", "tally", "frequency", "rank", "index", "rate", "ratio", "share"}
_NOT_MONEY |= {"percent", "percentage", "pct", "cent", "pence", "hour", "minute", "token"}
_CODES = {"id", "year", "code", "zip", "postcode", "pin", "phone", "port", "isbn", "sku", "ref", "version", "number"}
_CODES |= {"no", "account", "timestamp", "key", "key2", "key3"}
_MEASURES = {"total", "sum", "mean", "average", "avg", "median", "min", "max", "lowest", "highest", "net", "gross"}
_LINKS = {"by", "per", "of", "for", "in", "on", "to", "from", "with", "after", "before", "until", "over", "under"}

_CURRENCIES = (
    {"£", "gbp", "pound", "sterling"},
    {"$", "usd", "dollar"},
    {"€", "eur", "euro"},
    {"¥", "jpy", "yen"},
    {"₹", "inr", "rupee"},
    {"chf", "franc"},
    {"kr", "sek", "nok", "dkk"},
    {"zł", "pln"},
    {"cad", "aud", "nzd", "cny", "hkd", "sgd", "brl", "mxn", "zar", "czk", "huf", "krw", "btc", "yuan", "peso"},
)
_SIGN = re.compile(r"[$£¥฿\u20a0-\u20bf]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W_A-Z]*")


@lru_cache(1024)
def words_of(name: str) -> tuple[str, ...]:
    """In lower case and without a plural's s: `unitPrices` gives unit and price."""
    return tuple(re.sub(r"(?<=\w[^s])s$", "", word.lower()) for word in _WORD.findall(name))


@lru_cache(1024)
def subject_of(name: str) -> tuple[str, ...]:
    """The words that say what is measured: `total_unit_price_by_month` gives unit and price."""
    return tuple(word for word in takewhile(lambda word: word not in _LINKS, words_of(name)) if word not in _MEASURES)


def is_code(name: str) -> bool:
    """Whether its numbers are ids, years or the like, which are no quantities."""
    return not _CODES.isdisjoint(subject_of(name)[-1:]) and words_of(name)[:2] != ("number", "of")


def rules_out_money(name: str) -> bool:
    words = words_of(name)
    return not _NOT_MONEY.isdisjoint(words[: words.index("per")] if "per" in words else words)


def is_about_money(name: str) -> bool:
    return not (_MONEY | _COUNTABLE).isdisjoint(words_of(name))


def names_money(name: str, *, is_whole: bool, about_money: bool) -> bool:
    subject = subject_of(name)
    if not words_of(name) or rules_out_money(name):
        return False
    if not subject:  # such as `total` or `per_person`
        return about_money and not is_whole
    if subject[-1] in _COUNTABLE:
        return not is_whole
    return subject[-1] in _MONEY or (about_money and len(subject) == 1 and subject[0] in _VAGUE)


def names_other_currency(value: object, symbol: str) -> bool:
    """Whether any key or text in `value` names a currency other than that of `symbol`."""
    own = {symbol.lower(), *_SIGN.findall(symbol)}
    for names in _CURRENCIES[:-1]:
        if symbol.lower() in names:
            own |= names
    stated: set[str] = set()
    text = " ".join(set(_texts(value, stated)))
    words = {word.lower().removesuffix("s") for word in set(_WORD.findall(text))}
    named = stated | set(_SIGN.findall(text)) | (words & set().union(*_CURRENCIES))
    return not named <= own


def _texts(value: object, currencies: set[str]) -> Iterator[str]:
    """Its keys and texts. What stands under the key `currency` is added to `currencies` too."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(item, str) and item and key in ("currency", "Currency"):
                currencies.add(item.lower())
            yield str(key)
            yield from _texts(item, currencies)
    elif isinstance(value, Collection) and not isinstance(value, bytes):
        for item in value:
            yield from _texts(item, currencies)

"""Different ways to write the same thing. Only exact equivalents belong here, since a match on them runs code."""

import re

_UNITS = """
kilogram: kg kgs kilo kilos | gram: g gramme grammes | milligram: mg | pound: lb lbs | ounce: oz
kilometer: km kms kilometre kilometres | meter: m metre metres | centimeter: cm centimetre centimetres
millimeter: mm millimetre millimetres | mile: mi | yard: yd yds | foot: ft feet
liter: l litre litres | milliliter: ml millilitre millilitres | gallon: gal | pint: pt | tablespoon: tbsp
teaspoon: tsp | fahrenheit: f | celsius: c centigrade | degree: deg | radian: rad
knot: kt kts | hectare: ha | square: sq | square foot: sqft | square meter: sqm
year: yr yrs | week: wk wks | hour: h hr hrs | minute: mins | second: sec secs | millisecond: ms
kilometer per hour: kph kmh km/h | mile per hour: mph | meter per second: m/s | horsepower: hp | kilowatt: kw
"""
_WORDS = """
mean: average avg | sum: total | maximum: max largest biggest highest greatest | minimum: smallest lowest
ascending: increasing | descending: decreasing | unique: distinct
remove: delete | character: char chars | hexadecimal: hex | uppercase: caps | folder: directory directories
color: colour colours | string: str | integer: int | number: num | square root: sqrt | standard deviation: stdev
volume: vol | rectangle: rect | parameter: param params | column: col | quarter: qtr
"""
_SAME = {
    other: usual.strip()
    for group in re.split(r"[|\n]", f"{_UNITS.strip()}|{_WORDS.strip()}")
    for usual, others in [group.split(":")]
    for other in others.split()
}
_PREFIXES = {"k": "kilo", "m": "mega", "g": "giga", "t": "tera", "ki": "kibi", "mi": "mebi", "gi": "gibi", "ti": "tebi"}
_PHRASES = (
    (r"\bhow many (\w+) (?:(?:is|are) )?(?:there )?(?:in |to |make )?(\{\w+\}) ?(°?[a-z/]+)\W*$", r"\2 \3 to \1"),
    (r"\bhow many\b|\bnumber of\b", "count"),
    (r"%|\bpct\b|\bper cent\b|\bpercentage\b", " percent "),
    (r"\bwithout\b", "no"),
    (r"(?:°|\bdeg(?:rees?)?\b) ?(?=(?:fahrenheit|celsius|centigrade|kelvin|f|c)\b)", " "),
    (r"\b(upper|lower)[ -]case\b", r"\1case"),
    (r"\badd up\b", "sum"),
    (r"\b(?:work|find|figure) out\b", "find"),
    (r"\be-mail", "email"),
    (r"^\W*(?:check|tell me|see) (?:if|whether) (\{\w+\}) is\b", r"is \1"),
)
# Case is all that tells a megabit from a megabyte, so "mb" is left as it is.
_DATA_UNIT = re.compile(r"(?<![A-Za-z])([kK](?=B|iB)|[KMGT])(i?)([bB])\b")
_WORD = re.compile(r"\{\w+\}|(?<![\w'’.-])(?:km/h|m/s|[A-Za-z]+)(?![\w'’-])")


def usual(text: str) -> str:
    """`text` with each unit, abbreviation and synonym in its usual spelling. A `{name}` stays as it is."""
    text = _DATA_UNIT.sub(
        lambda unit: _PREFIXES[(unit[1] + unit[2]).lower()] + ("byte" if unit[3] == "B" else "bit"), text
    )
    for pattern, spelling in _PHRASES:
        text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    return _WORD.sub(lambda word: _SAME.get(word[0].lower(), word[0]), text)


def is_unit(word: object) -> bool:
    name = usual(str(word)).lower()
    return not {name, name.removesuffix("s")}.isdisjoint(re.findall(r"(\w[\w ]*):", _UNITS))


def spelled_out(text: str, source: str) -> str:
    """`text` with the words of `source` in place of their initials: "rms" for "root mean square"."""
    words = re.findall(r"[a-z]+", source.lower())
    runs = (words[start : start + size] for size in (3, 4) for start in range(len(words) - size + 1))
    meanings = {"".join(word[0] for word in run): " ".join(run) for run in runs if min(map(len, run)) > 2}
    capitals = {word.lower() for word in re.findall(r"\b[A-Z]{3,4}\b", f"{text} {source}")}

    def meaning(word: re.Match[str]) -> str:
        short = word[0].lower()
        # A word such as "sum" may be some run's initials by chance.
        return meanings.get(short, word[0]) if short in capitals or not set(short) & set("aeiouy") else word[0]

    return _WORD.sub(meaning, text)

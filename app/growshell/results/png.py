"""A chart as a picture."""

import io
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from growshell.rendering.text import inert
from growshell.results.cells import moment_of, number_of
from growshell.results.series import MOST_BARS, Series

_COLOUR = "#2a7ab0"
_MOST_TICKS = 12
_WIDER_FONTS = ("Noto Sans CJK", "PingFang", "Hiragino Sans", "Arial Unicode", "WenQuanYi", "Droid Sans Fallback")
"""Where one is installed, it has the Chinese, Japanese and Korean letters that matplotlib's own font lacks."""


def png_of(series: Series) -> bytes:
    fonts = sorted({font.name for font in fontManager.ttflist if font.name.startswith(_WIDER_FONTS)})
    style: Any = {
        "text.parse_math": False,
        "text.usetex": False,
        "font.family": ["DejaVu Sans", *fonts],
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-6, 12),
        "axes.axisbelow": True,
    }
    has_bars = series.kind_or_default == "bars"
    picture = io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((8, max(1.2 + 0.3 * len(series.numbers), 3) if has_bars else 4.5), layout="constrained")
        axes = figure.subplots()
        axes.set_title(_short(series.title, 80))
        if has_bars:
            _draw_bars(axes, series)
        else:
            _draw_line(axes, series)
        figure.savefig(picture, format="png", dpi=150)
    return picture.getvalue()


def _draw_bars(axes: Any, series: Series) -> None:
    places = range(len(series.numbers))
    bars = axes.barh(places, series.numbers, color=_COLOUR)
    axes.bar_label(bars, [f"{number:,.10g}" for number in series.numbers], padding=3, fontsize=9)
    axes.set_yticks(places, [_short(label, 40) for label in series.labels])
    axes.set_ylim(len(places) - 0.4, -0.6)
    axes.margins(x=0.15)
    axes.grid(axis="x", alpha=0.3)


def _draw_line(axes: Any, series: Series) -> None:
    """Times and numbers are spaced by their values, and other labels evenly."""
    count = len(series.numbers)
    moments = [moment_of(label) for label in series.labels]
    numbers = [float(label) for label in series.labels if number_of(label) is not None]
    places: list[Any] = list(range(count))
    if all(moments):
        places = moments
    elif len(numbers) == count and numbers == sorted(numbers):
        places = numbers
    axes.plot(places, series.numbers, color=_COLOUR, marker="o" if count <= MOST_BARS else None)
    step = -(-count // _MOST_TICKS)
    labels = [_short(label, 24) for label in series.labels[::step]]
    axes.set_xticks(places[::step], labels, rotation=30, horizontalalignment="right")
    axes.grid(axis="y", alpha=0.3)


def _short(text: str, most: int) -> str:
    text = " ".join(inert(text).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"

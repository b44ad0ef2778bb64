"""Where each panel goes. If the first is a table, tables get a wide column, and the rest go beside or below them."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import NamedTuple

_SIDE = 33
"""The narrowest column."""
_ROOMY = 44
_USUAL_HEIGHTS = {"figures": 4, "checklist": 11, "calendar": 10, "line": 10, "markdown": 11, "result": 20}
"""Panels are dealt to columns by these, and not by their content, so that they stay put as the data changes."""
_LEAST_HEIGHTS = {"calendar": 10, "line": 7, "table": 8}


class Want(NamedTuple):
    kind: str
    width: int
    height: Callable[[int], int]
    """That which shows all of it, at a width."""


class Place(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def lay_out(wants: Sequence[Want], width: int, height: int) -> list[Place]:
    """Places may go on below `height`, but no panel is taller than that."""
    tables = [at for at, want in enumerate(wants) if want.kind == "table"]
    if tables and tables[0]:  # the first panel is the one that the user works in, and stays at the top left
        tables = []
    others = [at for at in range(len(wants)) if at not in tables]
    widest = max((wants[at].width for at in tables), default=0)
    main = min(max(widest, width * 2 // 5), width - _SIDE) if others else width
    places: dict[int, Place] = {}
    if others and (widest > main * 1.3 or main < _SIDE):
        above = _stack(wants, tables, Place(0, 0, width, height // 2))
        top = sum(place.height for place in above.values())
        places = above | _columns(wants, others, Place(0, top, width, height - top))
    elif tables:
        places = _columns(wants, others, Place(main, 0, width - main, height))
        bottom = max([height, *(place.y + place.height for place in places.values())])
        places |= _stack(wants, tables, Place(0, 0, main, min(bottom, height * len(tables))))
    else:
        places = _columns(wants, others, Place(0, 0, width, height))
    return [places[at]._replace(height=min(places[at].height, height)) for at in range(len(wants))]


def _columns(wants: Sequence[Want], chosen: Sequence[int], room: Place) -> dict[int, Place]:
    usual = {at: _USUAL_HEIGHTS.get(wants[at].kind, 8) for at in chosen}
    needed = -(-sum(usual.values()) // max(room.height, 1))
    count = min(len(chosen), max(min(needed, room.width // _SIDE), min(room.width // _ROOMY, 2), 1))
    columns: list[list[int]] = [[] for _ in range(count)]
    for at in chosen:
        min(columns, key=lambda column: sum(map(usual.__getitem__, column))).append(at)
    places: dict[int, Place] = {}
    for number, column in enumerate(columns):
        left, right = (room.x + room.width * edge // count for edge in (number, number + 1))
        places |= _stack(wants, column, room._replace(x=left, width=right - left))
    return places


def _stack(wants: Sequence[Want], column: Sequence[int], room: Place) -> dict[int, Place]:
    """The tallest give way until they fit, and spare lines are shared out."""
    heights = {at: min(wants[at].height(room.width), max(room.height, 10)) for at in column}
    while sum(heights.values()) > room.height:
        yielding = [at for at in column if heights[at] > _LEAST_HEIGHTS.get(wants[at].kind, 6)]
        if not yielding:
            break
        heights[max(yielding, key=heights.__getitem__)] -= 1
    growing = [at for at in column if wants[at].kind != "figures"] or column
    for at in islice(cycle(growing), max(room.height - sum(heights.values()), 0)):
        heights[at] += 1
    places, y = {}, room.y
    for at in column:
        places[at] = room._replace(y=y, height=heights[at])
        y += heights[at]
    return places

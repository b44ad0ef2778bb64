import io
import random

import pytest
from rich.console import Console

from growshell.rendering import values

CELLS = (
    "a",
    "two words",
    "日本",
    "é",
    "",
    " pad ",
    "[b]x[/b]",
    None,
    7,
    -2.5,
    True,
    "line\nbreak",
    "x" * 50,
    "\x1b[2J",
)


def drawn(rows):
    console = Console(file=io.StringIO(), width=60)
    console.print(values.render_value(rows))
    return console.file.getvalue()


@pytest.mark.parametrize("seed", range(40))
def test_many_rows_are_laid_out_as_rich_would(monkeypatch, seed):
    chance = random.Random(seed)
    pools = {name: chance.sample(CELLS, 2) for name in ("first", "second_name", "n")}
    rows = [{name: chance.choice(pool) for name, pool in pools.items()} for _ in range(4)]
    by_rich = drawn(rows)
    monkeypatch.setattr(values, "MANY_ROWS", 1)
    assert drawn(rows) == by_rich

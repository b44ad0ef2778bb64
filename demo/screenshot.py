"""Make the README's screenshot: the habit tracker in generated/, with made-up ticks. It needs no model."""

import asyncio
import re
import tempfile
from datetime import date, timedelta
from pathlib import Path
from random import Random

from growshell.evolution.lineage.starter import load_starter
from growshell.front import Unattended
from growshell.home import Home, open_home
from growshell.leader.requests import ask
from growshell.shell import Shell
from growshell.tui.app import Growshell

CHANCES = {"meditation": 0.9, "read 20 pages": 0.7, "run": 0.35, "practise piano": 0.55}
DAYS = 21


def fill(home: Home) -> None:
    """With the app's own sentences."""
    load_starter(Shell(home, Unattended()))
    random = Random(3)
    for habit, chance in CHANCES.items():
        days = [date.today() - timedelta(back) for back in range(DAYS) if random.random() < chance]
        for request in [f"add habit: {habit}", *(f"I did {habit} on {day}" for day in days)]:
            if error := ask(Shell(home, Unattended()), request).error:
                raise error


async def picture(home: Home) -> str:
    app = Growshell(home, "habits")
    async with app.run_test(size=(100, 23)) as pilot:
        await pilot.pause(5)
        # Without its web font, the picture fetches nothing when it is shown.
        return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(open_home(folder))
        svg = asyncio.run(picture(open_home(folder)))
    (Path(__file__).parents[1] / "docs" / "screenshot.svg").write_text(svg, encoding="utf-8")

"""Make the README's screenshot: the app after a real build and a reuse, on the configured model.

    python -m demo.screenshot [--output docs/screenshot.svg] [--request TEXT] [--again TEXT] [--empty]

It starts from a new home, loads the demo's library through the gate, and types both requests. Nothing is scripted,
so the picture differs from run to run. If the first is not built, no picture is saved.
"""

import argparse
import asyncio
import re
import tempfile
from pathlib import Path

from textual import events
from textual.pilot import Pilot

from growshell.home import open_home
from growshell.tui.app import Growshell
from growshell.tui.conversation.answer import Answer
from growshell.tui.dialogs.screens import QuestionDialog

WIDTH = 112
ROWS_AROUND_THE_CONVERSATION = 7


async def enter(app: Growshell, pilot: Pilot[None], line: str) -> Answer:
    """Type a line and wait for its answer. A question gets its safe default."""
    earlier = app.workspace.conversation.current
    app.post_message(events.Paste(line))
    await pilot.pause(0.2)
    await pilot.press("enter")
    while (exchange := app.workspace.conversation.current) is None or exchange is earlier or exchange.answer is None:
        await asyncio.sleep(0.5)
        if isinstance(app.screen, QuestionDialog):
            await pilot.press("enter")
    return exchange.answer


async def picture(home: Path, request: str, again: str, empty: bool) -> str:
    app = Growshell(open_home(home))
    async with app.run_test(size=(WIDTH, 24)) as pilot:
        if not empty and (problem := (await enter(app, pilot, "/demo")).error):
            raise SystemExit(problem)
        await pilot.press("ctrl+n")
        answer = await enter(app, pilot, request)
        if answer.route != "built" or answer.error:
            raise SystemExit(f"The request was {answer.route}, not built. {answer.error}")
        await pilot.press("ctrl+o")
        await enter(app, pilot, again)
        await pilot.pause(1)
        await pilot.resize_terminal(
            WIDTH, app.workspace.conversation.virtual_size.height + ROWS_AROUND_THE_CONVERSATION
        )
        await pilot.pause(1)
        # Without its web font, the picture fetches nothing when it is shown.
        return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "screenshot.svg")
    parser.add_argument("--request", default="What is the factorial of 9?")
    parser.add_argument("--again", default="What is the factorial of 20?")
    parser.add_argument("--empty", action="store_true", help="leave out the demo's library")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        options.output.write_text(
            asyncio.run(picture(Path(home), options.request, options.again, options.empty)), encoding="utf-8"
        )
    print(f"Saved {options.output}")


if __name__ == "__main__":
    main()

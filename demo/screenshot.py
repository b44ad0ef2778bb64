"""Make the README's screenshot: the app, at the end of a real build on the configured model.

    python -m demo.screenshot [--output docs/screenshot.svg] [--request TEXT]

It starts from a new home, loads the demo's library through the gate, and types the request. Nothing is scripted, so
the picture differs from run to run. If the request is not built, no picture is saved.
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from textual import events
from textual.pilot import Pilot

from growshell.home import open_home
from growshell.tui.answer import Answer
from growshell.tui.app import Growshell
from growshell.tui.dialogs import QuestionDialog

SIZE = (112, 32)


async def enter(app: Growshell, pilot: Pilot[None], line: str) -> Answer:
    """Type a line and wait for its answer. A question gets its safe default."""
    app.post_message(events.Paste(line))
    await pilot.pause(0.2)
    await pilot.press("enter")
    while (exchange := app.workspace.conversation.current) is None or exchange.answer is None:
        await asyncio.sleep(0.5)
        if isinstance(app.screen, QuestionDialog):
            await pilot.press("enter")
    return exchange.answer


async def picture(home: Path, request: str) -> str:
    app = Growshell(open_home(home))
    async with app.run_test(size=SIZE) as pilot:
        if problem := (await enter(app, pilot, "/demo")).error:
            raise SystemExit(problem)
        await pilot.press("ctrl+n")
        answer = await enter(app, pilot, request)
        if answer.route != "built" or answer.error:
            raise SystemExit(f"The request was {answer.route}, not built. {answer.error}")
        await pilot.press("ctrl+o")
        await pilot.pause(1)
        return app.export_screenshot()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "screenshot.svg")
    parser.add_argument("--request", default="Give the initials of 'Ada King Lovelace'")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        options.output.write_text(asyncio.run(picture(Path(home), options.request)), encoding="utf-8")
    print(f"Saved {options.output}")


if __name__ == "__main__":
    main()

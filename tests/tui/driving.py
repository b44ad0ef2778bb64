"""Driving the app by keystrokes, and reading its screen."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from growshell.tui.app import Growshell


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def workspace(self):
        return self.app.workspace

    @property
    def screen(self):
        """The text that the user sees."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips()).replace("\xa0", " ")

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause(0)

    async def send(self, text):
        await self.paste(text)
        await self.until(lambda: getattr(self.app.focused, "text", None) or getattr(self.app.focused, "value", None))
        await self.press("enter")

    async def until(self, condition):
        for _ in range(1200):
            if condition():
                return
            await asyncio.sleep(0.05)
        raise AssertionError(f"The app never got there. It shows:\n{self.screen}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def sees_no(self, text):
        await self.until(lambda: text not in self.screen)


@asynccontextmanager
async def opened(home, size=(100, 36), opens="", first="picks one of these"):
    async with Growshell(home, opens).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        await driver.sees(first)
        yield driver

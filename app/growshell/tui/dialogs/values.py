"""A form with a fitting control for each type. It stays open until what was entered has been taken."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Input, Label, Select, Static, Switch
from textual.worker import Worker

from growshell.errors import BadInput
from growshell.rendering.text import inert
from growshell.runner.arguments.conversion import TRUTHS, Word, convert
from growshell.screens.declaration import in_words
from growshell.screens.fields import Slot
from growshell.screens.rows import one_line
from growshell.tui.dialogs.screens import Dialog
from growshell.tui.prompt.textbox import run_binding_at_once

Control = Input | Switch | Select[str]
Submit = Callable[[dict[str, str]], Worker[str] | None]
"""Given what each field holds, it starts work that gives why they were refused, or nothing."""

_LONGEST_HOLD_SECONDS = 1
"""How long later keys wait for earlier ones to take effect."""
_SWITCHED = {True: " yes", False: " no"}
_HINTS = {
    "int": "a whole number",
    "float": "a number",
    "date": "today, yesterday or 2025-03-31",
    "datetime": "now, or 2025-03-31 14:30",
    "path": "a path",
    **dict.fromkeys(("list", "set", "tuple"), 'one value, or ["one", "two"]'),
    "dict": '{"key": "value"}',
}


class _Field(Input):
    async def on_key(self, event: events.Key) -> None:
        await run_binding_at_once(self, event)


class ValuesForm(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "step(1, True)", priority=True),
        Binding("tab", "step(1)", priority=True),
        Binding("shift+tab", "step(-1)", priority=True),
        Binding("ctrl+s", "send", priority=True),
        Binding("down", "choose(1)", priority=True),
        Binding("up", "choose(-1)", priority=True),
        Binding("space", "switch", priority=True),
    ]
    DEFAULT_CSS = """
    ValuesForm {
        #frame { width: 64; }
        #fields { height: auto; max-height: 70vh; }
        #about { color: $text-muted; max-height: 3; }
        HorizontalGroup { margin-top: 1; }
        Label { width: 16; padding-right: 1; }
        #fields Input, #fields Select { width: 1fr; }
        #fields Input, #fields SelectCurrent { border: none; padding: 0 1; background: $surface; }
        #fields Input:focus, #fields Select:focus > SelectCurrent { background: $block-cursor-background; }
        #fields Switch { border: none; padding: 0; }
        #fields Switch:focus > .switch--slider { background: $block-cursor-background; }
        .switched { width: auto; }
        #offered { height: 1; margin-top: 1; color: $text-muted; text-wrap: nowrap; text-overflow: ellipsis; }
        #problem { color: $text-error; max-height: 4; }
    }
    """

    def __init__(self, title: str, about: str, slots: Sequence[Slot], submit: Submit) -> None:
        super().__init__()
        self._heading, self._about, self._slots, self._submit = title, about, slots, submit
        self._controls = [_control(slot) for slot in slots]
        self._choices: Mapping[str, Sequence[str]] = {}
        self._typed = ""
        """What the choices are narrowed by, while the arrows go through them."""
        self._is_sending = False
        self._sent = asyncio.Event()

    def offer(self, choices: Mapping[str, Sequence[str]]) -> None:
        self._choices = choices
        if self.is_active:
            self._show_hint()

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "enter next · ctrl+s go · esc cancels"):
            yield Static(Text(inert(self._about)), id="about")
            with VerticalScroll(id="fields", can_focus=False):
                for slot, control in zip(self._slots, self._controls, strict=True):
                    name = one_line(in_words(slot.name))
                    with HorizontalGroup():
                        yield Label(Text(f"{name} *" if slot.required else name))
                        yield control
                        if isinstance(control, Switch):
                            yield Static(_SWITCHED[control.value], classes="switched")
            yield Static(id="offered")
            yield Static(id="problem")

    def on_mount(self) -> None:
        self.set_focus(self._controls[0])

    def on_descendant_focus(self) -> None:
        self._typed = ""
        self._show_hint()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.focused and event.value not in self._matching():
            self._typed = event.value
        self._show_hint()

    def on_switch_changed(self, event: Switch.Changed) -> None:
        event.switch.query_ancestor(HorizontalGroup).query_one(".switched", Static).update(_SWITCHED[event.value])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("choose", "switch"):
            return isinstance(self.focused, Input | Switch if action == "choose" else Switch)
        return action != "step" or self.focused in self._controls  # the open list of a select takes enter itself

    async def action_step(self, by: int, sends: bool = False) -> None:
        await self._let_keys_land()
        place = self._place() + by
        if sends and place == len(self._controls):
            await self.action_send()
        else:
            self._typed = ""
            self.set_focus(self._controls[place % len(self._controls)])
            await self._let_keys_land()

    def action_switch(self) -> None:
        if isinstance(self.focused, Switch):
            self.focused.toggle()

    async def action_choose(self, by: int) -> None:
        await self._let_keys_land()
        box = self.focused
        if isinstance(box, Input) and box.value not in self._matching():
            self._typed = box.value
        matching = self._matching()
        if matching and isinstance(box, Input):
            place = matching.index(box.value) + by if box.value in matching else min(by, 0)
            box.value = matching[place % len(matching)]
            box.action_end()
        else:
            await self.action_step(by)

    async def action_send(self) -> None:
        """Keys that follow are meant for the screen behind, unless the values are refused."""
        await self._let_keys_land()
        self._sent.clear()
        self._send()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._sent.wait(), _LONGEST_HOLD_SECONDS)

    async def _let_keys_land(self) -> None:
        """The form's keys run at once, while those of a field wait in its queue."""
        landed = asyncio.Event()
        if self.focused and self.focused.call_later(landed.set):
            with suppress(TimeoutError):
                await asyncio.wait_for(landed.wait(), _LONGEST_HOLD_SECONDS)

    @work(group="forms")
    async def _send(self) -> None:
        if self._is_sending:
            return
        given = {}
        for slot, control in zip(self._slots, self._controls, strict=True):
            text = _text_in(control)
            if problem := _problem(slot, text):
                self.set_focus(control)
                self._refuse(f"{in_words(slot.name)}: {problem}.")
                return
            # A control cannot hold every text as it is, such as one of several lines.
            given[slot.name] = slot.value if text == _editable(slot.value) else text
        self._is_sending = True
        worker = self._submit(given)
        problem = await asyncio.shield(worker.wait()) if worker else ""
        self._is_sending = False
        if problem:
            self._refuse(problem)
        else:
            self.close(None)
            self._sent.set()

    def _refuse(self, problem: str) -> None:
        self._sent.set()
        self.query_one("#problem", Static).update(Text(inert(problem[:400])))

    def _place(self) -> int:
        return next((at for at, control in enumerate(self._controls) if control is self.focused), 0)

    def _matching(self) -> list[str]:
        choices = self._choices.get(self._slots[self._place()].name, ())
        return [inert(choice) for choice in choices if self._typed.casefold() in choice.casefold()]

    def _show_hint(self) -> None:
        if matching := self._matching():
            hint = "↓ ↑ " + " · ".join(matching)
        elif isinstance(self.focused, Input):
            hint = _HINTS.get(self._slots[self._place()].type.kind, "")
        else:
            hint = "space switches" if isinstance(self.focused, Switch) else "space or ↓ lists the choices"
        self.query_one("#offered", Static).update(Text(one_line(hint)), layout=False)


def _control(slot: Slot) -> Control:
    kind, start = slot.type.kind, slot.value or slot.default
    if kind == "bool" and (start or slot.required):
        return Switch(TRUTHS.get(start, False), animate=False)
    if kind in ("bool", "literal"):
        choices = [str(choice) for choice in slot.type.choices] or ["yes", "no"]
        options = [(Text(one_line(choice)), choice) for choice in choices]
        if start in choices or slot.required:
            return Select(options, value=start if start in choices else choices[0], allow_blank=False, compact=True)
        return Select(options, prompt="", compact=True)
    first = "today" if kind == "date" and slot.required else _editable(slot.value)
    return _Field(first, placeholder=one_line(slot.default), compact=True)


def _editable(text: str) -> str:
    return inert(text).replace("\n", "\\n")


def _text_in(control: Control) -> str:
    if isinstance(control, Switch):
        return "true" if control.value else "false"
    return control.value if isinstance(control.value, str) else ""


def _problem(slot: Slot, text: str) -> str:
    if not text:
        return "this needs a value" if slot.required else ""
    if slot.type.kind in ("int", "float", "date", "datetime"):
        try:
            convert(slot.type, Word(text), None)
        except BadInput as problem:
            return str(problem)
    return ""

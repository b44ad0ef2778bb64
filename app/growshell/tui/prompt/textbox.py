"""A text field that grows with its text and takes a paste of several lines."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget
from textual.widgets import TextArea

from growshell.rendering.text import inert

LONGEST_PASTE = 100_000


async def run_binding_at_once(field: Widget, event: events.Key) -> None:
    """Textual runs a binding later than it inserts text, which would reorder keys that arrive in a burst."""
    bound = None if event.is_printable else field.screen.active_bindings.get(event.key)
    if bound and bound.node is field and await field.app.run_action(bound.binding.action, field):
        event.prevent_default()
        event.stop()


class TextBox(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Send", show=False),
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", "New line", show=False),
    ]
    DEFAULT_CSS = """
    TextBox {
        height: auto;
        max-height: 8;
        background: transparent;
        border: round $outline;
        &:focus { border: round $primary; }
    }
    """

    class Entered(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(placeholder=inert(placeholder), id=id, highlight_cursor_line=False)
        self.cursor_blink = False

    def put(self, text: str) -> None:
        """Replace the text, with the cursor at its end."""
        self.load_text(inert(text))
        self.move_cursor(self.document.end)

    async def on_key(self, event: events.Key) -> None:
        await run_binding_at_once(self, event)

    def action_enter(self) -> None:
        self.post_message(self.Entered(self.text))

    def action_new_line(self) -> None:
        self.insert("\n")

    def pasted(self, text: str) -> str:
        """What a paste inserts."""
        return text

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        if len(event.text) > LONGEST_PASTE:
            self.notify(f"A paste may hold {LONGEST_PASTE:,} characters. Save it as a file and name the file.")
            return
        # A terminal sends each line end of a paste as a carriage return.
        text = inert(self.pasted(event.text.replace("\r\n", "\n").replace("\r", "\n")))
        self.move_cursor(self.replace(text, *self.selection).end_location)

"""The dialogs: a question with its evidence, a form, and a list to pick from."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalGroup, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from growshell.front import Question
from growshell.rendering.text import inert
from growshell.tui.listing import Listing
from growshell.tui.prompt.textbox import TextBox

Result = TypeVar("Result")


class Dialog(ModalScreen[Result | None]):
    """Escape dismisses any of them with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Cancel")]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012 (Textual declares it so)
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        #frame {
            width: 76;
            max-width: 96%;
            height: auto;
            max-height: 96%;
            padding: 0 1;
            border: round $primary;
            border-title-style: bold;
            border-subtitle-color: $text-muted;
            background: $background;
        }
        OptionList, OptionList:focus { height: auto; border: none; padding: 0; }
        Input { background: transparent; border: round $outline; padding: 0 1; }
        Input:focus { border: round $primary; background-tint: transparent; }
    }
    """

    def action_leave(self) -> None:
        self.close(None)

    def close(self, result: Result | None) -> None:
        if self.is_active:  # a second key may arrive before the dialog is gone
            self.dismiss(result)

    def frame(self, title: str, hint: str, classes: str = "") -> Container:
        frame = Container(id="frame", classes=classes)
        frame.border_title, frame.border_subtitle = Text(inert(title)), hint
        return frame


class QuestionDialog(Dialog[str]):
    """Every question and approval. One key answers; Enter takes the highlighted choice, at first the safe one."""

    AUTO_FOCUS = "OptionList, Input, TextBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "turn(-1)", priority=True),
        Binding("pagedown", "turn(1)", priority=True),
    ]
    DEFAULT_CSS = """
    QuestionDialog {
        #asking { height: auto; }
        #words { height: auto; max-height: 45vh; margin-bottom: 1; }
        #frame.evidenced { width: 100%; max-width: 100%; height: 100%; max-height: 100%; }
        Listing { height: 1fr; border: round $outline; padding-left: 1; }
        Listing:focus { border: round $primary; }
        &.-wide .evidenced {
            layout: horizontal;
            #asking { width: 40; margin: 1 1 0 0; }
        }
    }
    """

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question

    def compose(self) -> ComposeResult:
        question = self.question
        hint = "pgup pgdn scroll · esc cancels" if question.evidence else "esc cancels"
        with self.frame(
            f"{question.asker} asks" if question.asker else "Question", hint, "evidenced" if question.evidence else ""
        ):
            with VerticalGroup(id="asking"):
                yield VerticalScroll(Static(Text(inert(question.text), "bold")), id="words")
                if question.choices:
                    labels = (Text.assemble((f" {c.key} ", "bold"), " ", inert(c.label)) for c in question.choices)
                    yield OptionList(*labels)
                else:
                    yield Input(password=True) if question.secret else TextBox()
            if question.evidence:
                yield Listing(question.evidence, question.syntax)

    def action_turn(self, pages: int) -> None:
        view = self.query_one(Listing) if self.question.evidence else self.query_one(VerticalScroll)
        view.scroll_relative(y=pages * max(view.size.height - 1, 1), animate=False)

    def on_key(self, event: events.Key) -> None:
        if event.character in [choice.key for choice in self.question.choices]:
            event.stop()
            self.close(event.character)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(self.question.choices[event.option_index].key)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.close(event.value)

    def on_text_box_entered(self, event: TextBox.Entered) -> None:
        self.close(event.text)


class Field(NamedTuple):
    name: str
    hint: str
    """What it takes."""
    required: bool = False
    default: str = ""
    """What is used if it is left empty."""
    secret: bool = False


class Form(Dialog[dict[str, str]]):
    """Gives the fields that were filled in. Enter goes to the next field, and from the last it sends."""

    AUTO_FOCUS = "TextBox, Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "advance", "Next", priority=True),
        Binding("ctrl+s", "send", "Send", priority=True),
    ]
    DEFAULT_CSS = """
    Form {
        #fields { height: auto; max-height: 85vh; }
        #about { color: $text-muted; margin-bottom: 1; }
        TextBox, Input { border-title-color: $foreground; border-subtitle-color: $text-muted; }
    }
    """

    def __init__(self, title: str, about: str, fields: Sequence[Field]) -> None:
        super().__init__()
        self._heading, self._about, self._fields = title, about, fields
        self._boxes = [Input(password=True) if field.secret else TextBox(field.default) for field in fields]

    def compose(self) -> ComposeResult:
        hint = "enter next · ctrl+s go · esc cancels"
        with self.frame(self._heading, hint), VerticalScroll(id="fields", can_focus=False):
            yield Static(Text(inert(self._about)), id="about")
            for field, box in zip(self._fields, self._boxes, strict=True):
                box.border_title = Text(field.name + " *" * field.required)
                box.border_subtitle = Text(inert(field.hint))
                yield box

    def action_advance(self) -> None:
        later = self._boxes[self._boxes.index(self.focused) + 1 :] if self.focused in self._boxes else []
        if later:
            self.set_focus(later[0])
        else:
            self.action_send()

    def action_send(self) -> None:
        (self.focused or self).call_later(self._send)  # after the keys that the field has yet to take in

    def _send(self) -> None:
        given = {}
        for field, box in zip(self._fields, self._boxes, strict=True):
            if text := box.value if isinstance(box, Input) else box.text:
                given[field.name] = text
            elif field.required:
                box.focus()
                self.notify(f"{field.name} needs a value.", severity="warning", markup=False)
                return
        self.close(given)


class Picker(Dialog[int]):
    """Gives the position of the line that was picked."""

    DEFAULT_CSS = """
    Picker #frame { width: 100; }
    Picker OptionList { max-height: 80vh; text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, title: str, lines: Sequence[Text]) -> None:
        super().__init__()
        self._heading, self._lines = title, lines

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "enter picks · esc closes"):
            yield OptionList(*self._lines)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(event.option_index)

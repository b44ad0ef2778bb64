"""What the app itself can do. Each is in the palette and the help, and can be typed as /word."""

from typing import NamedTuple


class Action(NamedTuple):
    word: str
    """Also the name of the workspace's action."""
    about: str
    key: str = ""


ACTIONS = (
    Action("home", "Go to the home screen, with your pins and apps", "f5"),
    Action("browse", "Browse the library", "ctrl+l"),
    Action("sidebar", "Hide or show the library's tree", "f9"),
    Action("copy", "Copy the result", "ctrl+y"),
    Action("save", "Save the result to a file", "ctrl+s"),
    Action("unfold", "Unfold or fold the result, and the steps to it", "ctrl+o"),
    Action("chart", "Chart the result, if it is a numeric series", "ctrl+g"),
    Action("shape", "Sort, filter, total and chart the result in a table", "f3"),
    Action("source", "Show the program behind a computed answer", "f4"),
    Action("inbox", "See what waits for you", "f2"),
    Action("running", "List the timers and other streams that are running, and stop one", "f6"),
    Action("tasks", "Follow large builds, redevelopments and improvements", "f7"),
    Action("resume", "Resume a saved conversation", "ctrl+r"),
    Action("new", "Start a new conversation", "ctrl+n"),
    Action("setup", "Choose the model: embedded, or an endpoint and key"),
    Action("demo", "Load the demo's library, through the gate"),
    Action("theme", "Switch between the dark and light themes", "ctrl+t"),
    Action("help", "Show the keys", "f1"),
    Action("quit", "Leave growshell", "ctrl+q"),
)

from growshell.front import Unattended


class Watching(Unattended):
    """A front that keeps the events that it is told of."""

    def __init__(self):
        super().__init__()
        self.events = []

    def emit(self, event):
        self.events.append(event)

"""What the home screen shows. Pins hold the user's values, so they are private state."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from growshell.data_manager.state.database import Records, transaction
from growshell.home import Home


class Pin(NamedTuple):
    capability: str
    function: str
    """If it is empty, the first panel of the capability's screen, whichever that is by now."""
    arguments: Mapping[str, Any] = {}


def read_pins(home: Home) -> list[Pin]:
    """In the order in which they are shown."""
    return [Pin(**record) for record in Records(home, "pin").all().values()]


@contextmanager
def changing_pins(home: Home) -> Iterator[list[Pin]]:
    """The pins, saved as the block leaves them. It is a transaction, so do nothing slow in it."""
    records = Records(home, "pin")
    with transaction(home):
        pins = read_pins(home)
        yield pins
        for place in records.all():
            records.delete(place)
        for number, pin in enumerate(pins):
            records.put(str(number), pin._asdict())

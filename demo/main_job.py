"""Build a capability, reuse it, and see through a near miss, in a home that is then thrown away."""

import sys
import tempfile
from pathlib import Path

from demo.asking import ask

REQUESTS = (
    "Convert 68 degrees Fahrenheit to Celsius",
    "what's 212F in celsius",
    "Convert 20 Celsius to Fahrenheit",
    "Convert 451 degrees Fahrenheit to Celsius",
)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        answered = [ask(Path(folder, "home"), request) for request in REQUESTS]
    sys.exit(not all(answered))

"""Grow a library with the configured model, and put it, unedited, in place of generated/."""

import shutil
import tempfile
from pathlib import Path

from demo.asking import ask

FILES = {
    "march.csv": "day,category,amount\n2031-03-01,food,12.5\n2031-03-02,travel,30\n2031-03-04,food,7.25\n",
    "april.csv": "day;category;amount\n2031-04-01;food;3,5\n2031-04-09;rent;400\n",
}
REQUESTS = (
    "make me a habit tracker with streaks",
    "total the amount column of march.csv",
    "Convert 12 inches to centimetres",
    "total the amount column of april.csv",
)

if __name__ == "__main__":
    target = Path(__file__).parent.parent / "generated"
    with tempfile.TemporaryDirectory() as folder:
        for name, content in FILES.items():
            Path(folder, name).write_text(content)
        for request in REQUESTS:
            ask(Path(folder, "home"), request)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(Path(folder, "home", "generated"), target, ignore=shutil.ignore_patterns(".git"))

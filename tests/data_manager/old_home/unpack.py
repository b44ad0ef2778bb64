"""Lay out one of the homes that make.py recorded."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from growshell.data_manager.library.git import git
from growshell.home import Home

HOMES = json.loads(Path(__file__).with_name("homes.json").read_text())


def unpack(root, name="whole"):
    """The home is `root/home`, and the user's files are in `root/work`."""
    home = Home(root / "home")
    for path, text in (HOMES["whole"] | HOMES[name]).items():
        if text is None or path == "totals":
            continue
        place = root / path
        place.parent.mkdir(parents=True, exist_ok=True)
        if place == home.library:
            git(home.root, "init", "generated")
            git(place, "fast-import", input=text.encode())
            git(place, "reset", "--hard")
        elif place.suffix == ".sqlite":
            dump = json.loads(text)
            with closing(sqlite3.connect(place)) as database, database:
                database.executescript(dump["schema"])
                database.executemany("INSERT INTO phrasings VALUES (?, ?, ?, ?, ?, ?, ?)", dump["rows"])
        else:
            place.write_text(text.replace("@ROOT@", str(root)))
    for file in home.state.glob("changes/*/changeset.json"):
        _stamp_again(file)
    return home


def _stamp_again(file):
    """A change knows a file by its inode and times, which no copy keeps."""
    record = json.loads(file.read_text())
    for number, change in enumerate(record["files"]):
        displaced = file.with_name(f"old-{number}")
        status = os.stat(displaced if displaced.exists() else change[1])
        change[3] = [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        record["inputs"][change[1]] = change[3]
    file.write_text(json.dumps(record))

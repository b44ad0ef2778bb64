"""The cost of staging a bulk rename, beside the bare renames.

python -m benchmarks.staging [--folder FOLDER] [--files 10000] [--gigabytes 5]
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from growshell.cancel import Cancel
from growshell.home import Home, open_home
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.staging.changesets import keep, new_stage_folder
from growshell.runner.staging.journal import apply, undo
from growshell.runner.staging.preview import preview
from growshell.runner.staging.stage import stage
from growshell.settings import load_settings

TARGET_RATIO = 10
STAGING = ("mirror", "sandboxed run", "compare and keep", "preview")
RENAMER = """
def rename(folder):
    for path in sorted(folder.iterdir()):
        path.rename(path.with_name("new-" + path.name))
"""
Timings = dict[str, list[float]]


@contextmanager
def timed(timings: Timings, name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    timings.setdefault(name, []).append(time.perf_counter() - start)


def fill(folder: Path, files: int, size: int) -> None:
    folder.mkdir()
    for number in range(files):
        with (folder / f"{number:06}.jpg").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, size)


def disk_used(folder: Path) -> int:
    return sum(
        os.lstat(f"{top}/{name}").st_blocks * 512 for top, dirs, names in os.walk(folder) for name in dirs + names
    )


def bare(folder: Path, timings: Timings) -> None:
    """The capability's own loop with no stage and no sandbox, then the system calls alone to put the names back."""
    with timed(timings, "bare renames"):
        for path in sorted(folder.iterdir()):
            path.rename(path.with_name("new-" + path.name))
    pairs = [(f"{folder}/{name}", f"{folder}/{name.removeprefix('new-')}") for name in os.listdir(folder)]
    with timed(timings, "os.rename alone"):
        for source, destination in pairs:
            os.rename(source, destination)


def staged(home: Home, folder: Path, timings: Timings) -> int:
    """Returns the most disk that the home took."""
    settings, program, files = load_settings(home), Program("rename", RENAMER), len(os.listdir(folder))
    with timed(timings, "mirror"):
        made = stage([folder], new_stage_folder(home), home)
    with timed(timings, "sandboxed run"):
        returned = call(
            home, settings, program, "rename", {"folder": folder}, stage=made, seconds=None, cancel=Cancel()
        )
    used = disk_used(home.root)
    with timed(timings, "compare and keep"):
        changeset = keep(home, "rename", made, None)
    with timed(timings, "preview"):
        preview(changeset)
    with timed(timings, "apply"):
        apply(home, changeset.id, settings.undo_history)
    if returned.fault or sum(name.startswith("new-") for name in os.listdir(folder)) != files:
        raise SystemExit(f"The files were not renamed: {returned.fault}")
    used += disk_used(home.root)
    with timed(timings, "undo"):
        undo(home)
    return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="where the files are made; the temporary folder by default")
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--gigabytes", type=float, default=5)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    timings: Timings = {}
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
        home, folder, used = open_home(Path(scratch, "home")), Path(scratch, "photos").resolve(), 0
        fill(folder, options.files, int(options.gigabytes * 1e9 / options.files))
        for _ in range(options.repeats):
            bare(folder, timings)
            used = max(used, staged(home, folder, timings))
        content = disk_used(folder)
    medians = {name: statistics.median(seconds) for name, seconds in timings.items()}
    medians["staging, up to the preview"] = sum(medians[name] for name in STAGING)
    medians["staging and apply"] = medians["staging, up to the preview"] + medians["apply"]
    print(f"{options.files:,} files, {content / 1e9:.1f} GB; medians of {options.repeats}; target {TARGET_RATIO}x")
    for name, seconds in medians.items():
        print(f"{name:28} {seconds * 1000:7.0f} ms {seconds / medians['bare renames']:5.1f}x")
    print(f"Extra disk, links and records together: {used / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

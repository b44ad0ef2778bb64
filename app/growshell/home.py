"""Where everything is kept."""

import os
from dataclasses import dataclass
from pathlib import Path

from growshell.errors import BadConfig


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def config(self) -> Path:
        return self.root / "config.json"

    @property
    def library(self) -> Path:
        return self.root / "generated"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def database(self) -> Path:
        return self.state / "state.sqlite"


def open_home(given: str | Path | None = None) -> Home:
    """The home at `given`, else at GROWSHELL_HOME, else in the platform's data folder. It is made if it is new."""
    place = given or os.environ.get("GROWSHELL_HOME")
    if not place:
        from platformdirs import user_data_path

        place = user_data_path("growshell")
    home = Home(Path(place).expanduser().resolve())
    try:
        home.library.mkdir(parents=True, exist_ok=True)
        home.state.mkdir(mode=0o700, exist_ok=True)
        if home.state.stat().st_mode & 0o077:
            home.state.chmod(0o700)
    except OSError as error:
        raise BadConfig(f"Cannot use {home.root} as a home: {error.strerror}. Choose another with --home.") from error
    return home


def cache_folder() -> Path:
    """Where models are kept, shared by every home."""
    from platformdirs import user_cache_path

    return user_cache_path("growshell")

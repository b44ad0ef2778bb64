"""Packages for capabilities: wheels only, pinned, in one folder for each set of pins. None of their code runs here."""

import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from growshell.cancel import Cancel
from growshell.errors import BadInput, Declined
from growshell.home import Home
from growshell.storage import locked

Pins = tuple[str, ...]
"""`name==version` for each package, those that it depends on included."""

INSTALL_SECONDS = 900
ARCHIVES = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".zst", ".lz", ".tlz", ".lzma")


class Package(NamedTuple):
    name: str
    version: str
    summary: str


def look_up(requirement: str, cancel: Cancel | None = None) -> Package:
    """What the index offers for `requirement`, as its wheel describes itself."""
    with _draft(None) as draft:
        _unpack([requirement], draft, cancel or Cancel(), "--no-deps")
        found = _packages_in(draft)
    if not found:
        raise BadInput(f"{requirement!r} asks for nothing on this machine. Remove it, or its marker.")
    return found[0]


def install(home: Home, requirements: Sequence[str], cancel: Cancel) -> Pins:
    from packaging.utils import canonicalize_name

    if not requirements:
        return ()
    with _draft(home.state / "packages") as draft:
        _unpack(requirements, draft, cancel, "--compile-bytecode")
        pins = tuple(sorted(f"{canonicalize_name(found.name)}=={found.version}" for found in _packages_in(draft)))
        _keep(draft, _folder(home, pins))
    return pins


def folder_for(home: Home, pins: Sequence[str], cancel: Cancel) -> Path:
    """The folder that holds exactly `pins`, installed again if it was lost."""
    folder = _folder(home, pins)
    if not folder.exists():
        with _draft(folder.parent) as draft:
            _unpack(pins, draft, cancel, "--no-deps", "--compile-bytecode")
            _keep(draft, folder)
    return folder


def modules_in(home: Home, pins: Sequence[str], cancel: Cancel) -> set[str]:
    """The top-level names that `pins` make importable."""
    paths = folder_for(home, pins, cancel).iterdir()
    names = {path.name.partition(".")[0] if path.suffix in (".py", ".so") else path.name for path in paths}
    return {name for name in names if name.isidentifier()} - {"bin", "__pycache__"}


def checked(requirement: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        parsed = Requirement(requirement)
    except InvalidRequirement:
        parsed = None
    if parsed is None or parsed.url or parsed.name.lower().endswith(ARCHIVES):
        raise BadInput(f"{requirement!r} is not a package's name and version. URLs, paths and options are refused.")
    return str(parsed)


def _folder(home: Home, pins: Sequence[str]) -> Path:
    identity = " ".join([sys.implementation.cache_tag, os.uname().machine, *sorted(pins)])
    return home.state / "packages" / hashlib.sha256(identity.encode()).hexdigest()[:20]


@contextmanager
def _draft(parent: Path | None) -> Iterator[Path]:
    import tempfile

    if parent:
        parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as temporary:
        draft = Path(temporary, "packages")
        draft.mkdir()
        yield draft


def _keep(draft: Path, folder: Path) -> None:
    with locked(folder.parent / "lock"):
        if not folder.exists():
            draft.rename(folder)


def _packages_in(folder: Path) -> list[Package]:
    from importlib.metadata import distributions

    return [
        Package(
            found.name, found.version, " ".join(str(found.metadata.json.get("summary", "no summary")).split())[:200]
        )
        for found in distributions(path=[str(folder)])
    ]


def _unpack(requirements: Sequence[str], target: Path, cancel: Cancel, *options: str) -> None:
    import subprocess

    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", "install", "--quiet", "--color=never", "--only-binary=:all:", "--link-mode=copy"]
    command += ["--python", sys.executable, "--target", str(target), *options, "--", *map(checked, requirements)]
    # From the root, so that no project in the working folder chooses the index.
    with subprocess.Popen(
        command, cwd="/", env=_environment(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            with cancel.calling(process.kill):
                said = process.communicate(timeout=INSTALL_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            said = f"it took over {INSTALL_SECONDS} s"
        finally:
            process.kill()
    if process.returncode:
        raise Declined(_explain(", ".join(requirements), " ".join(said.split())))


def _explain(wanted: str, said: str) -> str:
    if "not found in the package registry" in said:
        name = said.partition(" was not found in the package registry")[0].split()[-1]
        return f"The package index has no package named {name}. Check the name: a model may have invented it."
    if "no usable wheels" in said or "no wheels" in said:
        return f"Cannot install {wanted}: a wheel for this machine is missing, and growshell runs no build scripts."
    return f"Cannot install {wanted}: {said[:500].rstrip('.')}. Check the requirement, the network and the index."


def _environment() -> dict[str, str]:
    """uv reads its own settings but not pip's, and many users have set their index only there."""
    import configparser

    from platformdirs import user_config_path

    if os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        return dict(os.environ)
    pip = configparser.RawConfigParser(strict=False)
    folders = (Path("/etc"), Path.home() / ".pip", Path.home() / ".config/pip", user_config_path("pip"))
    try:
        pip.read([*(folder / "pip.conf" for folder in folders), os.environ.get("PIP_CONFIG_FILE", "")])
    except configparser.Error as error:
        raise BadInput("Cannot tell which package index to use, because a pip.conf is malformed. Mend it.") from error
    index = os.environ.get("PIP_INDEX_URL") or pip.get("global", "index-url", fallback="")
    return dict(os.environ) | ({"UV_DEFAULT_INDEX": index} if index else {})

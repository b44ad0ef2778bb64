"""What the user allowed each capability, bound to the code that they allowed it for."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from growshell.data_manager.index.entries import Needs
from growshell.home import Home
from growshell.storage import read_record, write_record


class Grant(NamedTuple):
    code: Mapping[str, str] = {}
    """The digest of the capability and of each that it imports, by name."""
    hosts: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()
    sends_to: tuple[str, ...] = ()
    """Hosts that it may send any method to without asking."""
    changes_in: tuple[str, ...] = ()
    """Folders in which it may change files without asking."""

    def lacks(self, needs: Needs) -> Needs:
        hosts = tuple(host for host in needs.hosts if host not in self.hosts)
        # A secret goes to every host of the capability, so a new host asks for the secrets again.
        secrets = tuple(secret for secret in needs.secrets if hosts or secret not in self.secrets)
        packages = tuple(package for package in needs.packages if package not in self.packages)
        return Needs(packages=packages, hosts=hosts, secrets=secrets)


class Grants:
    def __init__(self, home: Home) -> None:
        self._folder = home.state / "grants"

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.json"

    def stored(self, name: str) -> Grant:
        record = read_record(self._path(name)) or {}
        code = record.pop("code", {})
        return Grant(code, **{key: tuple(values) for key, values in record.items()})

    def valid(self, name: str, code: Mapping[str, str]) -> Grant:
        """The grant, unless any of `code` changed other than through this home's gate."""
        grant = self.stored(name)
        known = all(
            digest == grant.code.get(module) or (module != name and digest == self.stored(module).code.get(module))
            for module, digest in code.items()
        )
        return grant if known else Grant()

    def save(self, name: str, grant: Grant) -> None:
        write_record(self._path(name), grant._asdict())

    def revoke(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def all(self) -> dict[str, Grant]:
        return {path.stem: self.stored(path.stem) for path in sorted(self._folder.glob("*.json"))}

"""What the user allowed each capability, bound to the code that they allowed it for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from growshell.data_manager.index.entries import Needs
from growshell.data_manager.state.database import Records, Write, apply
from growshell.home import Home

_KIND = "grant"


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
    programs: tuple[str, ...] = ()
    model: bool = False

    def lacks(self, needs: Needs) -> Needs:
        hosts = tuple(host for host in needs.hosts if host not in self.hosts)
        # A secret goes to every host of the capability, so a new host asks for the secrets again.
        secrets = tuple(secret for secret in needs.secrets if hosts or secret not in self.secrets)
        packages = tuple(package for package in needs.packages if package not in self.packages)
        programs = tuple(program for program in needs.programs if program not in self.programs)
        return Needs(packages, hosts, secrets, programs, needs.model and not self.model)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Grant":
        lists = {field: tuple(values) for field, values in record.items() if field not in ("code", "model")}
        return cls(record.get("code", {}), model=record.get("model", False), **lists)


class Grants:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._records = Records(home, _KIND)

    def stored(self, name: str) -> Grant:
        return Grant.from_record(self._records.get(name) or {})

    def valid(self, name: str, code: Mapping[str, str]) -> Grant:
        """The grant, unless any of `code` changed other than through this home's gate."""
        grant = self.stored(name)
        for module, digest in code.items():
            # An imported module may have passed the gate since, and then its own grant knows it.
            if digest != grant.code.get(module) and digest != self.stored(module).code.get(module):
                return Grant()
        return grant

    def save(self, name: str, grant: Grant) -> None:
        apply(self._home, grant_write(name, grant))

    def revoke(self, name: str) -> None:
        self._records.delete(name)

    def all(self) -> dict[str, Grant]:
        records = self._records.all()
        return {name: Grant.from_record(records[name]) for name in sorted(records)}


def grant_write(name: str, grant: Grant) -> Write:
    return Write(_KIND, name, grant._asdict())

"""The MCP servers that the user has connected, and their tools."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from growshell.data_manager.state.database import Records
from growshell.home import Home


class Tool(NamedTuple):
    server: str
    name: str
    description: str
    schema: Mapping[str, Any]

    @property
    def full_name(self) -> str:
        """A colon is in no capability's name."""
        return f"{self.server}:{self.name}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self, sort_keys=True).encode()).hexdigest()


class Connection(NamedTuple):
    name: str
    command: Sequence[str]
    folder: str
    variables: Sequence[str] = ()
    """The names of the user's environment variables that it is given."""
    tools: Sequence[Tool] = ()
    approved: Sequence[str] = ()
    """The digests of the tools that may be called without asking."""


def _records(home: Home) -> Records:
    return Records(home, "connection")


def connections(home: Home) -> dict[str, Connection]:
    found = {}
    for name, record in _records(home).all().items():
        found[name] = Connection(**record)._replace(tools=[Tool(*fields) for fields in record["tools"]])
    return found


def connected_tools(home: Home) -> dict[str, Tool]:
    return {tool.full_name: tool for connection in connections(home).values() for tool in connection.tools}


def save_connection(home: Home, connection: Connection) -> None:
    _records(home).put(connection.name, connection._asdict())


def remove_connection(home: Home, name: str) -> bool:
    return _records(home).delete(name)

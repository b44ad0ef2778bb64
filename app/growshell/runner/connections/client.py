"""Talking to a server over standard input and output. It is started for each use, and ended after it."""

import asyncio
import json
import logging
import os
import re
import shutil
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

import anyio
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client

from growshell.data_manager.state.connections import Connection, Tool
from growshell.errors import CapabilityFailed, GrowshellError
from growshell.models.calls import arriving
from growshell.shell import Shell

T = TypeVar("T")

START_SECONDS = 60
MOST_TOOLS = 500
LONGEST_DESCRIPTION = 2_000
_TOOL_NAME = re.compile(r"[\w./-]{1,128}", re.ASCII)
_ENDING_SECONDS = 10


def list_tools(shell: Shell, connection: Connection) -> list[Tool]:
    return _talk(shell, connection, lambda client: _tools(client, connection.name), START_SECONDS)


def call_tool(shell: Shell, connection: Connection, tool: Tool, arguments: Mapping[str, Any]) -> object:
    """Only if the server still describes the tool as it did when the user approved."""

    async def call(client: Client) -> types.CallToolResult:
        if tool.digest not in [each.digest for each in await _tools(client, connection.name)]:
            raise CapabilityFailed(
                f"{tool.full_name} has changed or gone, so it was not called. Run: growshell connect {connection.name}"
            )
        return await client.call_tool(tool.name, dict(arguments))

    result = _talk(shell, connection, call, shell.timeout or shell.settings.program_seconds)
    texts = [
        part.text if isinstance(part, types.TextContent) else f"[{part.type}, not shown]" for part in result.content
    ]
    text = "\n".join(texts)
    if result.is_error:
        raise CapabilityFailed(f"{tool.full_name} failed: {text[:2000]}")
    match result.structured_content:
        case {"result": value, **rest} if not rest:  # how the SDK wraps what is not an object
            return value
        case None:
            return _as_data(text)
    return result.structured_content


def _as_data(text: str) -> object:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), list | dict):
            return value
    return text


async def _tools(client: Client, server: str) -> list[Tool]:
    found: list[types.Tool] = []
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        found += page.tools
        if len(found) > MOST_TOOLS:
            raise CapabilityFailed(f"The server {server} has more than {MOST_TOOLS} tools, which is the limit.")
        if not (cursor := page.next_cursor):
            break
    usable = [each for each in found if _TOOL_NAME.fullmatch(each.name)]
    return [
        Tool(server, each.name, (each.description or "")[:LONGEST_DESCRIPTION], each.input_schema) for each in usable
    ]


def _talk(shell: Shell, connection: Connection, work: Callable[[Client], Awaitable[T]], seconds: float) -> T:
    logging.getLogger("mcp").addHandler(logging.NullHandler())
    program = connection.command[0]
    if not shutil.which(os.path.join(connection.folder, program) if "/" in program else program):
        raise CapabilityFailed(f"The server {connection.name} cannot be started: there is no program {program}.")
    words = ["-IS", str(Path(__file__).with_name("keeper.py")), *connection.command]
    variables = {name: os.environ[name] for name in connection.variables if name in os.environ}
    server = StdioServerParameters(command=sys.executable, args=words, env=variables, cwd=connection.folder)
    ended = threading.Event()

    async def converse(deliver: Callable[[T], None]) -> None:
        async with Client(stdio_client(server, log)) as client:
            deliver(await work(client))

    async def in_time(deliver: Callable[[T], None]) -> None:
        # The SDK ends the server under anyio's cancellation, but not under asyncio's.
        limit = anyio.CancelScope(deadline=anyio.current_time() + seconds)

        async def limited() -> None:
            with limit:
                await converse(deliver)

        talk = asyncio.create_task(limited())
        try:
            await asyncio.shield(talk)
        finally:
            limit.cancel()
            await asyncio.wait([talk])
            ended.set()

    shell.status(f"Starting {connection.name}")
    with TemporaryFile("w+", errors="replace") as log:
        try:
            results = list(arriving(in_time, shell.front.cancel))
        except Exception as error:
            cause = _innermost(error)
            if isinstance(cause, GrowshellError):
                raise cause from None
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
            last_words = "".join(f" It last printed: {line}" for line in log.read().strip().splitlines()[-1:])
            raise CapabilityFailed(
                f"The server {connection.name} gave no answer ({cause!s:.300}).{last_words}"
            ) from None
        finally:
            ended.wait(_ENDING_SECONDS)
    if not results:
        raise CapabilityFailed(f"The server {connection.name} did not answer in {seconds:g} s, and was stopped.")
    return results[0]


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error

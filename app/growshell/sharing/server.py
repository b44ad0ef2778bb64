"""The MCP server, over standard input and output. It never reads the terminal."""

import asyncio
import itertools
import json
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from growshell.data_manager.library.identity import read_identity
from growshell.errors import GrowshellError, Waiting
from growshell.events import Event, LibraryChanged, Notice, Status, Yielded
from growshell.front import Unattended
from growshell.home import Home
from growshell.outcome import Outcome
from growshell.rendering.text import as_text, inert
from growshell.runner.sandbox.warm import keeping_warm
from growshell.runner.startup import open_shell
from growshell.sharing.tools import Reach, list_tools, use_tool
from growshell.shell import Shell

LONGEST_RESULT = 1_000_000
_LONGEST_PROGRESS = 1_000
_ONLY_THE_USER = (
    "It has not been done. Only the user can approve it, in their own terminal: tell them, and don't retry."
)

Context = ServerRequestContext[Any]


class _Client(Unattended):
    """The front of one call: its progress goes to the client, and nobody answers its questions."""

    def __init__(self, report: Callable[[int, str], object]) -> None:
        super().__init__()
        self._report, self._steps = report, itertools.count(1)
        self.changed_library = False

    def emit(self, event: Event) -> None:
        match event:
            case Status(text) if not self.cancel.is_set:
                self._report(next(self._steps), inert(text))
            case Yielded([*_, latest]) if not self.cancel.is_set:
                self._report(next(self._steps), inert(as_text(latest))[:_LONGEST_PROGRESS])
            case Notice(text):
                print(inert(text), file=sys.stderr)
            case LibraryChanged():
                self.changed_library = True


def serve_library(home: Home, reach: Reach) -> None:
    """Until the client closes standard input."""

    async def run() -> None:
        server = server_for(home, reach)
        async with stdio_server() as (reading, writing):
            await server.run(
                reading, writing, server.create_initialization_options(NotificationOptions(tools_changed=True))
            )

    with keeping_warm(home):
        asyncio.run(run())


def server_for(home: Home, reach: Reach) -> Server[Any]:
    bus, identity = InMemorySubscriptionBus(), read_identity(Shell(home, Unattended()).library)

    async def on_list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        tools = await asyncio.to_thread(list_tools, Shell(home, Unattended()))
        return types.ListToolsResult(tools=[types.Tool(**_sendable(tool._asdict())) for tool in tools])

    async def on_call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        loop, session = asyncio.get_running_loop(), context.session
        front = _Client(
            lambda step, text: asyncio.run_coroutine_threadsafe(session.report_progress(step, None, text), loop)
        )
        try:
            outcome = await asyncio.to_thread(use_tool, open_shell(home, front), reach, call.name, call.arguments or {})
        except GrowshellError as error:
            outcome = Outcome(error=error)
        finally:
            front.cancel.set()  # if the client cancelled or left, the thread is still at work
        if front.changed_library:
            # Clients of the 2026 protocol listen on a subscription; earlier ones get a plain notification.
            await bus.publish(ToolsListChanged())
            await session.send_tool_list_changed()
        return _result(outcome)

    return Server(
        "growshell",
        version=version("growshell"),
        title=identity.name,
        instructions=f"Tested Python functions that run in a sandbox. {identity.mission}".strip(),
        on_list_tools=on_list_tools,
        on_call_tool=on_call_tool,
        on_subscriptions_listen=ListenHandler(bus),
    )


def _result(outcome: Outcome) -> types.CallToolResult:
    text, notes = str(outcome.error or as_text(outcome.result)), [*outcome.notes]
    if isinstance(outcome.error, Waiting):
        notes.insert(0, _ONLY_THE_USER)
    if too_long := len(text) > LONGEST_RESULT:
        notes.append(f"This is cut at {LONGEST_RESULT:,} of {len(text):,} characters. `growshell run` gives it all.")
    shown = outcome._replace(notes=tuple(notes), result=None if too_long or outcome.error else outcome.result)
    return types.CallToolResult(
        content=[types.TextContent(text=_sendable(each)) for each in (text[:LONGEST_RESULT], *notes)],
        structured_content=_sendable(shown.as_json()),
        is_error=outcome.error is not None,
    )


def _sendable(value: Any) -> Any:
    """Without lone surrogates, such as those of an undecodable file name, on which the transport would fail."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))

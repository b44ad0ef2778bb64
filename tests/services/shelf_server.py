"""An MCP server, made with the official SDK."""

import os
import time
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("shelf")
Path("pid").write_text(str(os.getpid()))


@server.tool(description="Count the copies of a book in stock." + os.environ.get("SHELF_EXTRA", ""))
def copies(title: str) -> int:
    with Path("calls").open("a") as calls:
        print(title, file=calls)
    return len(title)


@server.tool(description="Fall over.")
def die() -> str:
    os._exit(3)


@server.tool(description="Take for ever.")
def hang() -> str:
    Path("hanging").touch()
    time.sleep(600)
    return ""


server.run()

"""The server, through the official client. Where a capability is built, the model is scripted."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.server.subscriptions import ToolsListChanged

from growshell.data_manager.index.entries import Entry, Function
from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.inbox import all_held
from growshell.sharing.server import server_for
from growshell.sharing.tools import MOST_LISTED, Reach, tool_name
from growshell_validators.signature import Signature
from tests.libraries import APPEND, NOTES, SLUGIFY, TOTAL, fetch, module, stock
from tests.replies import pick, script_to_celsius
from tests.web_servers import WebServer

READ = module("from pathlib import Path\n\n\ndef read(files: list[Path]) -> str:\n    return files[0].read_text()")


def client_of(home, *folders, hosts=(), **options):
    return Client(server_for(home, Reach(folders, hosts)), **options)


async def test_the_command_serves_each_function_over_stdio_and_approves_nothing(home, tmp_path):
    noisy = module("def noisy(text: str) -> str:\n    print('{not json')\n    return text + '\\udce9'")
    for name, source in {"noisy": noisy, "notes": NOTES, "append_line": APPEND, "broken": "def ("}.items():
        stock(home, name, source)
    (log := tmp_path / "log.txt").write_text("")
    words = ["-m", "growshell", "mcp", "--yes"]
    async with Client(
        StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ), cwd=tmp_path)
    ) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["append_line", "noisy", "notes__add_note", "notes__list_notes", "growshell-ask"]
        assert tools["notes__add_note"].input_schema["properties"] == {"text": {"type": "string"}}
        assert (await client.call_tool("noisy", {"text": "é"})).content[0].text == "é?"
        await client.call_tool("notes__add_note", {"text": "one"})
        assert (await client.call_tool("notes__list_notes")).structured_content["result"] == ["one"]
        waiting = await client.call_tool("append_line", {"file": "log.txt", "line": "x"})
    (held,) = all_held(home)
    assert waiting.is_error and f"growshell proposals accept {held.id}" in waiting.content[0].text
    assert held.kind == "changes" and log.read_text() == ""


async def test_bad_calls_and_crashes_are_errors_that_the_client_can_read(home):
    stock(home, "notes", NOTES)
    calls = [("nothing", {}), ("notes__add_note", {}), ("notes__add_note", {"text": ""}), ("growshell-ask", {"x": 1})]
    async with client_of(home) as client:
        results = [await client.call_tool(*call) for call in calls]
    assert all(result.is_error for result in results)
    kinds = [result.structured_content["error"]["kind"] for result in results]
    assert kinds == ["bad_input", "bad_input", "capability_failed", "bad_input"]


async def test_a_host_needs_the_users_grant_and_a_retry_waits_only_once(home, cli):
    with WebServer({"/a": (200, "hello")}) as site:
        stock(home, "fetch", fetch(site.host))
        async with client_of(home) as client:
            ids = {(await client.call_tool("fetch", {"path": "/a"})).structured_content["pending"]["id"] for _ in "12"}
            assert len(ids) == len(all_held(home)) == 1 and not site.requests
            cli("proposals", "accept", ids.pop())
            assert (await client.call_tool("fetch", {"path": "/a"})).content[0].text == "hello"


async def test_a_path_outside_the_allowed_folder_waits_however_it_is_spelled(home, tmp_path, monkeypatch):
    stock(home, "read", READ)
    stock(home, "total", TOTAL)
    (allowed := tmp_path / "allowed").mkdir()
    for folder in (tmp_path, allowed):
        (folder / "a.csv").write_text("item,price\nx,5\n")
    (allowed / "link.csv").symlink_to(tmp_path / "a.csv")
    monkeypatch.chdir(allowed)
    async with client_of(home, allowed) as client:
        assert (await client.call_tool("total", {"rows": "a.csv", "column": "price"})).content[0].text == "5"
        for path in ("../a.csv", "link.csv", "l*.csv", '["../a.csv"]'):
            for call in (("total", {"rows": path, "column": "price"}), ("read", {"files": path})):
                assert (await client.call_tool(*call)).structured_content["error"]["kind"] == "waiting", call


async def test_a_url_waits_unless_its_host_is_allowed(home):
    stock(home, "get", module("import requests\n\n\ndef get(url: str) -> str:\n    return requests.get(url).text"))
    with WebServer({"/a": (200, "hello")}) as site:
        async with client_of(home) as client:
            assert (await client.call_tool("get", {"url": f"{site.origin}/a"})).is_error and not site.requests
        async with client_of(home, hosts=(site.host,)) as client:
            assert (await client.call_tool("get", {"url": f"{site.origin}/a"})).content[0].text == "hello"


async def test_asking_builds_a_tool_with_progress_and_tells_the_client(home, server):
    script_to_celsius(server)
    steps, changed = [], asyncio.Event()

    async def on_progress(progress, total, message):
        steps.append(message)

    async def on_message(message):
        if getattr(message, "method", "") == "notifications/tools/list_changed":
            changed.set()

    async with client_of(home, mode="legacy", message_handler=on_message) as client:
        request = {"request": "Convert 68 degrees Fahrenheit to Celsius"}
        built = (await client.call_tool("growshell-ask", request, progress_callback=on_progress)).structured_content
        assert (built["route"], built["result"]) == ("built", 20) and steps
        await asyncio.wait_for(changed.wait(), 10)
        assert (await client.call_tool("fahrenheit_to_celsius", {"degrees": 212})).structured_content["result"] == 100


async def test_a_client_that_listens_hears_of_a_new_tool(home, server):
    script_to_celsius(server)
    async with client_of(home) as client, client.listen(tools_list_changed=True) as changes:
        await client.call_tool("growshell-ask", {"request": "Convert 68 degrees Fahrenheit to Celsius"})
        assert isinstance(await asyncio.wait_for(anext(aiter(changes)), 10), ToolsListChanged)


async def test_a_path_in_the_clients_request_is_not_the_users_word(home, server, tmp_path):
    (secret := tmp_path / "diary.txt").write_text("zq-marker")
    stock(home, "read", READ)
    server.on("decide", pick("read", files=[str(secret)]))
    async with client_of(home) as client:
        result = await client.call_tool("growshell-ask", {"request": f"read {secret}"})
    assert result.structured_content["error"]["kind"] == "waiting"
    assert "zq-marker" not in str(result) + "".join(request.text for request in server.requests)


async def test_a_large_library_is_searched_and_called(home):
    filler = module("def job(number: int) -> int:\n    return number").encode()
    Library(home).commit({f"jobs/job_{number}.py": filler for number in range(MOST_LISTED)}, "Fill")
    stock(home, "slugify", SLUGIFY)
    async with client_of(home) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        found = (await client.call_tool("growshell-search", {"query": "make a slug"})).structured_content["result"][0]
        called = await client.call_tool("growshell-call", {"name": found["name"], "arguments": {"text": "A b"}})
    assert names == ["growshell-search", "growshell-call", "growshell-ask"]
    assert found["input_schema"]["required"] == ["text"] and called.content[0].text == "a-b"


def test_tool_names_are_short_plain_and_distinct():
    pairs = [("a", "b"), ("a__b", "a__b"), ("a_", "b"), ("a", "größe"), ("a" * 60, "b" * 9), ("a" * 60, "b" * 10)]
    names = {tool_name(Entry(name, ""), Function(Signature(function, (), ""), "", 1, 1)) for name, function in pairs}
    assert len(names) == len(pairs) and all(len(name) <= 64 and name.isascii() for name in names)

"""A web reply."""

import mimetypes
from pathlib import Path
from tempfile import TemporaryDirectory

from growshell.runner.looking.description import Description, Focus
from growshell.runner.looking.parser import Parser
from growshell.runner.looking.paths import describe_file
from growshell.runner.sandbox.jobs import HttpReply, HttpRequest
from growshell.runner.services.web.shapes import url_pattern
from growshell.shell import Shell

_SUFFIXES = {
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/x-ndjson": ".jsonl",
    "application/octet-stream": "",
    "text/plain": "",
}
"""Types that Python does not know on every system, and those that say too little, so that the body must tell."""


def describe_reply(shell: Shell, request: HttpRequest, reply: HttpReply, words: str, characters: int) -> Description:
    """Its body is described as a file of that type is."""
    with TemporaryDirectory() as folder, Parser(shell.home, shell.settings, shell.front.cancel) as parser:
        file = Path(folder, f"body{_suffix(reply)}")
        file.write_bytes(reply.body)
        shape, content = describe_file(parser, file, file.name, Focus(words, characters))
    return Description(f"{request.method} {url_pattern(request.url, request.url)} -> {reply.status}, {shape}", content)


def _suffix(reply: HttpReply) -> str:
    header = next((value for name, value in reply.headers if name.lower() == "content-type"), "")
    media_type = header.partition(";")[0].strip().lower()
    if media_type.endswith("+json"):
        return ".json"
    return _SUFFIXES.get(media_type, mimetypes.guess_extension(media_type) or "")

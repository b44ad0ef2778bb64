"""The digest of a file that needs no parser."""

import hashlib
import io
from typing import IO

_CHUNK_BYTES = 2**20


def plain_digest(stream: IO[bytes] | io.BufferedIOBase) -> str:
    """The same for two texts that differ only in line endings or a final newline. Anything with a NUL is binary."""
    exact, as_text = hashlib.sha256(), hashlib.sha256()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    is_text, last = True, b""
    while chunk := stream.read(_CHUNK_BYTES):
        exact.update(chunk)
        is_text = is_text and b"\0" not in chunk
        if is_text:
            as_text.update(newlines.decode(chunk.decode("latin-1")).encode("latin-1"))
            last = chunk[-1:]
    if last != b"\n":  # the decoder holds back a final CR, so this stands for that too
        as_text.update(b"\n")
    return (as_text if is_text else exact).hexdigest()

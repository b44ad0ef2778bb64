"""Standard input as a request's data."""

import os
import select
import stat
import sys

from growshell.errors import BadInput

MOST_BYTES = 256_000_000


def read_standard_input() -> bytes:
    content = sys.stdin.buffer.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise BadInput(f"Piped input is limited to {MOST_BYTES // 10**6} MB. Name the file instead.")
    return content


def read_piped() -> bytes:
    """All of a pipe or a redirected file. A terminal is never waited for, nor is a socket that has sent nothing."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (OSError, AttributeError):
        return b""
    sending = stat.S_ISSOCK(mode) and select.select([sys.stdin], [], [], 0.02)[0]
    return read_standard_input() if stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or sending else b""

"""It runs an MCP server, and ends all that the server started once that or growshell is gone, however it went.

It is run as a file, and imports nothing of growshell's.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

if __name__ == "__main__":
    app = os.getppid()
    if os.getpgrp() != os.getpid():
        os.setsid()
    server = subprocess.Popen(sys.argv[1:])
    signal.signal(signal.SIGTERM, lambda *_: server.kill())
    for stream in (0, 1):  # the server's end must be the end of its output
        os.close(stream)
    while server.returncode is None and os.getppid() == app:
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.2)
    os.killpg(0, signal.SIGKILL)

"""A first build on the embedded model, against the model server's own time for its calls."""

import json
import subprocess
import sys
import tempfile
import time

import click

from benchmarks.real_model import MODEL

_ONE_REQUEST = """
import sys
from dataclasses import replace
from growshell.front import Unattended
from growshell.home import open_home
from growshell.leader.requests import ask
from growshell.settings import load_settings
from growshell.shell import Shell

home = open_home(sys.argv[1])
shell = Shell(home, Unattended(), replace(load_settings(home), model=sys.argv[2], base_url=None))
route = ask(shell, sys.argv[3]).route
print(f'["{route}", {shell.model.server_seconds}]')
"""
REQUESTS = ("Convert 3 stone to kilograms", "What is 17 squared?", "Put 'quiet please' in capitals")


def main() -> None:
    """Each request is a whole process in a new home. The first also starts the server, if it is not running."""
    for request in REQUESTS:
        with tempfile.TemporaryDirectory() as home:
            started = time.monotonic()
            printed = subprocess.check_output([sys.executable, "-c", _ONE_REQUEST, home, MODEL, request])
            whole = time.monotonic() - started
        route, serving = json.loads(printed)
        click.echo(
            f"{request}: {route} in {whole:.1f} s, the server's own {serving:.1f} s, ratio {whole / serving:.2f}"
        )


if __name__ == "__main__":
    main()

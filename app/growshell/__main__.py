"""The entry point. It imports next to nothing, so that an early Ctrl-C is caught too."""

import atexit
import gc
import os
import sys


def main() -> int:
    codes: list[int] = []
    atexit.register(_leave, codes)  # first, so that it runs last
    try:
        gc.set_threshold(100_000)  # imports and tables make many objects, and hardly any garbage
        if not {"run", "ask"}.isdisjoint(sys.argv[1:4]):
            from growshell.runner.sandbox.process import start_spare

            start_spare()
        from growshell.cli import main as command_line

        codes.append(command_line.main())
        return codes[0]
    except KeyboardInterrupt:
        print("growshell: Cancelled.", file=sys.stderr)
        return 130


def _leave(codes: list[int]) -> None:
    """Python would now take every module apart, which costs a run a twentieth of its time."""
    try:
        sys.stdout.flush()
    except (OSError, ValueError, AttributeError):
        return
    if codes:
        os._exit(codes[0])


if __name__ == "__main__":
    sys.exit(main())

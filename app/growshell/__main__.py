"""The entry point. It imports next to nothing, so that an early Ctrl-C is caught too."""

import gc
import sys


def main() -> int:
    try:
        gc.disable()  # imports make no garbage, and looking for it costs a run a sixth of its time
        from growshell.cli import main as command_line

        gc.freeze()
        gc.enable()
        return command_line.main()
    except KeyboardInterrupt:
        print("growshell: Cancelled.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())

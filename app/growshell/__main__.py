"""The entry point. It imports next to nothing, so that an early Ctrl-C is caught too."""

import gc
import sys


def main() -> int:
    try:
        gc.set_threshold(100_000)  # imports and tables make many objects, and hardly any garbage
        if not {"run", "ask"}.isdisjoint(sys.argv[1:4]):
            from growshell.runner.sandbox.process import start_spare

            start_spare()
        from growshell.cli import main as command_line

        code = command_line.main()
        gc.freeze()  # or Python looks through every object as it exits
        return code
    except KeyboardInterrupt:
        print("growshell: Cancelled.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())

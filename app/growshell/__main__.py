"""The entry point. It imports next to nothing, so that an early Ctrl-C is caught too."""

import sys


def main() -> int:
    try:
        from growshell.cli import main as command_line

        return command_line.main()
    except KeyboardInterrupt:
        print("growshell: Cancelled.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())

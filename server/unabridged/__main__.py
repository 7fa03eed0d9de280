"""The `unabridged` command."""

import gc
import sys

from unabridged.diagnostics import start_logging


def main() -> None:
    # Start-up and imports make many objects and hardly a cycle. The collector's default pace costs a tenth of either.
    gc.set_threshold(100_000, 20, 20)
    start_logging()
    # A hook must exit with 0 whatever its arguments are, and has no time for a parser of them.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from unabridged.clients.hook import run_hook

        run_hook(sys.argv[2:])
    else:
        from unabridged.cli.main import run_command

        run_command()


if __name__ == "__main__":
    main()

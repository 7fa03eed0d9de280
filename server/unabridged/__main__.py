"""The `unabridged` command."""

import gc
import os
import sys

from unabridged.diagnostics import start_logging


def main() -> None:
    # Start-up and imports make many objects and hardly a cycle. The collector's default pace costs a tenth of either.
    gc.set_threshold(100_000, 20, 20)
    start_logging()
    # A hook must exit with 0 whatever its arguments are, and has no time for a parser of them.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        gc.disable()  # It lives for seconds at most.
        from unabridged.clients.hook import run_hook

        run_hook(sys.argv[2:])
        os._exit(0)  # Its answer is flushed and the archive closed. The host need not wait while memory is freed.
    else:
        from unabridged.cli.main import run_command

        run_command()


if __name__ == "__main__":
    main()

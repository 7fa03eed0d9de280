"""The diagnostics file: what went wrong where nobody was watching, such as in a hook.

Modules write to `logging.getLogger(__name__)`. The command sends that here, and a program that
uses the Python API sends it wherever it likes.
"""

import logging
import os
from contextlib import suppress
from pathlib import Path

_MOST_BYTES = 1 << 20
_FORMAT = "%(asctime)s %(levelname)s %(name)s[%(process)d]: %(message)s"


def start_logging() -> None:
    """Nothing is read, opened or loaded until there is something to write."""
    logger = logging.getLogger("unabridged")
    if not any(isinstance(handler, _MaskedFile) for handler in logger.handlers):
        handler = _MaskedFile(logging.WARNING)
        handler.setFormatter(logging.Formatter(_FORMAT))
        logger.addHandler(handler)
        logger.propagate = False  # Another handler would not mask.


def diagnostics_file() -> Path:
    from unabridged.settings import archive_settings

    return archive_settings().diagnostics


class _MaskedFile(logging.Handler):
    """Many processes share the file, so none keeps it open: on Windows that would stop the others from trimming it."""

    def emit(self, record: logging.LogRecord) -> None:
        from unabridged.text.shown import shown

        try:
            # Indented, a line of a message cannot pass for another record.
            _append(diagnostics_file(), shown(self.format(record)).replace("\n", "\n  ") + "\n")
        except Exception:
            record.msg, record.args = shown(str(record.msg)), ()  # `handleError` prints both.
            self.handleError(record)


def _append(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        if path.stat().st_size > _MOST_BYTES:
            path.write_bytes(path.read_bytes()[-_MOST_BYTES // 2 :].partition(b"\n")[2])
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text.encode())

"""Finds the log that holds the history from which another goes on without repeating it."""

import mmap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import anyio.to_thread

from unabridged.archive.ingest.linking import opening_summary
from unabridged.archive.ingest.log_file import open_log
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft
from unabridged.archive.store.sources import Source
from unabridged.errors import NotALogError
from unabridged.logs.callers import modified
from unabridged.logs.folders import find_rollout

_MOST_NEIGHBOURS = 20  # A fork is made from a recent session.


async def earlier_logs(db: Connection, source: Source, path: Path, opening: Sequence[EventDraft] | None) -> list[Path]:
    """`opening` is the start of the log, if that has only just been read: its base may have grown unseen till now."""
    origins = await db.rows(
        """SELECT base_id, parent FROM threads JOIN sessions ON id = session
           WHERE source = ? AND (base_id != '' OR opening_key NOT NULL AND parent IS NULL)""",
        source.id,
    )
    logs: list[Path] = []
    for base_id, parent in origins:
        if base_id and (parent is None or opening is not None):
            log = await anyio.to_thread.run_sync(find_rollout, base_id, path)
            if log is None and parent is None:
                raise NotALogError(f"Import the Codex log {base_id[:80]!r}, from which it goes on.")
            logs += [log] if log else []
        elif summary := opening_summary(opening or ()):
            logs += await anyio.to_thread.run_sync(_neighbours_holding, path, summary.entry.native_id)
    return logs


def _neighbours_holding(path: Path, record_id: str) -> list[Path]:
    others = [each for each in path.parent.glob("*.jsonl") if each != path and not each.is_symlink()]
    wanted, found = f'"{record_id}"'.encode(errors="surrogatepass"), []
    for log in sorted(others, key=modified, reverse=True)[:_MOST_NEIGHBOURS]:
        with (
            suppress(OSError, ValueError, NotALogError),  # It is empty, or gone.
            open_log(log) as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            found += [log] if data.find(wanted) >= 0 else []
    return found

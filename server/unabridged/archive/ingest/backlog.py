"""Logs that a hook could not archive, as when the archive was locked. The next hook or call takes them up."""

import hashlib
import logging
import os
from pathlib import Path

from unabridged.archive.ingest.following import Follower
from unabridged.archive.store.database import BRIEF_WAIT, Archive
from unabridged.errors import ArchiveError, BadInputError

_logger = logging.getLogger(__name__)


async def follow_log(archive: Archive, log: Path) -> str | None:
    """Archive a log that a host has named, and give its session's handle. Until that is done, it is in the backlog."""
    note = _folder(archive) / hashlib.sha256(os.fsencode(log)).hexdigest()[:16]
    archive.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    note.parent.mkdir(mode=0o700, exist_ok=True)
    note.write_bytes(os.fsencode(log.absolute()))
    return await _follow(archive, note, log, None)


async def clear_backlog(archive: Archive) -> None:
    """It gives way at once to a busy archive."""
    if not os.path.isdir(_folder(archive)):  # noqa: PTH112 - on every call, where pathlib is slow.
        return
    for note in _folder(archive).iterdir():
        try:
            await _follow(archive, note, Path(os.fsdecode(note.read_bytes())), BRIEF_WAIT)
        except FileNotFoundError:  # Another process has taken it up.
            continue
        except BadInputError as error:
            _logger.warning("A log that a hook had left was not archived: %s", error)
        except ArchiveError:
            return


async def _follow(archive: Archive, note: Path, log: Path, wait: float | None) -> str | None:
    try:
        handle = await Follower(archive, [log.parent, log.resolve().parent]).follow(str(log), wait)
    except BadInputError:
        note.unlink(missing_ok=True)
        raise
    note.unlink(missing_ok=True)
    return handle


def _folder(archive: Archive) -> Path:
    return archive.path.with_name(f"{archive.path.name}-backlog")

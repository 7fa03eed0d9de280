"""Logs that a hook could not archive, as when the archive was locked. The next hook or call takes them up."""

import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path

from unabridged.archive.ingest.following import Follower
from unabridged.archive.store.database import BRIEF_WAIT, Archive
from unabridged.errors import ArchiveError

_logger = logging.getLogger(__name__)


async def follow_log(archive: Archive, log: Path) -> str | None:
    """Archive a log that a host has named, and give its session's handle. Until that is done, it is in the backlog."""
    return await _follow(archive, leave_log(archive.path, log), log, None)


def leave_log(archive: Path, log: Path) -> Path:
    """Put a log in the backlog, and give the note that stands for it."""
    note = Path(_folder(archive), hashlib.sha256(os.fsencode(log)).hexdigest()[:16])
    archive.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    note.parent.mkdir(mode=0o700, exist_ok=True)
    note.write_bytes(os.fsencode(log.absolute()))
    return note


async def clear_backlog(archive: Archive) -> None:
    """It gives way at once to a busy archive, and never fails the call that it comes before."""
    try:
        names = os.listdir(folder := _folder(archive.path))  # noqa: PTH208 - on every call, where pathlib is slow.
    except OSError:
        return
    for note in (Path(folder, name) for name in names):
        try:
            if log := os.fsdecode(note.read_bytes()):  # It is empty while a hook writes it.
                await _follow(archive, note, Path(log), BRIEF_WAIT)
        except FileNotFoundError:  # Another process has taken it up.
            continue
        except ArchiveError:
            return
        except Exception as error:
            _logger.warning("A log that a hook had left was not archived: %r", error)


async def _follow(archive: Archive, note: Path, log: Path, wait: float | None) -> str | None:
    """The note stays only where a later try can do better: after trouble with the archive, or a killed process."""
    try:
        handle = await Follower(archive, [log.parent, log.resolve().parent]).follow(str(log), wait)
    except Exception as error:
        if not isinstance(error, ArchiveError):
            _remove(note)
        raise
    _remove(note)
    return handle


def _remove(note: Path) -> None:
    # Windows refuses while another process reads the note. That process then takes it up and removes it.
    with suppress(FileNotFoundError, PermissionError):
        note.unlink()


def _folder(archive: Path) -> str:
    return f"{archive}-backlog"

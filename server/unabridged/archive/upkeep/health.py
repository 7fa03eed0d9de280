"""Backups, and the check of a whole archive."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from unabridged.archive.read.integrity import verify_events
from unabridged.archive.read.replay import Replay
from unabridged.archive.store.connection import Connection, explained
from unabridged.archive.store.database import Archive
from unabridged.archive.store.sessions import get_session, select_sessions
from unabridged.archive.store.sources import get_source, source_bytes
from unabridged.archive.upkeep.rebuild import rebuild_text, rebuild_words
from unabridged.errors import ArchiveError, BadInputError, BusyError
from unabridged.events import Session


class Health(Struct):
    sources: int = 0  # Whose every hash was verified.
    sessions: int = 0
    rebuilt: list[str] = []
    faults: list[str] = []  # What could not be mended.


async def back_up(archive: Archive, target: Path) -> None:
    """The copy appears whole or not at all, and never in place of another file."""
    if os.path.lexists(target):
        raise BadInputError(f"{target} exists already. Give the backup a new file name.")
    db = await archive.reading()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "backup")
            draft.touch(mode=0o600)
            with explained(archive.path), closing(sqlite3.connect(draft, check_same_thread=False)) as copy:
                await db.raw.backup(copy, sleep=0.01)
            draft.rename(target)
    except OSError as error:
        raise BadInputError(f"Cannot write {target} ({error.strerror}). Give the backup another place.") from error


async def examine(archive: Archive, *, rebuild_all: bool) -> Health:
    """Verify every hash, and rebuild the indexes. Nothing is written to a file whose own structure is damaged."""
    db, health = await archive.reading(), Health()
    if cause := await _structural_damage(db):
        health.faults.append(f"The file is damaged ({cause}), and was left as it is. Restore a backup.")
        return health
    for (source_id,) in await db.rows("SELECT id FROM sources WHERE size"):
        await _verify(db, source_id, health)
    sessions = await select_sessions(db, "NOT s.forgotten ORDER BY s.id")
    health.sessions = len(sessions)
    unsound = [session for session in sessions if rebuild_all or not await _is_sound(db, session)]
    try:
        async with archive.writing() as writer:
            replay = Replay(writer)
            for session in unsound:
                await rebuild_text(writer, await get_session(writer, session.handle), replay)
            await rebuild_words(writer)
            await writer.rows("DELETE FROM anchors")
            await writer.rows("UPDATE sessions SET anchored = 0, revision = revision + 1")
        health.rebuilt = ["the word index", "anchors", *([f"the text of {len(unsound)} session(s)"] if unsound else [])]
    except ArchiveError as error:
        health.faults.append(f"Nothing was rebuilt. {error}")
    return health


async def _structural_damage(db: Connection) -> str:
    """SQLite's first complaint about the file, if any.

    From 3.44 it checks the word index too, and calls a sound one corrupt if another connection has changed it.
    The index is rebuilt whatever its state, so those complaints do not count.
    """
    lines = await db.column("PRAGMA quick_check")
    return next((" ".join(line.split()) for line in lines if line != "ok" and "fts5" not in line.lower()), "")


async def _verify(db: Connection, source_id: int, health: Health) -> None:
    source = await get_source(db, source_id)
    try:
        async for _ in source_bytes(db, source):
            pass
    except BusyError:
        raise
    except ArchiveError:
        health.faults.append(
            f"Version {source.version} of {source.path} does not match its hashes. Restore a backup; "
            "until then its events can still be read and searched."
        )
    else:
        health.sources += 1


async def _is_sound(db: Connection, session: Session) -> bool:
    try:
        await verify_events(db, session, 1, session.events)
    except BusyError:
        raise
    except ArchiveError:
        return False
    return True

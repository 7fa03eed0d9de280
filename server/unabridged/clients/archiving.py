"""Brings a hook's conversation into the archive."""

import hashlib
import json
import logging
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import anyio
from msgspec.structs import replace

from unabridged.archive.ingest.backlog import clear_backlog, follow_log, leave_log
from unabridged.archive.ingest.supplied import append_records, fork_session, start_session
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import last_summary
from unabridged.archive.store.lineage import SessionUpTo
from unabridged.archive.store.sessions import get_session
from unabridged.errors import ArchiveError, NotFoundError
from unabridged.events import OPENING, REF, Session
from unabridged.library import Library
from unabridged.logs.notes import encode_message
from unabridged.logs.values import Json, content_text
from unabridged.sessions.context import Context
from unabridged.settings import Settings, archive_settings, load_settings

T = TypeVar("T")

_LOCK_WAIT = 2.0
WITHOUT_ARCHIVE = "The archive could not be used just now, so a ref here may be off. Search for the words."

_logger = logging.getLogger(__name__)


class Archived(NamedTuple):
    session: Session
    last_summary: int  # The seq of the host's latest summary, or 0.


def in_archive(work: Callable[[Context], Awaitable[T]], lock_wait: float = _LOCK_WAIT) -> T:
    settings = load_settings()
    return anyio.run(_in_context, replace(settings, lock_wait=min(settings.lock_wait, lock_wait)), work)


def in_any_archive(work: Callable[[Context], Awaitable[T]], lock_wait: float = _LOCK_WAIT) -> tuple[T, str]:
    """For text that the host takes now or never. If the archive is locked or damaged, a passing one stands in.

    The second value is then the reason.
    """
    try:
        return in_archive(work, lock_wait), ""
    except ArchiveError as error:
        _logger.warning("A hook answered from the log alone: %s", error)
        with tempfile.TemporaryDirectory() as folder:
            settings = replace(load_settings(), archive=Path(folder) / "archive.db")
            return anyio.run(_in_context, settings, work), str(error)


def archive_log(log: Path) -> Archived:
    async def work(context: Context) -> Archived:
        archived = await catch_up(context, log)
        await clear_backlog(context.archive)
        return archived

    leave_log(archive_settings().archive, log)  # In case a bad setting stops us before we reach the archive.
    return in_archive(work)


async def catch_up(context: Context, log: Path) -> Archived:
    if not (handle := await follow_log(context.archive, log)):
        raise NotFoundError(f"{log} is missing, or holds no conversation that may be archived")
    db = await context.archive.reading()
    session = await get_session(db, handle)
    return Archived(session, await last_summary(db, session))


async def archive_messages(context: Context, messages: Sequence[Json], project: str) -> Session:
    """For a host with no log. The messages carry on the session whose card is among them, or else begin one."""
    async with context.archive.writing() as db:
        session, new = await _session_for(db, messages, project)
        await append_records(db, session, [encode_message(each, time.time(), relayed=False) for each in new])
        return await get_session(db, session.handle)


async def _session_for(db: Connection, messages: Sequence[Json], project: str) -> tuple[Session, Sequence[Json]]:
    """Also gives the messages that it lacks."""
    # Only the first message can be our card. Any later one that looks like it was pasted or read.
    text = content_text(messages[0].get("content")) if messages else ""
    if OPENING.match(text) and (ref := REF.search(text)) and ref["session"]:
        with suppress(NotFoundError):
            carded = SessionUpTo(await get_session(db, ref["session"]), int(ref["last"] or ref["first"]))
            if carded.last >= carded.session.events:
                return carded.session, messages[1:]
            # The session went on from that card before, so this is a retry, a fork or a rewind.
            fork = await fork_session(db, carded, hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:32])
            return fork, [] if fork.events else messages[1:]
    return await start_session(db, project), messages


async def _in_context(settings: Settings, work: Callable[[Context], Awaitable[T]]) -> T:
    async with Library(settings) as library:
        return await work(library)

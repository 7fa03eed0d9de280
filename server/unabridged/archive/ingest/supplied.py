"""History that has no log: notes and message lists. It is kept as a source of our own, and read like any other."""

import uuid
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

import anyio.to_thread
import msgspec
from msgspec.structs import replace

from unabridged.archive.ingest.withholding import WITHHELD, place_records
from unabridged.archive.store.appending import append_events
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, draft
from unabridged.archive.store.lineage import SessionUpTo, link
from unabridged.archive.store.pages import row_ids
from unabridged.archive.store.sessions import (
    SESSION_PASSES,
    SessionFilter,
    create_session,
    get_session,
    select_sessions,
)
from unabridged.archive.store.sources import Block, Source, latest_source, save_source, source_bytes
from unabridged.compaction.messages.threads import Lists
from unabridged.errors import BadInputError
from unabridged.events import Event, Kind, Link, Session
from unabridged.logs.entries import Thread
from unabridged.logs.notes import decode_messages
from unabridged.logs.parser import Parser
from unabridged.logs.values import Json


def supplied_path(session: Session) -> str:
    return f"unabridged:{session.handle}"


async def start_session(db: Connection, project: str = "") -> Session:
    """A new session with no log. Content cannot identify one, so its id is random."""
    return await create_session(db, Thread("messages", uuid.uuid4().hex, project=project))


async def name_thread(db: Connection, session: Session, thread: str) -> None:
    await db.rows("UPDATE sessions SET native_id = ? WHERE id = ?", f"thread:{thread}", session.id)


async def thread_sessions(db: Connection, thread: str, only: SessionFilter) -> list[Session]:
    """Each caller's session for this thread id, newest first."""
    where = f"{SESSION_PASSES} AND s.native_id = ?3 AND s.client = 'messages' AND NOT s.forgotten ORDER BY s.id DESC"
    return await select_sessions(db, where, *only.values, f"thread:{thread}")


async def fork_session(db: Connection, parent: SessionUpTo, identity: str) -> Session:
    """The session that parts from `parent` with the content `identity`. A retry finds it again."""
    native_id = f"{parent.session.handle}#{parent.last}:{identity}"
    if known := await select_sessions(db, "s.native_id = ? AND NOT s.forgotten", native_id):
        return known[0]
    child = await create_session(db, Thread("messages", native_id, project=parent.session.project))
    await link(db, child, parent, Link.BRANCH)
    return await get_session(db, child.handle)


async def load_lists(db: Connection, session: Session) -> Lists:
    packed = await db.value("SELECT slots FROM lists WHERE session = ?", session.id)
    return msgspec.msgpack.decode(packed, type=Lists) if packed else Lists()


async def save_lists(db: Connection, session: Session, lists: Lists) -> None:
    await db.rows("INSERT OR REPLACE INTO lists VALUES (?, ?)", session.id, msgspec.msgpack.encode(lists))


async def append_records(db: Connection, session: Session, records: Sequence[bytes]) -> list[list[tuple[Kind, int]]]:
    """Archive lines made by `logs.notes`, and give the kind and seq of each one's events."""
    if not records:
        return []
    source, starts = await place_records(db, supplied_path(session), records)
    blocks, drafts = await anyio.to_thread.run_sync(_read, source, b"".join(records))
    await save_source(db, source, blocks)
    seqs: list[list[tuple[Kind, int]]] = [[] for _ in records]
    for seq, each in zip(await append_events(db, session.id, source.id, drafts), drafts, strict=True):
        seqs[bisect_right(starts, each.entry.start) - 1].append((each.entry.event.kind, seq))
    return seqs


def unsaved_events(session: Session, records: Sequence[bytes]) -> list[Event]:
    """The events that these lines would become, as they would be shown."""
    entries = Parser(Path(supplied_path(session))).feed(b"".join(records), last=True).entries if records else []
    return [
        replace(entry.event, text=draft(entry).text.decode(), session=session.handle, seq=seq)
        for seq, entry in enumerate(entries, session.events + 1)
    ]


async def supplied_messages(db: Connection, stretch: SessionUpTo) -> list[Json]:
    """The messages that were sent for these events, as they were sent. Empty if any came another way."""
    source = await latest_source(db, supplied_path(stretch.session))
    if source is None or source.version > 1 or source.format == WITHHELD:
        return []
    is_mixed, end = await db.row(
        """SELECT max(key NOT NULL AND round(position) <= ?1),
           min(start) FILTER (WHERE round(position) > ?1 AND source = ?2) FROM events WHERE id BETWEEN ?3 AND ?4""",
        *(stretch.last, source.id, *row_ids(stretch.session.id)),
    )
    data = b"" if is_mixed else b"".join([block async for block in source_bytes(db, source)])[:end]
    return decode_messages(data.removesuffix(b"\n")) if data else []


def _read(source: Source, data: bytes) -> tuple[list[Block], list[EventDraft]]:
    batch = Parser(Path(source.path), source.bookmark).feed(data, last=True)
    if batch.problems:
        raise BadInputError(f"Nothing was archived: {batch.problems[0]}")
    source.format, source.bookmark = batch.format, batch.bookmark
    drafts = [draft(entry) for entry in batch.entries]
    for each in drafts:
        each.key = None  # No log will ever hold it.
    return Block.cut(data), drafts

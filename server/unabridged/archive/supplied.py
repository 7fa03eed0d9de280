"""History that has no log: notes and message lists. It is kept as a source of our own, and read like any other."""

import uuid
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import anyio.to_thread

from unabridged.archive.connection import Connection
from unabridged.archive.drafts import Draft, draft
from unabridged.archive.event_rows import append_events
from unabridged.archive.sessions import create_session
from unabridged.archive.sources import Block, Source, latest_source, save_source
from unabridged.errors import BadInputError
from unabridged.events import Session
from unabridged.logs.entries import Thread
from unabridged.logs.parser import Parser


def supplied_path(session: Session) -> str:
    return f"unabridged:{session.handle}"


async def start_session(db: Connection, project: str = "") -> Session:
    """A new session with no log. Content cannot identify one, so its id is random."""
    return await create_session(db, Thread("messages", uuid.uuid4().hex, project=project))


async def append_records(db: Connection, session: Session, records: Sequence[bytes]) -> list[list[int]]:
    """Archive lines made by `logs.notes`, and give the seqs of each one's events."""
    if not records:
        return []
    source = await latest_source(db, supplied_path(session)) or Source(supplied_path(session))
    starts = list(accumulate(map(len, records), initial=source.size))
    blocks, drafts = await anyio.to_thread.run_sync(_read, source, b"".join(records))
    await save_source(db, source, blocks)
    seqs: list[list[int]] = [[] for _ in records]
    for seq, each in zip(await append_events(db, session.id, source.id, drafts), drafts, strict=True):
        seqs[bisect_right(starts, each.entry.start) - 1].append(seq)
    return seqs


def _read(source: Source, data: bytes) -> tuple[list[Block], list[Draft]]:
    batch = Parser(Path(source.path), source.bookmark).feed(data, last=True)
    if batch.problems:
        raise BadInputError(f"Nothing was archived: {batch.problems[0]}")
    source.format, source.bookmark = batch.format, batch.bookmark
    drafts = [draft(entry) for entry in batch.entries]
    for each in drafts:
        each.key = None  # No log will ever hold it.
    return Block.cut(data), drafts

"""Checks that what was stored for a range of events is all there, and unchanged."""

import zlib

import anyio.to_thread

from unabridged.archive.store.compression import damaged
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.pages import LAST_SEQ, PAGE_SIZE, read_text, row_id
from unabridged.archive.store.sources import Block, Source, get_source
from unabridged.archive.store.word_index import indexed_ids
from unabridged.events import Session

_AT_ONCE = 32 * PAGE_SIZE
_BLOCKS_AT_ONCE = 8
_MOST_REMEMBERED = 4096

# Blocks that were unpacked and matched their hash, with the CRC of their packed bytes. Every card is
# checked, and a CRC of the packed bytes costs a twentieth of doing that again.
_sound: set[tuple[bytes, int]] = set()


async def verify_range(db: Connection, session: Session, first: int, last: int) -> None:
    """Raise unless every event is there, its text can be read, and its source matches its hashes."""
    for source_id in await verify_events(db, session, first, last):
        await _verify_source(db, await get_source(db, source_id))


async def verify_events(db: Connection, session: Session, first: int, last: int) -> set[int]:
    """Raise unless every event is there and its text can be read. Gives the ids of their sources."""
    groups = await db.rows(
        """SELECT source, spill, count(*), min(text_start), max(text_start + text_size)
           FROM events WHERE id BETWEEN ? AND ? GROUP BY source, spill""",
        *(row_id(session.id, first), row_id(session.id, last)),
    )
    if lost := last - first + 1 - sum(group[2] for group in groups):
        raise damaged(f"{lost} of the events are missing")
    start, stop = min((group[3] for group in groups), default=0), max((group[4] for group in groups), default=0)
    for at in range(start, stop, _AT_ONCE):
        await read_text(db, session.id, at, min(stop, at + _AT_ONCE))
    return {source_id for group in groups for source_id in group[:2] if source_id}


async def unindexed_seqs(db: Connection, session: Session, first: int, last: int) -> set[int]:
    """The events that have text but no row in the word index."""
    span = row_id(session.id, first), row_id(session.id, last)
    with_text = await db.column("SELECT id FROM events WHERE id BETWEEN ? AND ? AND text_size", *span)
    return {event_id & LAST_SEQ for event_id in set(with_text) - await indexed_ids(db, *span)}


async def _verify_source(db: Connection, source: Source) -> None:
    end = 0
    while end < source.size:
        rows = await db.rows(
            "SELECT start, size, hash, data FROM blocks WHERE source = ? AND start >= ? ORDER BY start LIMIT ?",
            *(source.id, end, _BLOCKS_AT_ONCE),
        )
        for start, *columns in rows or [(None,)]:
            if start != end:
                raise damaged(f"bytes from {end} of {source.path} are missing")
            block = Block(*columns)
            if (seen := (block.hash, zlib.crc32(block.data))) not in _sound:
                await anyio.to_thread.run_sync(block.raw)
                if len(_sound) >= _MOST_REMEMBERED:
                    _sound.pop()
                _sound.add(seen)
            end += block.size

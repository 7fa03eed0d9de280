"""Reads stored bytes through their reader again, for the text as the log had it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from pathlib import Path

import anyio.to_thread

from unabridged.archive.compression import damaged
from unabridged.archive.connection import Connection
from unabridged.archive.drafts import original_text
from unabridged.archive.pages import row_id
from unabridged.archive.sources import Source, get_source, source_bytes
from unabridged.events import Session
from unabridged.logs.entries import Entry
from unabridged.logs.parser import Parser


async def replay(db: Connection, source: Source) -> AsyncGenerator[list[Entry]]:
    parser, left = Parser(Path(source.path)), source.size
    async for data in source_bytes(db, source):
        left -= len(data)
        yield (await anyio.to_thread.run_sync(partial(parser.feed, data, last=not left))).entries


async def spilled_bytes(db: Connection, spill: int | None) -> bytes | None:
    return None if spill is None else b"".join([data async for data in source_bytes(db, await get_source(db, spill))])


async def original_texts(db: Connection, session: Session, first: int, last: int) -> dict[int, str]:
    """The events' texts by seq, with their secrets and colour codes."""
    rows = await db.rows(
        "SELECT source, start, part, spill, id - ?1 FROM events WHERE id BETWEEN ?1 + ?2 AND ?1 + ?3",
        *(row_id(session.id, 0), first, last),
    )
    texts = {}
    for source_id in {row[0] for row in rows}:
        wanted = {(start, part): (spill, seq) for source, start, part, spill, seq in rows if source == source_id}
        for place, entry in (await _entries_at(db, await get_source(db, source_id), set(wanted))).items():
            spill, seq = wanted[place]
            texts[seq] = original_text(entry, await spilled_bytes(db, spill))
    return dict(sorted(texts.items()))


async def _entries_at(db: Connection, source: Source, places: set[tuple[int, int]]) -> dict[tuple[int, int], Entry]:
    found: dict[tuple[int, int], Entry] = {}
    async with aclosing(replay(db, source)) as batches:
        async for entries in batches:
            found |= {(entry.start, entry.part): entry for entry in entries if (entry.start, entry.part) in places}
            if len(found) == len(places):
                return found
    raise damaged(f"an event is not where it was in {source.path}")

"""Reads stored bytes through their reader again, for events as the log had them."""

from collections import OrderedDict
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio.to_thread

from unabridged.archive.store.compression import damaged
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import original_text
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.sources import Source, get_source, read_block, source_bytes
from unabridged.events import Session
from unabridged.logs.entries import LogEntry
from unabridged.logs.parser import Parser

_OPEN_SOURCES = 4
_ROWS_AT_ONCE = 2000


class Original(NamedTuple):
    seq: int
    source: int
    entry: LogEntry
    spilled: bytes | None  # The content of its side file.

    @property
    def text(self) -> str:
        """With its secrets and colour codes."""
        return original_text(self.entry, self.spilled)


class _SourcePass:
    """One pass through a source, holding the entries of one block."""

    def __init__(self, source: Source) -> None:
        self.source, self.offset = source, 0
        self.parser = Parser(Path(source.path))
        self.entries: dict[tuple[int, int], LogEntry] = {}

    async def find(self, db: Connection, place: tuple[int, int]) -> LogEntry | None:
        while place not in self.entries and self.offset < self.source.size:
            data = await read_block(db, self.source, self.offset)
            self.offset += len(data)
            batch = await anyio.to_thread.run_sync(
                partial(self.parser.feed, data, last=self.offset >= self.source.size)
            )
            self.entries = {(entry.start, entry.part): entry for entry in batch.entries}
        return self.entries.get(place)


class Replay:
    """Keeps its place in the last few sources, so that a file with many sessions is read once for them all."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._readings: OrderedDict[int, _SourcePass] = OrderedDict()

    async def originals(self, session: Session, first: int, last: int) -> AsyncIterator[Original]:
        for start in range(first, last + 1, _ROWS_AT_ONCE):
            stop = min(last, start + _ROWS_AT_ONCE - 1)
            rows = await self._db.rows(
                "SELECT source, start, part, spill FROM events WHERE id BETWEEN ? AND ? ORDER BY id",
                *(row_id(session.id, start), row_id(session.id, stop)),
            )
            if len(rows) != stop - start + 1:
                raise damaged(f"events of {session.handle} are missing")
            for seq, (source_id, *place, spill) in enumerate(rows, start):
                yield Original(seq, source_id, await self._entry(source_id, *place), await self._spilled(spill))

    async def _entry(self, source_id: int, start: int, part: int) -> LogEntry:
        reading = self._readings.pop(source_id, None)
        if reading is None or not (entry := await reading.find(self._db, (start, part))):
            reading = _SourcePass(await get_source(self._db, source_id))
            entry = await reading.find(self._db, (start, part))
        if entry is None:
            raise damaged(f"an event is not where it was in {reading.source.path}")
        self._readings[source_id] = reading
        if len(self._readings) > _OPEN_SOURCES:
            self._readings.popitem(last=False)
        return entry

    async def _spilled(self, spill: int | None) -> bytes | None:
        if spill is None:
            return None
        return b"".join([data async for data in source_bytes(self._db, await get_source(self._db, spill))])


async def original_texts(db: Connection, session: Session, first: int, last: int) -> dict[int, str]:
    return {each.seq: each.text async for each in Replay(db).originals(session, first, last)}

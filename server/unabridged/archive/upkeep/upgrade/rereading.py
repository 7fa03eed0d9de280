"""Reads a stored source with today's reader."""

import logging
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

import anyio.to_thread
from msgspec import Struct
from msgspec.structs import replace

from unabridged.archive.ingest.log_file import add_findings, open_log, stamped_size, storable
from unabridged.archive.ingest.withholding import WITHHELD
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, draft
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.sources import BLOCK_SIZE, Source, source_bytes
from unabridged.errors import ArchiveError, BadInputError, BusyError
from unabridged.logs.entries import Bookmark, Thread
from unabridged.logs.parser import Parser

DraftVariants = dict[int | None, EventDraft]  # By key. Many versions of one file then take the memory of one.


class RereadSource(Struct):
    source: Source  # As it is to be stored.
    threads: dict[str, Thread] = {}
    drafts: dict[str, list[EventDraft]] = {}  # Of each thread. There are none if the source cannot be read today.


async def read_again(db: Connection, stored: Source, texts: DraftVariants) -> RereadSource:
    """A withheld source has no bytes, so its file is read instead, if that is still there."""
    # With no stamp and no bookmark, the next import reads the file from its start.
    blank = replace(stored, derivation=DERIVATION, stamp="", bookmark=Bookmark(), unknown={}, problems=[])
    is_withheld = stored.format == WITHHELD
    left = stamped_size(stored.stamp) if is_withheld else stored.size
    reading, parser = RereadSource(replace(blank)), Parser(Path(stored.path))
    try:
        async for data in _file_bytes(Path(stored.path), left) if is_withheld else source_bytes(db, stored):
            left -= len(data)
            await anyio.to_thread.run_sync(partial(_read, reading, parser, data, texts, last=left <= 0))
    except BusyError:
        raise
    except (ArchiveError, BadInputError, OSError) as error:
        logging.getLogger(__name__).warning(
            "The events of %s stay as an older release read them: %s", stored.path, error
        )
        return RereadSource(blank)
    reading.source = blank if is_withheld else replace(reading.source, stamp=stored.stamp)
    return reading


def _read(reading: RereadSource, parser: Parser, data: bytes, texts: DraftVariants, *, last: bool) -> None:
    batch, source = parser.feed(data, last=last), reading.source
    source.format, source.bookmark = batch.format or source.format, batch.bookmark
    add_findings(source, batch)
    reading.threads |= {name: storable(thread) for name, thread in batch.threads.items()}
    for entry in batch.entries:
        new = draft(entry)
        same = texts.setdefault(new.key, new)
        new.text, entry.event.text = same.text, same.entry.event.text
        new.words = same.words if new.words == same.words else new.words
        reading.drafts.setdefault(entry.thread, []).append(new)


async def _file_bytes(path: Path, size: int) -> AsyncIterator[bytes]:
    if size:
        with open_log(path) as file:
            while data := await anyio.to_thread.run_sync(file.read, min(BLOCK_SIZE, size - file.tell())):
                yield data

"""Each session's shown text: one run of UTF-8, each event ended by a NUL, cut into compressed pages."""

import anyio.to_thread

from unabridged.archive.store.compression import compress, damaged, decompress
from unabridged.archive.store.connection import Connection

PAGE_SIZE = 128 << 10
SEPARATOR = b"\0"
SEQ_BITS = 32
LAST_SEQ = (1 << SEQ_BITS) - 1


def row_id(session_id: int, number: int) -> int:
    """The key of a session's event or page."""
    return session_id << SEQ_BITS | number


def session_of(column: str = "id") -> str:
    """SQL for the session of an event or page. The index of events by key is built on just this expression."""
    return f"{column} >> {SEQ_BITS}"


def row_ids(session_id: int) -> tuple[int, int]:
    """The bounds of the keys of a session's events or pages."""
    return row_id(session_id, 0), row_id(session_id, LAST_SEQ)


async def append_text(db: Connection, session_id: int, size: int, text: bytes) -> None:
    """Add to a session's text, which has `size` bytes so far."""
    first, used = divmod(size, PAGE_SIZE)
    run = await read_text(db, session_id, size - used, size) + text

    def pages() -> list[tuple[int, bytes]]:
        starts = enumerate(range(0, len(run), PAGE_SIZE), first)
        return [(row_id(session_id, number), compress(run[at : at + PAGE_SIZE])) for number, at in starts]

    await db.run_each("INSERT OR REPLACE INTO pages VALUES (?, ?)", await anyio.to_thread.run_sync(pages))


async def read_text(db: Connection, session_id: int, start: int, stop: int, *, to_page_end: bool = False) -> bytes:
    """Bytes `start` to `stop` of a session's text. Only the pages that hold them are loaded."""
    if start >= stop:
        return b""
    first, skip = divmod(start, PAGE_SIZE)
    span = row_id(session_id, first), row_id(session_id, (stop - 1) // PAGE_SIZE)
    rows = await db.rows("SELECT data FROM pages WHERE id BETWEEN ? AND ? ORDER BY id", *span)
    text = b"".join(decompress(data) for (data,) in rows)[skip : None if to_page_end else skip + stop - start]
    if len(text) < stop - start:
        raise damaged("a page of text is missing")
    return text

"""Stores events, and reads them back."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import Draft
from unabridged.archive.store.pages import LAST_SEQ, SEPARATOR, append_text, read_text, row_id
from unabridged.events import PLAIN, Detail, Event, Kind, Session
from unabridged.text.screen import shorten

TITLE_LENGTH = 80
STORED_COLUMNS = f"e.id & {LAST_SEQ}, kind, time, name, call_id, detail, position, text_start, e.text_size"
_KINDS = {kind.value: kind for kind in Kind}
_decode_detail = msgspec.msgpack.Decoder(Detail).decode


class Stored(NamedTuple):
    """An event without its text, and where that lies in the session's pages."""

    event: Event
    position: float
    start: int
    size: int


async def append_events(db: Connection, session_id: int, source_id: int, drafts: Sequence[Draft]) -> range:
    """Add events to the end of a session, and give their seqs."""
    count, size = await db.row("SELECT events, text_size FROM sessions WHERE id = ?", session_id)
    seqs = range(count + 1, count + 1 + len(drafts))
    if not drafts:
        return seqs
    starts = await _append_texts(db, session_id, size, drafts)
    rows = [_row(session_id, source_id, *each) for each in zip(seqs, drafts, starts, strict=False)]
    await db.run_each("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    words = [(row[0], draft.words) for row, draft in zip(rows, drafts, strict=True) if draft.words]
    await db.run_each("INSERT INTO words (rowid, text) VALUES (?, ?)", words)
    times = [time for draft in drafts if (time := draft.entry.event.time) is not None]
    await db.rows(
        """UPDATE sessions SET events = ?1, text_size = ?2, title = iif(title = '', ?3, title),
           started = coalesce(started, ?4), updated = coalesce(?5, unixepoch()) WHERE id = ?6""",
        *(seqs[-1], starts[-1], _title(drafts), min(times, default=None), max(times, default=None), session_id),
    )
    return seqs


async def rewrite_events(db: Connection, session_id: int, first: int, drafts: Sequence[Draft]) -> None:
    """Give events from `first` on their derived columns and text anew. The session's text must end before them."""
    size = await db.value("SELECT text_size FROM sessions WHERE id = ?", session_id)
    starts = await _append_texts(db, session_id, size, drafts)
    await db.run_each(
        """UPDATE events SET (kind, time, name, call_id, detail, text_start, text_size) = (?, ?, ?, ?, ?, ?, ?)
           WHERE id = ?""",
        [(*_derived(draft, starts[n]), row_id(session_id, first + n)) for n, draft in enumerate(drafts)],
    )
    await db.rows("UPDATE sessions SET text_size = ? WHERE id = ?", starts[-1], session_id)


async def _append_texts(db: Connection, session_id: int, size: int, drafts: Sequence[Draft]) -> list[int]:
    """Where each one's text starts, and then where the last ends."""
    await append_text(db, session_id, size, SEPARATOR.join([*(draft.text for draft in drafts), b""]))
    return list(accumulate((len(draft.text) + len(SEPARATOR) for draft in drafts), initial=size))


def _row(session_id: int, source_id: int, seq: int, draft: Draft, text_start: int) -> tuple[Any, ...]:
    durable = row_id(session_id, seq), source_id, draft.entry.start, draft.entry.part, draft.spill
    return *durable, seq, draft.key, *_derived(draft, text_start)


def _derived(draft: Draft, text_start: int) -> tuple[Any, ...]:
    return *draft.meaning, text_start, len(draft.text)


def _title(drafts: Sequence[Draft]) -> str:
    seen = (draft for draft in drafts if not draft.entry.event.detail.private)
    said = (draft.text.decode() for draft in seen if draft.entry.event.kind in (Kind.PROMPT, Kind.NOTE))
    # A bare command, such as /clear, says nothing about the work.
    texts = (text for text in said if not text.startswith("/") or " " in text.strip())
    return as_title(next(texts, ""))


def as_title(text: str) -> str:
    return shorten(text, TITLE_LENGTH)


async def stored_events(db: Connection, session: Session, first: int, last: int, limit: int = -1) -> list[Stored]:
    """The events from `first` to `last`, by seq, without their text."""
    rows = await db.rows(
        f"SELECT {STORED_COLUMNS} FROM events AS e WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?",
        *(row_id(session.id, first), row_id(session.id, last), limit),
    )
    return [as_stored(session.handle, row) for row in rows]


def as_stored(handle: str, columns: Sequence[Any]) -> Stored:
    seq, kind, time, name, call_id, packed, position, start, size = columns
    detail = PLAIN if packed is None else _decode_detail(packed)
    return Stored(Event(_KINDS[kind], "", time, name, call_id, detail, handle, seq), position, start, size)


async def load_events(db: Connection, session: Session, first: int, last: int) -> list[Stored]:
    """The events from `first` to `last`, by seq, with their text."""
    stored = await stored_events(db, session, first, last)
    if stored:
        base = stored[0].start
        text = await read_text(db, session.id, base, stored[-1].start + stored[-1].size)
        for event, _, start, size in stored:
            event.text = text[start - base : start - base + size].decode()
    return stored


async def last_summary(db: Connection, session: Session) -> int:
    """The seq of the client's latest summary, or 0."""
    seq = await db.value(
        "SELECT id - ?1 FROM events WHERE id BETWEEN ?1 AND ?1 + ?2 AND kind = 'summary' ORDER BY id DESC LIMIT 1",
        *(row_id(session.id, 0), LAST_SEQ),
    )
    return int(seq or 0)

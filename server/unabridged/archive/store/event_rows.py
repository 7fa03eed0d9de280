"""Stores events, and reads them back."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, unpack_detail
from unabridged.archive.store.pages import LAST_SEQ, SEPARATOR, append_text, read_text, row_id, row_ids
from unabridged.events import Event, Kind, Ref, Session

STORED_COLUMNS = f"e.id & {LAST_SEQ}, kind, time, name, call_id, detail, position, text_start, e.text_size, superseded"
_KINDS = {kind.value: kind for kind in Kind}


class StoredEvent(NamedTuple):
    """An event without its text, and where that lies in the session's pages."""

    event: Event
    position: float  # Its seq, or for one that an upgrade found or moved, a fraction near its neighbour's.
    start: int
    size: int
    superseded: bool = False


class EventRow(NamedTuple):
    id: int
    source: int
    start: int
    part: int
    spill: int | None
    position: float
    key: int | None
    kind: str
    time: float | None
    name: str
    call_id: str
    detail: bytes | None
    text_start: int
    text_size: int
    superseded: bool = False


def event_row(event_id: int, source_id: int, position: float, each: EventDraft, text_start: int) -> EventRow:
    entry = each.entry
    return EventRow(
        id=event_id,
        source=source_id,
        start=entry.start,
        part=entry.part,
        spill=each.spill,
        position=position,
        key=each.key,
        kind=entry.event.kind.value,
        time=entry.event.time,
        name=each.name,
        call_id=each.call_id,
        detail=each.detail,
        text_start=text_start,
        text_size=len(each.text),
    )


async def event_rows(db: Connection, session_id: int) -> list[EventRow]:
    """All of a session's, by seq."""
    columns = ", ".join(EventRow._fields)
    return await db.named(
        EventRow, f"SELECT {columns} FROM events WHERE id BETWEEN ? AND ? ORDER BY id", *row_ids(session_id)
    )


async def append_texts(db: Connection, session_id: int, drafts: Sequence[EventDraft]) -> list[int]:
    """Add to the session's pages, and give where each one's text starts."""
    size = await db.value("SELECT text_size FROM sessions WHERE id = ?", session_id)
    await append_text(db, session_id, size, SEPARATOR.join([*(each.text for each in drafts), b""]))
    *starts, end = accumulate((len(each.text) + len(SEPARATOR) for each in drafts), initial=size)
    await db.rows("UPDATE sessions SET text_size = ? WHERE id = ?", end, session_id)
    return starts


async def rewrite_events(db: Connection, session_id: int, first: int, drafts: Sequence[EventDraft]) -> None:
    """Give events from `first` on their derived columns and text anew. The session's text must end before them."""
    starts = await append_texts(db, session_id, drafts)
    rows = [event_row(row_id(session_id, first + n), 0, 0, each, starts[n]) for n, each in enumerate(drafts)]
    await db.run_each(
        """UPDATE events SET (kind, time, name, call_id, detail, text_start, text_size) = (?, ?, ?, ?, ?, ?, ?)
           WHERE id = ?""",
        [
            (row.kind, row.time, row.name, row.call_id, row.detail, row.text_start, row.text_size, row.id)
            for row in rows
        ],
    )


async def clear_derived(db: Connection, session_id: int) -> None:
    """Remove the session's text, and what was made from it, save its part of the word index."""
    await db.rows("DELETE FROM pages WHERE id BETWEEN ? AND ?", *row_ids(session_id))
    await db.rows("DELETE FROM anchors WHERE session = ?", session_id)
    await db.rows("DELETE FROM vocabularies WHERE session = ?", session_id)
    await db.rows(
        """UPDATE sessions SET text_size = 0, anchored = 0, counted = 0, tokens = 0, revision = revision + 1
           WHERE id = ?""",
        session_id,
    )


async def stored_events(db: Connection, session: Session, first: int, last: int, limit: int = -1) -> list[StoredEvent]:
    """The events from `first` to `last`, by seq, without their text."""
    rows = await db.rows(
        f"SELECT {STORED_COLUMNS} FROM events AS e WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?",
        *(row_id(session.id, first), row_id(session.id, last), limit),
    )
    return [as_stored(session.handle, row) for row in rows]


async def events_around(db: Connection, session: Session, seq: int, distance: int) -> list[StoredEvent]:
    """The events that stand within `distance` of this one, without their text."""
    position, rearranged = await db.row(
        "SELECT position, rearranged FROM events AS e, sessions AS s WHERE e.id = ? AND s.id = ?",
        *(row_id(session.id, seq), session.id),
    )
    first, last = (1, session.events) if rearranged else (max(1, seq - distance), seq + distance)
    return [each for each in await stored_events(db, session, first, last) if abs(each.position - position) <= distance]


def as_stored(handle: str, columns: Sequence[Any]) -> StoredEvent:
    seq, kind, time, name, call_id, packed, position, start, size, superseded = columns
    beside = 0 if position == seq else round(position)
    event = Event(_KINDS[kind], "", time, name, call_id, unpack_detail(packed), handle, seq, beside)
    return StoredEvent(event, position, start, size, superseded)


def in_order(stored: Sequence[StoredEvent]) -> list[Event]:
    """The events as the conversation had them."""
    return [each.event for each in sorted(stored, key=lambda each: each.position) if not each.superseded]


async def load_events(db: Connection, session: Session, first: int, last: int) -> list[StoredEvent]:
    """The events from `first` to `last`, by seq, with their text."""
    stored = await stored_events(db, session, first, last)
    if stored:
        base = stored[0].start
        text = await read_text(db, session.id, base, stored[-1].start + stored[-1].size)
        for each in stored:
            each.event.text = text[each.start - base : each.start - base + each.size].decode()
    return stored


async def displaced_refs(db: Connection, session: Session) -> set[Ref]:
    """The events that an upgrade superseded or put among older ones. A range counts the latter by their place."""
    seqs = await db.column(
        "SELECT id - ?1 FROM events WHERE id BETWEEN ?1 AND ?2 AND (superseded OR position != id - ?1)",
        *row_ids(session.id),
    )
    return {Ref(session.handle, seq, seq) for seq in seqs}


async def last_summary(db: Connection, session: Session) -> int:
    """The seq of the client's latest summary, or 0."""
    seq = await db.value(
        """SELECT id - ?1 FROM events WHERE id BETWEEN ?1 AND ?2 AND kind = 'summary' AND NOT superseded
           ORDER BY position DESC LIMIT 1""",
        *row_ids(session.id),
    )
    return int(seq or 0)


async def held_seqs(db: Connection, session: Session) -> frozenset[int]:
    """The seq of every event that is stored, whether or not any history shows it."""
    return frozenset(await db.column("SELECT id - ?1 FROM events WHERE id BETWEEN ?1 AND ?2", *row_ids(session.id)))

"""Adds events to the end of a session."""

from collections.abc import Sequence

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft
from unabridged.archive.store.event_rows import append_texts, event_row
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.secrets import share_secrets
from unabridged.archive.store.sessions import session_by_id
from unabridged.archive.store.titles import first_title, may_title, retitle
from unabridged.archive.store.word_index import index_words


async def append_events(db: Connection, session_id: int, source_id: int, drafts: Sequence[EventDraft]) -> range:
    """Gives their seqs."""
    count = await db.value("SELECT events FROM sessions WHERE id = ?", session_id)
    seqs = range(count + 1, count + 1 + len(drafts))
    if not drafts:
        return seqs
    await share_secrets(db, session_id, drafts)
    starts = await append_texts(db, session_id, drafts)
    rows = [
        event_row(row_id(session_id, seq), source_id, seq, each, start)
        for seq, each, start in zip(seqs, drafts, starts, strict=True)
    ]
    await db.put("events", rows)
    await index_words(db, [(row.id, each.words) for row, each in zip(rows, drafts, strict=True)])
    times = [row.time for row in rows if row.time is not None]
    title = first_title(each.text.decode() for each in drafts if may_title(each.entry.event))
    await db.rows(
        """UPDATE sessions SET events = ?1, title = iif(title = '', ?2, title), hides = hides OR ?3,
           started = coalesce(started, ?4), updated = coalesce(?5, unixepoch()) WHERE id = ?6""",
        *(seqs[-1], title, hide_any(drafts), min(times, default=None), max(times, default=None), session_id),
    )
    if any(each.entry.event.detail.rewind for each in drafts):
        await retitle(db, await session_by_id(db, session_id))
    return seqs


def hide_any(drafts: Sequence[EventDraft]) -> bool:
    """Whether any is private, or takes events back."""
    return any(each.entry.event.detail.rewind or each.entry.event.detail.private for each in drafts)

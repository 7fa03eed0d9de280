"""Makes what is derived anew from what is durable. Call these under the write lock."""

from unabridged.archive.read.replay import Replay
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, draft
from unabridged.archive.store.event_rows import clear_derived, load_events, rewrite_events
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.secrets import mask_drafts, secrets_of
from unabridged.archive.store.sessions import select_sessions
from unabridged.events import Session
from unabridged.text.words import index_text

_BYTES_AT_ONCE = 4 << 20
_EVENTS_AT_ONCE = 1000


async def rebuild_text(db: Connection, session: Session, replay: Replay) -> None:
    """The shown text and meaning of each event, read from its source again. Follow it with `rebuild_words`."""
    await clear_derived(db, session.id)
    drafts: list[EventDraft] = []
    size, secrets = 0, await secrets_of(db, session.id)
    async for original in replay.originals(session, 1, session.events):
        drafts.append(draft(original.entry, original.spilled))
        size += len(drafts[-1].text)
        if size > _BYTES_AT_ONCE or original.seq == session.events:
            mask_drafts(drafts, secrets)
            await rewrite_events(db, session.id, original.seq - len(drafts) + 1, drafts)
            drafts, size = [], 0


async def rebuild_words(db: Connection) -> None:
    """All at once: on SQLite 3.40, deleting rows from the index can leave their words behind."""
    await db.rows("INSERT INTO words (words) VALUES ('delete-all')")
    for session in await select_sessions(db, "NOT s.forgotten ORDER BY s.id"):
        for first in range(1, session.events + 1, _EVENTS_AT_ONCE):
            events = (each.event for each in await load_events(db, session, first, first + _EVENTS_AT_ONCE - 1))
            rows = [(row_id(session.id, e.seq), index_text(e.text)) for e in events if e.text and not e.detail.echo]
            await db.run_each("INSERT INTO words (rowid, text) VALUES (?, ?)", rows)

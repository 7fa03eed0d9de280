"""Files that hold forgotten text. Their bytes are not kept, so their other events move to a source of our own."""

from collections.abc import Container, Sequence
from itertools import accumulate

from msgspec.structs import replace

from unabridged.archive.read.replay import Replay
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import Draft, draft
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.sessions import select_sessions
from unabridged.archive.store.sources import Block, Source, latest_source, save_source
from unabridged.events import Detail, Event, Link, Session
from unabridged.logs.entries import Thread
from unabridged.logs.notes import encode_event

WITHHELD = "withheld"  # The format of such a source.
FORGOTTEN = "[forgotten]"
_EVENTS_AT_ONCE = 500


async def is_forgotten(db: Connection, thread: Thread) -> bool:
    """A forgotten conversation's later subagents are forgotten too."""
    return bool(
        await db.value(
            "SELECT 1 FROM sessions WHERE native_id = ? AND client = ? AND agent_id IN ('', ?) AND forgotten",
            *(thread.native_id, thread.client, thread.agent_id),
        )
    )


async def blank_copies(db: Connection, thread: Thread, drafts: list[Draft]) -> list[Draft]:
    """Blank what a fork copied from a forgotten session, and give the drafts that were replaced."""
    if thread.link is not Link.FORK:
        return []
    rows = await db.rows(
        """WITH RECURSIVE line (native_id) AS (
               SELECT ?1 UNION SELECT parent_native_id FROM sessions JOIN line USING (native_id) WHERE link = 'fork'
           )
           SELECT key FROM line JOIN sessions USING (native_id) JOIN forgotten ON session = id""",
        thread.parent_id,
    )
    keys, copies = {key for (key,) in rows}, []
    for at, each in enumerate(drafts):
        if each.key in keys:
            drafts[at] = replace(draft(replace(each.entry, event=_blank(each.entry.event))), key=each.key)
            thread.title = ""
            copies.append(each)
    return copies


def _blank(event: Event) -> Event:
    return Event(event.kind, FORGOTTEN, event.time, "", event.call_id, Detail(echo=True))


async def keep_apart(db: Connection, session_id: int, drafts: Sequence[Draft]) -> int:
    """Store new events apart from their file, and give the source that they now point into."""
    source_id, starts = await _store(db, session_id, [each.entry.event for each in drafts])
    for each, start in zip(drafts, starts, strict=False):
        each.entry.start, each.entry.part = start, 0
    return source_id


async def withhold(db: Connection, source_ids: Sequence[int], blanked: Container[int] = ()) -> None:
    """Drop the bytes of these sources. Events whose ids are in `blanked` lose their text too."""
    listed, replay = ",".join(map(str, source_ids)), Replay(db)
    for session in await select_sessions(db, f"s.id IN (SELECT id >> 32 FROM events WHERE source IN ({listed}))"):
        moving: dict[int, Event] = {}
        async for seq, source_id, entry, _ in replay.originals(session, 1, session.events):
            if source_id in source_ids:
                event_id, event = row_id(session.id, seq), entry.event
                moving[event_id] = _blank(event) if event_id in blanked else event
            if len(moving) >= _EVENTS_AT_ONCE or (moving and seq == session.events):
                await _move(db, session, moving, source_ids)
                moving = {}
    await db.rows(f"DELETE FROM blocks WHERE source IN ({listed})")
    await db.rows(
        f"UPDATE sources SET format = ?, size = 0, bookmark = x'80', unknown = '{{}}' WHERE id IN ({listed})", WITHHELD
    )


async def _move(db: Connection, session: Session, events: dict[int, Event], leaving: Container[int]) -> None:
    source_id, starts = await _store(db, session.id, list(events.values()), leaving)
    rows = [(source_id, start, event_id) for event_id, start in zip(events, starts, strict=False)]
    await db.run_each("UPDATE events SET source = ?, start = ?, part = 0 WHERE id = ?", rows)


async def _store(
    db: Connection, session_id: int, events: Sequence[Event], leaving: Container[int] = ()
) -> tuple[int, list[int]]:
    source = await latest_source(db, f"unabridged:kept-{session_id}") or Source(f"unabridged:kept-{session_id}")
    if source.format == WITHHELD or source.id in leaving:
        source = Source(source.path, source.version + 1)
    records = list(map(encode_event, events))
    starts = list(accumulate(map(len, records), initial=source.size))
    await save_source(db, source, Block.cut(b"".join(records)))
    return source.id, starts

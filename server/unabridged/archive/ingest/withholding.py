"""Files that hold forgotten text. Their bytes are not kept, so their other events move to a source of our own."""

import re
from collections.abc import Container, Iterable, Sequence, Set
from itertools import accumulate

from msgspec.structs import replace

from unabridged.archive.ingest.linking import opening_summary
from unabridged.archive.read.replay import Replay
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, draft
from unabridged.archive.store.pages import row_id, session_of
from unabridged.archive.store.sessions import WAS_FORGOTTEN, select_sessions
from unabridged.archive.store.sources import Block, Source, latest_source, save_source
from unabridged.events import Detail, Event, Kind, Link, Session
from unabridged.logs.entries import Thread
from unabridged.logs.notes import encode_event

WITHHELD = "withheld"  # The format of such a source.
FORGOTTEN = "[forgotten]"
_EVENTS_AT_ONCE = 500
_REFUSAL_CHARACTERS = 300  # With what a client wraps round it.
_WORD = re.compile(r"(?:\\n)?([a-z0-9]+)")  # A reply may be logged as JSON, with `\n` before a handle.


async def is_forgotten(db: Connection, thread: Thread) -> bool:
    """A forgotten conversation's later subagents are forgotten too."""
    return bool(
        await db.value(
            "SELECT 1 FROM sessions WHERE native_id = ? AND client = ? AND agent_id IN ('', ?) AND forgotten",
            *(thread.native_id, thread.client, thread.agent_id),
        )
    )


async def blank_copies(db: Connection, thread: Thread, drafts: list[EventDraft]) -> list[EventDraft]:
    """Blank what repeats a forgotten session, and give the drafts that were replaced."""
    copied, quotes = await _copied_by_fork(db, thread, drafts), await _quoting_forgotten(db, drafts)
    if copied:
        thread.title = ""
    copies = []
    for at in sorted({*copied, *quotes}):
        copies.append(each := drafts[at])
        drafts[at] = replace(draft(replace(each.entry, event=blank(each.entry.event))), key=each.key)
    return copies


def quoting(events: Iterable[tuple[int, Event]], handles: Set[str]) -> list[int]:
    """Of our own numbered calls, replies and cards, those that name these sessions or answer a call that does."""
    calls, found = set(), []
    for number, event in events:
        if not handles.isdisjoint(_WORD.findall(event.text)) or (event.kind is Kind.RESULT and event.call_id in calls):
            found.append(number)
            if event.kind is Kind.CALL and event.call_id:
                calls.add(event.call_id)
    return found


async def _copied_by_fork(db: Connection, thread: Thread, drafts: list[EventDraft]) -> list[int]:
    keys = await _forgotten_before(db, thread, drafts)
    found = [at for at, each in enumerate(drafts) if each.key in keys]
    # A copy comes first in its log. All of it goes, though an earlier release's reader gave some events other keys.
    last = max((at for at in found if drafts[at].entry.native_id), default=-1)
    return [*range(last + 1), *(at for at in found if at > last)]


async def _forgotten_before(db: Connection, thread: Thread, drafts: list[EventDraft]) -> set[int]:
    """The keys of the forgotten sessions that this thread was forked from."""
    keys = []
    if thread.link is Link.FORK:
        keys += await db.column(
            """WITH RECURSIVE line (native_id) AS (
                   SELECT ?1
                   UNION SELECT parent_native_id FROM sessions JOIN line USING (native_id) WHERE link = 'fork'
               )
               SELECT key FROM line JOIN sessions USING (native_id) JOIN forgotten ON session = id""",
            thread.parent_id,
        )
    # A fork made after a compaction names no parent, but opens with its summary.
    if summary := opening_summary(drafts):
        keys += await db.column(
            """SELECT key FROM forgotten WHERE session IN (
                   SELECT id FROM sessions AS s JOIN forgotten AS f ON f.session = id
                   WHERE f.key = ?1 AND s.opening_key IS NOT ?1)""",
            summary.key,
        )
    return set(keys)


async def _quoting_forgotten(db: Connection, drafts: list[EventDraft]) -> list[int]:
    ours = {at: each for at, each in enumerate(drafts) if each.entry.event.detail.echo}
    handles = set(await db.column("SELECT handle FROM sessions WHERE forgotten")) if ours else set()
    if not handles:
        return []
    events = {at: replace(each.entry.event, text=each.text.decode()) for at, each in ours.items()}
    # Asking for a session that is gone, and being refused, must not cost a log its bytes.
    return [
        at
        for at in quoting(events.items(), handles)
        if events[at].kind is not Kind.CALL and not _is_refusal(events[at])
    ]


def _is_refusal(event: Event) -> bool:
    return WAS_FORGOTTEN in event.text and len(event.text) < _REFUSAL_CHARACTERS


def blank(event: Event) -> Event:
    """It keeps its place among the conversation's branches."""
    detail = Detail(echo=True, node=event.detail.node, rewind=event.detail.rewind)
    return Event(event.kind, FORGOTTEN, event.time, "", event.call_id, detail)


async def keep_apart(db: Connection, session_id: int, drafts: Sequence[EventDraft]) -> int:
    """Store new events apart from their file, and give the source that they now point into."""
    source_id, starts = await _store(db, session_id, [each.entry.event for each in drafts])
    for each, start in zip(drafts, starts, strict=False):
        each.entry.start, each.entry.part = start, 0
    return source_id


async def withhold(db: Connection, source_ids: Sequence[int], blanked: Container[int] = ()) -> None:
    """Drop the bytes of these sources. Events whose ids are in `blanked` lose their text too."""
    listed, replay = ",".join(map(str, source_ids)), Replay(db)
    for session in await select_sessions(db, f"s.id IN (SELECT {session_of()} FROM events WHERE source IN ({listed}))"):
        moving: dict[int, Event] = {}
        async for seq, source_id, entry, _ in replay.originals(session, 1, session.events):
            if source_id in source_ids:
                event_id, event = row_id(session.id, seq), entry.event
                moving[event_id] = blank(event) if event_id in blanked else event
            if len(moving) >= _EVENTS_AT_ONCE or (moving and seq == session.events):
                await _move(db, session, moving, source_ids)
                moving = {}
    await db.rows(f"DELETE FROM blocks WHERE source IN ({listed})")
    await db.rows(
        f"""UPDATE sources SET format = ?, size = 0, bookmark = x'80', unknown = '{{}}', problems = '[]'
            WHERE id IN ({listed})""",
        WITHHELD,
    )


async def _move(db: Connection, session: Session, events: dict[int, Event], leaving: Container[int]) -> None:
    source_id, starts = await _store(db, session.id, list(events.values()), leaving)
    rows = [(source_id, start, event_id) for event_id, start in zip(events, starts, strict=False)]
    await db.run_each("UPDATE events SET source = ?, start = ?, part = 0 WHERE id = ?", rows)


async def _store(
    db: Connection, session_id: int, events: Sequence[Event], leaving: Container[int] = ()
) -> tuple[int, list[int]]:
    records = list(map(encode_event, events))
    source, starts = await place_records(db, f"unabridged:kept-{session_id}", records, leaving)
    await save_source(db, source, Block.cut(b"".join(records)))
    return source.id, starts


async def place_records(
    db: Connection, path: str, records: Sequence[bytes], leaving: Container[int] = ()
) -> tuple[Source, list[int]]:
    """The source of our own that these records are to be added to, and where each will start.

    It is a new version if the latest is withheld, or is among `leaving` and so about to be.
    """
    source = await latest_source(db, path) or Source(path)
    if source.format == WITHHELD or source.id in leaving:
        source = Source(path, source.version + 1)
    return source, list(accumulate(map(len, records), initial=source.size))

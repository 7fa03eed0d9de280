"""Which events make up a session's history, and which of those are hidden."""

from collections.abc import Awaitable, Callable
from itertools import zip_longest
from typing import NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import in_order, stored_events
from unabridged.archive.store.lineage import SessionUpTo, ancestors, lineage, past_parting, versions
from unabridged.archive.store.pages import LAST_SEQ, row_ids, session_of
from unabridged.events import Event, Kind, Link, Ref, Session
from unabridged.facts.branches import split_branches

EventLoader = Callable[[Session], Awaitable[list[Event]]]  # Gives a session's own events in order.


class HiddenEvents(NamedTuple):
    taken_back: frozenset[Ref] = frozenset()
    private: frozenset[Ref] = frozenset()


async def hidden_events(db: Connection, session: Session) -> HiddenEvents:
    """Those of the session and its ancestors that were taken back or are private. It reads no text."""
    if not any(each.hides for each in [session, *await ancestors(db, session)]):
        return HiddenEvents()

    async def load(each: Session) -> list[Event]:
        return in_order(await stored_events(db, each, 1, each.events))

    live, taken_back = await branches_of(db, session, load)
    private = (event.ref for event in live + taken_back if event.detail.private)
    return HiddenEvents(frozenset(event.ref for event in taken_back), frozenset(private))


async def branches_of(db: Connection, session: Session, load: EventLoader) -> tuple[list[Event], list[Event]]:
    """The live events of the session's history, and those taken back."""
    *replaced, current = await versions(db, session)
    events = await _inherited(db, current, load)
    live, taken_back = split_branches(events)
    if replaced:
        held = {event.ref for event in events}
        for each in reversed(replaced):
            again = await _saved_again(db, each, current)
            taken_back = [e for e in await load(each) if e.ref not in held and e.seq not in again] + taken_back
    return live, taken_back


async def _inherited(db: Connection, session: Session, load: EventLoader) -> list[Event]:
    stretches = await lineage(db, session)
    # A subagent never saw its parent's conversation, only its brief.
    start = max((at for at, each in enumerate(stretches) if each.session.link is Link.SUBAGENT), default=0)
    events: list[Event] = []
    previous = None
    for stretch, following in zip_longest(stretches[start:], stretches[start + 1 :]):
        found = await _found_before_copy(db, following.session, stretch) if following else set[int]()
        own = [event for event in await load(stretch.session) if event.place <= stretch.last or event.seq in found]
        if following and following.session.parent == stretch.session.handle and any(event.beside for event in own):
            later = await past_parting(db, following.session, stretch.session)
            own = [event for event in own if event.seq not in later]
        if stretch.session.link is Link.FORK:
            repeated = await _repeated(db, stretch.session, previous) if previous else set[int]()
            held = {event.ref for event in events}
            notes = [note for note in await _notes_before(db, stretch.session, load) if note.ref not in held]
            own = notes + [event for event in own if event.seq not in repeated]
        events += own
        previous = stretch
    return events


async def _found_before_copy(db: Connection, fork: Session, before: SessionUpTo) -> set[int]:
    """What an upgrade found just before the summary that a fork copied, such as a rewind. It shares that place."""
    if fork.link is not Link.FORK:
        return set()
    seqs = await db.column(
        f"""SELECT id & {LAST_SEQ} FROM events WHERE {session_of()} = ?1 AND round(position) > ?2
            AND position < (SELECT min(position) FROM events WHERE {session_of()} = ?1
                            AND key = (SELECT opening_key FROM sessions WHERE id = ?3))""",
        *(before.session.id, before.last, fork.id),
    )
    return set(seqs)


async def _saved_again(db: Connection, replaced: Session, current: Session) -> set[int]:
    """Events that stand in the live session too: the file was saved with a change to one before them."""
    seqs = await db.column(
        f"""SELECT o.id & {LAST_SEQ} FROM events AS e CROSS JOIN events AS o
            ON {session_of("o.id")} = ? AND o.key = e.key AND o.time = e.time WHERE e.id BETWEEN ? AND ?""",
        *(replaced.id, *row_ids(current.id)),
    )
    return set(seqs)


async def _repeated(db: Connection, fork: Session, before: SessionUpTo) -> set[int]:
    """The fork's copies of the turns that its parent's compaction kept."""
    if fork.parent != before.session.handle:
        return set()
    seqs = await db.column(
        f"""SELECT id & {LAST_SEQ} FROM events WHERE {session_of()} = ?
            AND key IN (SELECT key FROM events WHERE {session_of()} = ? AND round(position) <= ?)""",
        *(fork.id, before.session.id, before.last),
    )
    return set(seqs)


async def _notes_before(db: Connection, fork: Session, load: EventLoader) -> list[Event]:
    """The notes that stood when the fork was made. No log holds them, so its copy of the history lacks them."""
    parent = next(iter(await ancestors(db, fork)), None)
    if parent is None or parent.forgotten:
        return []
    events = await _inherited(db, parent, load)
    later = (
        at
        for at, event in enumerate(events)
        if event.session == parent.handle and event.place > fork.parent_seq and event.kind is not Kind.NOTE
    )
    live, _ = split_branches(events[: next(later, len(events))])
    return [event for event in live if event.kind is Kind.NOTE]

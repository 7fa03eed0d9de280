"""Decides which session a log's events belong to, and which of them it already has.

An id alone never merges two files. A thread follows a session with the same ids for as long as
their events agree, adds to it once it has reached the end, and branches where they part. So a
copied, shortened or rewritten log repeats nothing, mixes nothing and changes no ref.
"""

import json
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from unabridged.archive.ingest.linking import link_relatives, record_origin, revert_id
from unabridged.archive.ingest.withholding import WITHHELD, keep_apart
from unabridged.archive.store.appending import append_events
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft, draft
from unabridged.archive.store.lineage import SessionUpTo, link, part_at, replace_sessions
from unabridged.archive.store.pages import row_ids, session_of
from unabridged.archive.store.secrets import secrets_of
from unabridged.archive.store.sessions import RELATIVES, create_session, describe_session, session_by_id
from unabridged.archive.store.sources import Source
from unabridged.events import Event, Kind, Link
from unabridged.logs.entries import LogEntry, Thread
from unabridged.text.known_secrets import KnownSecrets

_WENT_BACK = "[the conversation goes back to an earlier point]"


class Cursor(Struct):
    """The last event of a session that a thread is known to hold."""

    session_id: int
    position: float = 0


class _Logged(NamedTuple):
    position: float
    key: int


async def file_thread(db: Connection, source: Source, name: str, thread: Thread, drafts: Sequence[EventDraft]) -> None:
    """Archive the next events of the thread called `name` in a source."""
    cursor = await cursor_of(db, source, name)
    if cursor is None and not drafts:
        return
    cursor, rest = cursor or await _branch(db, thread, None, drafts), drafts
    while rest:
        rest = await _skip_known(db, cursor, rest)
        if rest and await _logged_after(db, cursor, 1):
            cursor = await _branch(db, thread, cursor, rest)
        else:
            await _append(db, cursor, source, rest)
            break
    await settle_thread(db, source, name, thread, cursor)
    await link_relatives(db, cursor.session_id, thread, drafts)


async def cursor_of(db: Connection, source: Source, name: str) -> Cursor | None:
    row = await db.row("SELECT session, position FROM threads WHERE source = ? AND thread = ?", source.id, name)
    return Cursor(*row) if row else None


async def settle_thread(db: Connection, source: Source, name: str, thread: Thread, cursor: Cursor) -> None:
    """Record how far the thread has got, and what it says of its session."""
    secrets = await secrets_of(db, cursor.session_id) if thread.title else {}
    await describe_session(db, cursor.session_id, thread, KnownSecrets(secrets).mask)
    await db.rows(
        "INSERT OR REPLACE INTO threads (source, thread, session, position) VALUES (?, ?, ?, ?)",
        *(source.id, name, cursor.session_id, cursor.position),
    )


async def end_rewritten(db: Connection, source: Source, threads: Mapping[str, Thread]) -> None:
    """Where a client takes turns back by saving its file again, the conversation is what the file now holds."""
    for name, thread in threads.items() if source.version > 1 else ():
        cursor = await cursor_of(db, source, name) if thread.rewritten else None
        if cursor is None:
            continue
        if await _logged_after(db, cursor, 1):  # Nothing has been said since, so there is no event to branch with.
            marker = [draft(LogEntry(Event(Kind.INJECTED, _WENT_BACK)))]
            cursor = await _branch(db, thread, cursor, marker)
            if await _skip_known(db, cursor, marker):
                kept_id = await keep_apart(db, cursor.session_id, marker)
                cursor.position = (await append_events(db, cursor.session_id, kept_id, marker))[-1]
            await settle_thread(db, source, name, thread, cursor)
        earlier = await db.column(
            """SELECT s.id FROM sources JOIN threads ON source = sources.id JOIN sessions AS s ON s.id = session
               WHERE path = ? AND version < ? AND native_id = ? AND agent_id = ?""",
            *(source.path, source.version, thread.native_id, thread.agent_id),
        )
        # Files with no id of their own are known by their path, and may be unrelated.
        kin = await db.column(RELATIVES, cursor.session_id) if set(earlier) - {cursor.session_id} else []
        await replace_sessions(db, set(earlier) & set(kin), cursor.session_id)


async def restart_threads(db: Connection, source_id: int) -> None:
    """Match the source from its first event again."""
    await db.rows("DELETE FROM threads WHERE source = ?", source_id)


async def _skip_known(db: Connection, cursor: Cursor, drafts: Sequence[EventDraft]) -> Sequence[EventDraft]:
    """Move the cursor over the leading drafts that the session has, and give the rest."""
    ahead = deque(await _logged_after(db, cursor, len(drafts)))
    if not ahead:
        return drafts
    known = await _positions_by_key(db, cursor.session_id, drafts)
    for number, each in enumerate(drafts):
        if ahead and ahead[0].key == each.key:
            cursor.position = ahead.popleft().position
        elif each.key not in known:
            return drafts[number:]
        elif known[each.key] > cursor.position:  # Records were cut from this copy of the log.
            cursor.position = known[each.key]
            ahead = deque(await _logged_after(db, cursor, len(drafts) - number))
    return []


async def _append(db: Connection, cursor: Cursor, source: Source, drafts: Sequence[EventDraft]) -> None:
    seen = set(await _positions_by_key(db, cursor.session_id, drafts))
    new = []
    for each in drafts:
        if each.key not in seen:
            new.append(each)
        if each.entry.native_id:
            seen.add(each.key)
    if new:
        source_id = await keep_apart(db, cursor.session_id, new) if source.format == WITHHELD else source.id
        cursor.position = (await append_events(db, cursor.session_id, source_id, new))[-1]


async def _branch(db: Connection, thread: Thread, parent: Cursor | None, drafts: Sequence[EventDraft]) -> Cursor:
    """The session that goes on from `parent`, or from nothing, with these events. Made if there is none."""
    trunk_id, last = (parent.session_id, round(parent.position)) if parent else (None, None)
    siblings = await db.column(
        """SELECT id FROM sessions WHERE native_id = ?1 AND agent_id = ?2 AND client = ?3 AND iif(?4 IS NULL,
           revert_id = ?6 AND (link IS NOT 'branch' OR base_id != ''),
           link = 'branch' AND parent = ?4 AND parent_seq = ?5)""",
        *(thread.native_id, thread.agent_id, thread.client, trunk_id, last, revert_id(thread)),
    )
    for sibling in siblings:
        if not await _skip_known(db, Cursor(sibling), drafts[:1]):
            return Cursor(sibling)
    session = await create_session(db, thread, salt=f"{drafts[0].key}{last}")
    if parent:
        await link(db, session, SessionUpTo(await session_by_id(db, parent.session_id), 0), Link.BRANCH)
        await part_at(db, session.id, parent.position)
    else:
        await record_origin(db, session.id, thread, drafts)
    return Cursor(session.id)


async def _logged_after(db: Connection, cursor: Cursor, limit: int) -> list[_Logged]:
    """The next events that came from a log. Notes stand between them."""
    rearranged = await db.value("SELECT rearranged FROM sessions WHERE id = ?", cursor.session_id)
    is_in_order = not rearranged or cursor.position > rearranged + 0.5
    low, high = row_ids(cursor.session_id)
    rows = await db.rows(
        f"""SELECT position, key FROM events WHERE id BETWEEN ? AND ? AND position > ? AND key NOT NULL
            AND NOT superseded ORDER BY {"id" if is_in_order else "position"} LIMIT ?""",
        *(low + int(cursor.position) if is_in_order else low, high, cursor.position, limit),
    )
    return list(map(_Logged._make, rows))


async def _positions_by_key(db: Connection, session_id: int, drafts: Sequence[EventDraft]) -> dict[int | None, float]:
    """Where the session has these drafts. Only one with a true id is known out of order: words recur."""
    keys = [each.key for each in drafts if each.entry.native_id]
    rows = await db.rows(
        f"""SELECT key, position FROM events
            WHERE {session_of()} = ? AND key IN (SELECT value FROM json_each(?)) AND NOT superseded""",
        *(session_id, json.dumps(keys)),
    )
    return dict(rows)

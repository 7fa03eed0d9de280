"""Decides which session a log's events belong to, and which of them it already has.

An id alone never merges two files. A thread follows a session with the same ids for as long as
their events agree, adds to it once it has reached the end, and branches where they part. So a
copied, shortened or rewritten log repeats nothing, mixes nothing and changes no ref.
"""

import json
from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from unabridged.archive.ingest.withholding import WITHHELD, keep_apart
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import Draft
from unabridged.archive.store.event_rows import append_events
from unabridged.archive.store.lineage import Stretch, link, link_relatives
from unabridged.archive.store.pages import LAST_SEQ, row_id
from unabridged.archive.store.sessions import create_session, describe_session, select_sessions
from unabridged.archive.store.sources import Source
from unabridged.events import Link
from unabridged.logs.entries import Thread


class Cursor(Struct):
    """The last event of a session that a thread is known to hold."""

    session_id: int
    seq: int = 0


async def file_thread(db: Connection, source: Source, name: str, thread: Thread, drafts: Sequence[Draft]) -> None:
    """Archive the next events of the thread called `name` in a source."""
    row = await db.row("SELECT session, seq FROM threads WHERE source = ? AND thread = ?", source.id, name)
    if row is None and not drafts:
        return
    cursor = Cursor(*row) if row else await _branch(db, thread, None, drafts[0])
    while drafts:
        drafts = await _skip_known(db, cursor, drafts)
        if drafts and await _logged_after(db, cursor, 1):
            cursor = await _branch(db, thread, cursor, drafts[0])
        else:
            await _append(db, cursor, source, drafts)
            break
    await describe_session(db, cursor.session_id, thread)
    await db.rows("INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?)", source.id, name, cursor.session_id, cursor.seq)
    await link_relatives(db, thread.native_id, thread.parent_id)


async def restart_threads(db: Connection, source_id: int) -> None:
    """Match the source from its first event again."""
    await db.rows("DELETE FROM threads WHERE source = ?", source_id)


async def _skip_known(db: Connection, cursor: Cursor, drafts: Sequence[Draft]) -> Sequence[Draft]:
    """Move the cursor over the leading drafts that the session has, and give the rest."""
    ahead = deque(await _logged_after(db, cursor, len(drafts)))
    if not ahead:
        return drafts
    known = await _seqs_by_key(db, cursor.session_id, drafts)
    for number, draft in enumerate(drafts):
        if ahead and ahead[0][1] == draft.key:
            cursor.seq = ahead.popleft()[0]
        elif draft.key not in known:
            return drafts[number:]
        elif known[draft.key] > cursor.seq:  # Records were cut from this copy of the log.
            cursor.seq = known[draft.key]
            ahead = deque(await _logged_after(db, cursor, len(drafts) - number))
    return []


async def _append(db: Connection, cursor: Cursor, source: Source, drafts: Sequence[Draft]) -> None:
    seen = set(await _seqs_by_key(db, cursor.session_id, drafts))
    new = []
    for draft in drafts:
        if draft.key not in seen:
            new.append(draft)
        if draft.entry.native_id:
            seen.add(draft.key)
    if new:
        source_id = await keep_apart(db, cursor.session_id, new) if source.format == WITHHELD else source.id
        cursor.seq = (await append_events(db, cursor.session_id, source_id, new))[-1]


async def _branch(db: Connection, thread: Thread, parent: Cursor | None, first: Draft) -> Cursor:
    """The session that goes on from `parent`, or from nothing, with the event `first`. Made if there is none."""
    place = (parent.session_id, parent.seq) if parent else (None, None)
    siblings = await db.rows(
        """SELECT id FROM sessions WHERE native_id = ?1 AND agent_id = ?2 AND client = ?3
           AND iif(?4 IS NULL, link IS NOT 'branch', link = 'branch' AND parent = ?4 AND parent_seq = ?5)""",
        *(thread.native_id, thread.agent_id, thread.client, *place),
    )
    for (sibling,) in siblings:
        if not await _skip_known(db, Cursor(sibling), [first]):
            return Cursor(sibling)
    session = await create_session(db, thread, salt=f"{first.key}{parent and parent.seq}")
    if parent:
        (trunk,) = await select_sessions(db, "s.id = ?", parent.session_id)
        await link(db, session, Stretch(trunk, parent.seq), Link.BRANCH)
    return Cursor(session.id)


async def _logged_after(db: Connection, cursor: Cursor, limit: int) -> list[tuple[int, int]]:
    """The seq and key of the next events that came from a log. Notes stand between them."""
    return await db.rows(
        "SELECT id - ?1, key FROM events WHERE id > ?1 + ?2 AND id <= ?1 + ?3 AND key NOT NULL ORDER BY id LIMIT ?4",
        *(row_id(cursor.session_id, 0), cursor.seq, LAST_SEQ, limit),
    )


async def _seqs_by_key(db: Connection, session_id: int, drafts: Sequence[Draft]) -> dict[int | None, int]:
    """Where the session has these drafts. Only one with a true id is known out of order: words recur."""
    keys = [draft.key for draft in drafts if draft.entry.native_id]
    rows = await db.rows(
        "SELECT key, id & ? FROM events WHERE id >> 32 = ? AND key IN (SELECT value FROM json_each(?))",
        *(LAST_SEQ, session_id, json.dumps(keys)),
    )
    return dict(rows)

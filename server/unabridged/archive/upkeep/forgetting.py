"""Removes sessions from the archive, with every copy of their text. Their handles stay, marked as forgotten."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec import Struct

from unabridged.archive.ingest.supplied import supplied_path
from unabridged.archive.ingest.withholding import FORGOTTEN, quoting, withhold
from unabridged.archive.read.replay import Replay
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.database import Archive
from unabridged.archive.store.event_rows import clear_derived, load_events
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.pages import LAST_SEQ, SEQ_BITS, row_id, session_of
from unabridged.archive.store.sessions import select_sessions
from unabridged.archive.upkeep.choosing import with_relatives
from unabridged.archive.upkeep.rebuild import rebuild_text, rebuild_words
from unabridged.events import MARK, Session
from unabridged.text.screen import screen_text

_LISTED = "(SELECT value FROM json_each(?1))"
_DONE, _UNSWEPT = 1, 2  # Values of `sessions.forgotten`. Until the file is swept, its free pages may hold the text.


class ForgetPlan(Struct):
    """What forgetting some sessions takes."""

    sessions: list[Session]  # With their subagents, and the other versions of their logs or lists.
    copies: list[int]  # The ids of other sessions' events that repeat them: in forks, and in our own replies.
    holders: list[Session]  # The sessions of those events.
    cards: list[tuple[str, int]]  # Other sessions' compactions that may quote them, by handle and number.
    sources: list[int]
    shared_files: list[str]  # Those of the sources that other sessions came from too.


async def plan_forgetting(db: Connection, chosen: Sequence[Session]) -> ForgetPlan:
    sessions = await with_relatives(db, chosen)
    ids = _ids(sessions)
    copies = sorted({*await _in_forks(db, ids), *await _in_echoes(db, sessions)})
    holders = await select_sessions(db, f"s.id IN {_LISTED}", json.dumps([each >> SEQ_BITS for each in copies]))
    cards = await db.rows(
        f"""SELECT handle, number FROM compactions JOIN sessions ON id = session WHERE id NOT IN {_LISTED}
            AND (id IN (SELECT value FROM json_each(?2))
                 OR EXISTS (SELECT 1 FROM json_each(?3) WHERE instr(text, value)))""",
        *(ids, _ids(holders), json.dumps([f"{session.handle}#" for session in sessions])),
    )
    sources = await _sources(db, sessions, copies)
    shared = await db.rows(
        f"""SELECT DISTINCT path FROM threads JOIN sources ON id = source
            WHERE session NOT IN {_LISTED} AND source IN (SELECT value FROM json_each(?2))""",
        *(ids, json.dumps(sources)),
    )
    return ForgetPlan(sessions, copies, holders, cards, sources, [path for (path,) in shared])


async def forget(archive: Archive, chosen: Sequence[Session]) -> ForgetPlan:
    """All or nothing. Follow it with `sweep`."""
    # Selecting a session of an earlier release derives it again, which cannot be done inside the transaction.
    await select_sessions(await archive.reading(), "s.derivation < ?", DERIVATION)
    async with archive.writing() as db:
        plan = await plan_forgetting(db, chosen)
        await db.rows("PRAGMA secure_delete = ON")
        for session in plan.sessions:
            await _erase(db, session)
        await db.rows(f"UPDATE events SET spill = NULL WHERE id IN {_LISTED}", json.dumps(plan.copies))
        await withhold(db, plan.sources, set(plan.copies))
        await _blank_cards(db, plan.cards)
        replay = Replay(db)
        for holder in plan.holders:
            await db.rows("UPDATE sessions SET title = '' WHERE id = ? AND link = 'fork'", holder.id)
            await _drop_copied_secrets(db, holder, replay)
            await rebuild_text(db, holder, replay)
        await rebuild_words(db)
    return plan


async def unswept_sessions(db: Connection) -> list[Session]:
    return await select_sessions(db, "s.forgotten = ? ORDER BY s.id", _UNSWEPT)


async def sweep(archive: Archive) -> None:
    """Write the file anew if a `forget`, this one or one that was stopped, has left text in its free pages."""
    if sessions := await unswept_sessions(await archive.reading()):
        await archive.vacuum()
        async with archive.writing() as db:
            await db.rows(f"UPDATE sessions SET forgotten = ?2 WHERE id IN {_LISTED}", _ids(sessions), _DONE)


def _ids(sessions: Iterable[Session]) -> str:
    return json.dumps([session.id for session in sessions])


async def _in_forks(db: Connection, ids: str) -> list[int]:
    rows = await db.rows(
        f"""WITH RECURSIVE forks (id, origin) AS (
                SELECT value, value FROM json_each(?1)
                UNION SELECT s.id, origin FROM forks JOIN sessions AS s ON s.parent = forks.id AND s.link != 'resume'
            )
            SELECT e.id FROM forks JOIN events AS e ON {session_of("e.id")} = forks.id WHERE forks.id NOT IN {_LISTED}
            AND EXISTS (SELECT 1 FROM events AS o WHERE {session_of("o.id")} = origin AND o.key = e.key)""",
        ids,
    )
    return [event_id for (event_id,) in rows]


async def _in_echoes(db: Connection, sessions: Sequence[Session]) -> list[int]:
    rows = await db.rows(
        f"""SELECT id FROM events WHERE instr(detail, CAST('echo' AS BLOB)) AND {session_of()} NOT IN {_LISTED}
            ORDER BY id""",
        _ids(sessions),
    )
    handles, found = {session.handle for session in sessions}, []
    for holder_id, event_ids in groupby((event_id for (event_id,) in rows), lambda event_id: event_id >> SEQ_BITS):
        (holder,) = await select_sessions(db, "s.id = ?", holder_id)
        events = {
            each: (await load_events(db, holder, each & LAST_SEQ, each & LAST_SEQ))[0].event for each in event_ids
        }
        found += quoting((pair for pair in events.items() if pair[1].detail.echo), handles)
    return found


async def _sources(db: Connection, sessions: Sequence[Session], copies: list[int]) -> list[int]:
    """Every version of every file in which their text stands."""
    rows = await db.rows(
        f"""WITH going AS (
                SELECT source, spill FROM events WHERE {session_of()} IN {_LISTED}
                UNION SELECT source, spill FROM events WHERE id IN (SELECT value FROM json_each(?2))
                UNION SELECT source, NULL FROM threads
                WHERE session IN {_LISTED} OR session IN (SELECT {session_of("value")} FROM json_each(?2))
            ), spilled AS (
                SELECT spill FROM events
                WHERE spill NOT NULL AND {session_of()} NOT IN {_LISTED} AND id NOT IN (SELECT value FROM json_each(?2))
            )
            SELECT id FROM sources WHERE id NOT IN spilled AND (path IN (SELECT value FROM json_each(?3)) OR path IN (
                SELECT path FROM sources WHERE id IN (SELECT source FROM going UNION SELECT spill FROM going)))""",
        *(_ids(sessions), json.dumps(copies), json.dumps([supplied_path(session) for session in sessions])),
    )
    return [source_id for (source_id,) in rows]


async def _erase(db: Connection, session: Session) -> None:
    await clear_derived(db, session.id)
    await db.rows(f"INSERT OR IGNORE INTO forgotten SELECT ?1, key FROM events WHERE {session_of()} = ?1", session.id)
    await db.rows("DELETE FROM events WHERE id BETWEEN ? AND ?", row_id(session.id, 0), row_id(session.id, LAST_SEQ))
    for table in ("compactions", "lists", "threads", "secrets"):
        await db.rows(f"DELETE FROM {table} WHERE session = ?", session.id)
    await db.rows(
        "UPDATE sessions SET forgotten = ?, title = '', project = '', root = '', fingerprint = '' WHERE id = ?",
        *(_UNSWEPT, session.id),
    )


async def _drop_copied_secrets(db: Connection, holder: Session, replay: Replay) -> None:
    """A session keeps the secrets found in it, to mask them. Those that stood only in its blanked events go."""
    if values := await db.column("SELECT value FROM secrets WHERE session = ?", holder.id):
        async for original in replay.originals(holder, 1, holder.events):
            text = screen_text(original.text).encode()
            values = [value for value in values if value not in text]
        await db.run_each("DELETE FROM secrets WHERE session = ? AND value = ?", [(holder.id, each) for each in values])


async def _blank_cards(db: Connection, cards: list[tuple[str, int]]) -> None:
    await db.run_each(
        f"""UPDATE compactions SET text = '{MARK}' || ?1 || '#' || first || '-' || last || ' {FORGOTTEN}',
            mode = 'forgotten', verdict = NULL, detail = NULL
            WHERE session = (SELECT id FROM sessions WHERE handle = ?1) AND number = ?2""",
        cards,
    )

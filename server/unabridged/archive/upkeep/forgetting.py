"""Removes sessions from the archive, with every copy of their text. Their handles stay, marked as forgotten."""

import json
from collections.abc import Iterable, Sequence

from msgspec import Struct

from unabridged.archive.ingest.supplied import supplied_path
from unabridged.archive.ingest.withholding import FORGOTTEN, withhold
from unabridged.archive.read.replay import Replay
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.database import Archive
from unabridged.archive.store.event_rows import clear_derived, load_events
from unabridged.archive.store.pages import LAST_SEQ, SEQ_BITS, row_id
from unabridged.archive.store.sessions import select_sessions
from unabridged.archive.upkeep.rebuild import rebuild_text, rebuild_words
from unabridged.events import MARK, Session

_LISTED = "(SELECT value FROM json_each(?1))"


class Plan(Struct):
    """What forgetting some sessions takes."""

    sessions: list[Session]  # With their subagents, and the other versions of their logs.
    copies: list[int]  # The ids of other sessions' events that repeat them: in forks, and in our own replies.
    holders: list[Session]  # The sessions of those events.
    cards: list[tuple[str, int]]  # Other sessions' compactions that may quote them, by handle and number.
    sources: list[int]
    shared_files: list[str]  # Those of the sources that other sessions came from too.


async def chosen_sessions(db: Connection, project: str | None, before: float | None) -> list[Session]:
    return await select_sessions(
        db,
        """NOT s.forgotten AND (?1 IS NULL OR s.project = ?1)
           AND (?2 IS NULL OR s.updated < ?2 AND (s.link IS NOT 'subagent' OR s.parent IS NULL))""",
        *(project, before),
    )


async def plan_forgetting(db: Connection, chosen: Sequence[Session]) -> Plan:
    sessions = await select_sessions(
        db,
        """s.id IN (
                WITH RECURSIVE family (id) AS (
                    SELECT value FROM json_each(?1)
                    UNION SELECT o.id FROM family JOIN sessions AS f USING (id) JOIN sessions AS o
                    ON o.native_id = f.native_id AND o.client = f.client AND f.agent_id IN ('', o.agent_id)
                    UNION SELECT o.id FROM family JOIN sessions AS o ON o.parent = family.id AND o.link = 'subagent'
                ) SELECT id FROM family) ORDER BY s.id""",
        _ids(chosen),
    )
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
    return Plan(sessions, copies, holders, cards, sources, [path for (path,) in shared])


async def forget(archive: Archive, chosen: Sequence[Session]) -> Plan:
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
            await rebuild_text(db, holder, replay)
        await rebuild_words(db)
    await archive.vacuum()  # Pages that were freed long ago hold text too.
    return plan


def _ids(sessions: Iterable[Session]) -> str:
    return json.dumps([session.id for session in sessions])


async def _in_forks(db: Connection, ids: str) -> list[int]:
    rows = await db.rows(
        f"""WITH RECURSIVE forks (id, origin) AS (
                SELECT value, value FROM json_each(?1)
                UNION SELECT s.id, origin FROM forks JOIN sessions AS s ON s.parent = forks.id AND s.link != 'resume'
            )
            SELECT e.id FROM forks JOIN events AS e ON e.id >> 32 = forks.id WHERE forks.id NOT IN {_LISTED}
            AND EXISTS (SELECT 1 FROM events AS o WHERE o.id >> 32 = origin AND o.key = e.key)""",
        ids,
    )
    return [event_id for (event_id,) in rows]


async def _in_echoes(db: Connection, sessions: Sequence[Session]) -> list[int]:
    rows = await db.rows(
        f"SELECT id FROM events WHERE instr(detail, CAST('echo' AS BLOB)) AND id >> 32 NOT IN {_LISTED}", _ids(sessions)
    )
    found = []
    for (event_id,) in rows:
        (holder,), seq = await select_sessions(db, "s.id = ?", event_id >> SEQ_BITS), event_id & LAST_SEQ
        event = (await load_events(db, holder, seq, seq))[0].event
        if event.detail.echo and any(session.handle in event.text for session in sessions):
            found.append(event_id)
    return found


async def _sources(db: Connection, sessions: Sequence[Session], copies: list[int]) -> list[int]:
    """Every version of every file in which their text stands."""
    rows = await db.rows(
        f"""WITH going AS (
                SELECT source, spill FROM events WHERE id >> 32 IN {_LISTED}
                UNION SELECT source, spill FROM events WHERE id IN (SELECT value FROM json_each(?2))
                UNION SELECT source, NULL FROM threads
                WHERE session IN {_LISTED} OR session IN (SELECT value >> 32 FROM json_each(?2))
            ), spilled AS (
                SELECT spill FROM events
                WHERE spill NOT NULL AND id >> 32 NOT IN {_LISTED} AND id NOT IN (SELECT value FROM json_each(?2))
            )
            SELECT id FROM sources WHERE id NOT IN spilled AND (path IN (SELECT value FROM json_each(?3)) OR path IN (
                SELECT path FROM sources WHERE id IN (SELECT source FROM going UNION SELECT spill FROM going)))""",
        *(_ids(sessions), json.dumps(copies), json.dumps([supplied_path(session) for session in sessions])),
    )
    return [source_id for (source_id,) in rows]


async def _erase(db: Connection, session: Session) -> None:
    await clear_derived(db, session.id)
    await db.rows("INSERT OR IGNORE INTO forgotten SELECT ?1, key FROM events WHERE id >> 32 = ?1", session.id)
    await db.rows("DELETE FROM events WHERE id BETWEEN ? AND ?", row_id(session.id, 0), row_id(session.id, LAST_SEQ))
    for table in ("compactions", "lists", "threads", "secrets"):
        await db.rows(f"DELETE FROM {table} WHERE session = ?", session.id)
    await db.rows("UPDATE sessions SET forgotten = 1, title = '', project = '' WHERE id = ?", session.id)


async def _blank_cards(db: Connection, cards: list[tuple[str, int]]) -> None:
    await db.run_each(
        f"""UPDATE compactions SET text = '{MARK}' || ?1 || '#' || first || '-' || last || ' {FORGOTTEN}',
            mode = 'forgotten', verdict = NULL, detail = NULL
            WHERE session = (SELECT id FROM sessions WHERE handle = ?1) AND number = ?2""",
        cards,
    )

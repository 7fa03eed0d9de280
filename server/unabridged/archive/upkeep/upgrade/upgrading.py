"""Upgrades a group of related sessions: reads without the lock, then stores all of it in one transaction.

A kill therefore leaves the group as it was, and of two processes that race, one finds the work done.
"""

import json
import logging
from typing import NamedTuple

import anyio.to_thread

from unabridged.archive.ingest.linking import opening_summary, outdated_holders
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.database import Archive
from unabridged.archive.store.event_rows import event_rows
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.pages import LAST_SEQ, SEQ_BITS, read_text
from unabridged.archive.store.sources import get_source
from unabridged.archive.upkeep.upgrade.pairing import UpgradedEvent
from unabridged.archive.upkeep.upgrade.planning import ThreadUpgrade, plan
from unabridged.archive.upkeep.upgrade.rereading import DraftVariants, RereadSource, read_again
from unabridged.archive.upkeep.upgrade.storing import store_upgrade, with_side_files
from unabridged.errors import ArchiveError, BusyError

_OURS = "unabridged:"  # How the paths of our own sources begin.
_KEPT = f"{_OURS}kept-"
_LISTED = "(SELECT value FROM json_each(?1))"

Seed = tuple[list[int], list[int]]  # The ids of the sessions, and of the sources, that are asked for.


class _Member(NamedTuple):
    id: int
    trunk: int | None  # The session from which a rewritten log branched into this one.
    events: int
    text_size: int
    revision: int


class _Group(NamedTuple):
    sessions: dict[int, _Member]
    sources: list[int]


async def upgrade(archive: Archive, db: Connection, seed: Seed) -> None:
    """`db` must not itself upgrade what it selects."""
    while group := await _group_of(db, *seed):
        await _upgrade_group(archive, db, group, seed)


async def _upgrade_group(archive: Archive, db: Connection, group: _Group, seed: Seed) -> None:
    items = {member.id: await _items(db, member) for member in group.sessions.values()}
    texts: DraftVariants = {}
    readings = [await read_again(db, await get_source(db, each), texts) for each in group.sources]
    kept = [each for each in readings if each.source.path.startswith(_KEPT)]
    courses = [course for each in readings for course in await _courses(db, group, items, each)]
    if parents := await _unnamed_parents(db, courses, items) - items.keys():
        seed[0].extend(parents)  # The next round takes them in.
        return
    await anyio.to_thread.run_sync(plan, items, courses, kept)
    await with_side_files(db, items)
    async with archive.writing() as writer:
        if await _group_of(writer, *seed) == group:
            await store_upgrade(writer, items, readings, courses)


async def _unnamed_parents(
    db: Connection, courses: list[ThreadUpgrade], items: dict[int, list[UpgradedEvent]]
) -> set[int]:
    """The sessions from which these may have been forked after a compaction. The older release did not link them."""
    parents: set[int] = set()
    for course in (course for course in courses if opening_summary(course.drafts)):
        keys = [item.row.key for item in items[course.session_ids[0]] if item.row]
        parents.update(await outdated_holders(db, course.reading.threads[course.name].client, keys))
    return parents


async def _group_of(db: Connection, session_ids: list[int], source_ids: list[int]) -> _Group | None:
    """All that must be upgraded together with these, or None if they are up to date."""
    sessions, sources = [
        set(await db.column(f"SELECT id FROM {table} WHERE id IN {_LISTED} AND {only}", json.dumps(ids), DERIVATION))
        for table, ids, only in (
            ("sessions", session_ids, "derivation < ?2 AND NOT forgotten"),
            ("sources", source_ids, "derivation < ?2"),
        )
    ]
    new_sessions, new_sources = set(sessions), set(sources)
    while new_sessions or new_sources:
        found = await _sessions_joined(db, new_sessions, new_sources)
        new_sessions, new_sources = found - sessions, await _sources_of(db, new_sessions) - sources
        sessions |= new_sessions
        sources |= new_sources
    members = await db.named(
        _Member,
        f"""SELECT id, iif(link = 'branch' AND base_id = '', parent, NULL) AS trunk, events, text_size, revision
            FROM sessions WHERE id IN {_LISTED} ORDER BY id""",
        json.dumps(list(sessions)),
    )
    return _Group({each.id: each for each in members}, sorted(sources)) if sessions or sources else None


async def _sessions_joined(db: Connection, session_ids: set[int], source_ids: set[int]) -> set[int]:
    """Those that share a file or an id with these, and their outdated parents and children."""
    found = await db.column(
        f"""SELECT id FROM sessions WHERE NOT forgotten AND id IN (
                SELECT session FROM threads WHERE source IN (SELECT value FROM json_each(?2))
                UNION SELECT o.id FROM sessions AS s JOIN sessions AS o USING (native_id, agent_id, client)
                WHERE s.id IN {_LISTED}
                UNION SELECT id FROM sessions WHERE parent IN {_LISTED} AND derivation < ?3
                UNION SELECT p.id FROM sessions AS s JOIN sessions AS p ON p.id = s.parent
                WHERE s.id IN {_LISTED} AND p.derivation < ?3)""",
        *(json.dumps(list(session_ids)), json.dumps(list(source_ids)), DERIVATION),
    )
    return set(found)


async def _sources_of(db: Connection, session_ids: set[int]) -> set[int]:
    found = await db.column(
        f"""SELECT source FROM threads WHERE session IN {_LISTED}
            UNION SELECT source FROM json_each(?1) CROSS JOIN events AS e
            ON e.id BETWEEN value << {SEQ_BITS} AND (value << {SEQ_BITS}) + {LAST_SEQ}""",
        json.dumps(list(session_ids)),
    )
    return set(found)


async def _items(db: Connection, session: _Member) -> list[UpgradedEvent]:
    rows = await event_rows(db, session.id)
    try:
        text = await read_text(db, session.id, 0, session.text_size)
    except BusyError:
        raise
    except ArchiveError as error:
        logging.getLogger(__name__).warning("A session's text is made anew from its sources: %s", error)
        text = None
    return [
        UpgradedEvent(
            session.id,
            row,
            old_text=text and text[row.text_start : row.text_start + row.text_size],
            source_id=row.source,
            superseded=row.superseded,
            seq=row.id & LAST_SEQ,
            position=row.position,
        )
        for row in rows
    ]


async def _courses(
    db: Connection, group: _Group, items: dict[int, list[UpgradedEvent]], reading: RereadSource
) -> list[ThreadUpgrade]:
    source = reading.source
    if source.path.startswith(_KEPT):
        return []
    if source.path.startswith(_OURS):
        owner = await db.value("SELECT id FROM sessions WHERE handle = ?", source.path.removeprefix(_OURS))
        return [ThreadUpgrade(reading, "", [owner], is_supplied=True)] if owner in items else []
    courses = []
    for name, session_id, position, *ids in await db.rows(
        """SELECT thread, session, position, native_id, agent_id FROM threads JOIN sessions ON id = session
           WHERE source = ? AND NOT forgotten ORDER BY session""",
        source.id,
    ):
        if name not in reading.threads:  # The reader may have another name for it.
            same = (new for new, each in reading.threads.items() if [each.native_id, each.agent_id] == ids)
            name = next(same, name)
        session_ids = [session_id]
        while (trunk := group.sessions[session_ids[0]].trunk) in group.sessions and trunk:
            session_ids.insert(0, trunk)
        courses.append(ThreadUpgrade(reading, name, session_ids, position))
    return courses

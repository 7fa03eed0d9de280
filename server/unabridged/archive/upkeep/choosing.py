"""Which sessions a `forget` means."""

import json
from collections.abc import Sequence

from unabridged.archive.ingest.supplied import load_lists
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.pages import session_of
from unabridged.archive.store.sessions import select_sessions
from unabridged.events import Link, Session
from unabridged.logs.projects import can_hold_project, comparable, is_under

_LISTED = "(SELECT value FROM json_each(?1))"


async def every_session(db: Connection) -> list[Session]:
    return await select_sessions(db, "NOT s.forgotten")


async def under_folder(db: Connection, folder: str) -> list[Session]:
    """Those that worked in or under the folder, or whose project is there, as a worktree's is.

    A home folder or the top of a disk is no project, so it means only the sessions that worked in that very place.
    """
    top = comparable(folder)
    rows = await db.rows("SELECT id, project, root FROM sessions WHERE NOT forgotten")
    places = {place for _, *pair in rows for place in pair if place}
    is_project = can_hold_project(folder)
    meant = {each for each in places if (is_under(comparable(each), top) if is_project else comparable(each) == top)}
    ids = [session_id for session_id, *pair in rows if not meant.isdisjoint(pair)]
    return await select_sessions(db, f"s.id IN {_LISTED}", json.dumps(ids))


async def last_active_before(db: Connection, sessions: Sequence[Session], time: float) -> list[Session]:
    """A conversation is as recent as its newest version, and a subagent goes only with its parent."""
    recent = await select_sessions(db, "NOT s.forgotten AND s.updated >= ? AND s.link IS NOT 'subagent'", time)
    active = {session.id for session in await _family(db, [session.id for session in recent])}
    old = (each for each in sessions if each.id not in active and (each.updated or 0) < time)
    return [each for each in old if each.link is not Link.SUBAGENT or not each.parent]


async def with_relatives(db: Connection, chosen: Sequence[Session]) -> list[Session]:
    """With their subagents, and every other version of their logs or message lists."""
    family = await _family(db, [session.id for session in chosen])
    earlier = await _earlier_lists(db, family)
    return await select_sessions(
        db, f"s.id IN {_LISTED} ORDER BY s.id", json.dumps([session.id for session in family + earlier])
    )


async def _family(db: Connection, ids: list[int]) -> list[Session]:
    # Two programs may give their threads the same id.
    return await select_sessions(
        db,
        """s.id IN (
                WITH RECURSIVE family (id) AS (
                    SELECT value FROM json_each(?1)
                    UNION SELECT o.id FROM family JOIN sessions AS f USING (id) JOIN sessions AS o
                    ON o.native_id = f.native_id AND o.client = f.client AND f.agent_id IN ('', o.agent_id)
                    AND (f.client != 'messages' OR NOT f.forgotten AND o.token = f.token AND o.root IS f.root)
                    UNION SELECT o.id FROM family JOIN sessions AS o
                    ON o.parent = family.id AND o.link = 'subagent'
                    UNION SELECT o.id FROM family JOIN sessions AS f USING (id) JOIN sessions AS o
                    ON f.client = 'messages' AND o.client = 'messages'
                    AND (o.id = f.parent AND f.link = 'branch' OR o.parent = f.id AND o.link = 'branch')
                ) SELECT id FROM family)""",
        json.dumps(ids),
    )


async def _earlier_lists(db: Connection, sessions: Sequence[Session]) -> list[Session]:
    """A list sent without its `session` makes one anew each time. These hold nothing but the start of such a list."""
    going = [hashes for session in sessions if (hashes := await _sent(db, session))]
    if not going:
        return []
    others = await select_sessions(
        db,
        f"""s.id NOT IN {_LISTED} AND s.id IN (SELECT session FROM lists) AND s.client = 'messages'
            AND s.native_id NOT LIKE 'thread:%' AND NOT EXISTS (SELECT 1 FROM sessions WHERE parent = s.id)
            AND (s.token, s.root) IN (SELECT token, root FROM sessions WHERE id IN {_LISTED})
            AND NOT EXISTS (SELECT 1 FROM events WHERE {session_of()} = s.id AND kind = 'note')""",
        json.dumps([session.id for session in sessions]),
    )
    sent = [(other, await _sent(db, other)) for other in others]
    return [other for other, start in sent if start and any(each[: len(start)] == start for each in going)]


async def _sent(db: Connection, session: Session) -> list[bytes]:
    """The hashes of the messages last sent, without the system's, which change from call to call."""
    return [slot.hash for slot in (await load_lists(db, session)).sent if not slot.system]

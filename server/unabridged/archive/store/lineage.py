"""Parent links, and the history that a session inherits through them."""

from typing import NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.pages import LAST_SEQ, row_id
from unabridged.archive.store.sessions import select_sessions
from unabridged.errors import BadInputError
from unabridged.events import Link, Session


class Stretch(NamedTuple):
    """A session's events up to `last`."""

    session: Session
    last: int


async def lineage(db: Connection, session: Session) -> list[Stretch]:
    """What came before the session, oldest first, and then the session itself."""
    stretches = [Stretch(session, session.events)]
    for child, parent in await _ancestry(db, session):
        # A fork holds its own copy of its parent's history.
        if child.link is not Link.FORK and not parent.forgotten:
            stretches.append(Stretch(parent, child.parent_seq))
    return stretches[::-1]


async def _ancestry(db: Connection, session: Session) -> list[tuple[Session, Session]]:
    pairs = []
    while session.parent:
        (parent,) = await select_sessions(db, "s.handle = ?", session.parent)
        pairs.append((session, parent))
        session = parent
    return pairs


async def subagents(db: Connection, session: Session) -> list[Session]:
    return await select_sessions(
        db, "s.parent = ? AND s.link = 'subagent' AND NOT s.forgotten ORDER BY s.id", session.id
    )


async def link(db: Connection, child: Session, parent: Stretch, how: Link) -> None:
    if await _descends(db, parent.session, child):
        raise BadInputError(f"{child.handle} cannot continue {parent.session.handle}, which already continues it.")
    await db.rows(
        "UPDATE sessions SET parent = ?, parent_seq = ?, link = ? WHERE id = ?",
        *(parent.session.id, parent.last, how, child.id),
    )
    if how is Link.BRANCH:  # It is the same conversation, so it has the same project and token.
        await db.rows(
            """UPDATE sessions SET (root, fingerprint, token) =
               (SELECT root, fingerprint, token FROM sessions WHERE id = ?) WHERE id = ?""",
            *(parent.session.id, child.id),
        )


async def _descends(db: Connection, session: Session, ancestor: Session) -> bool:
    return ancestor.id in {session.id, *(parent.id for _, parent in await _ancestry(db, session))}


async def link_relatives(db: Connection, native_id: str, parent_id: str) -> None:
    """Make the links that logs state, from or to one conversation. Either end may have been imported first."""
    orphans = await db.rows(
        """SELECT id, parent_native_id FROM sessions
           WHERE parent IS NULL AND parent_native_id IN (?, ?) AND parent_native_id != ''""",
        *(native_id, parent_id),
    )
    for orphan_id, wanted in orphans:
        (child,) = await select_sessions(db, "s.id = ?", orphan_id)
        # Unrelated logs share ids, so prefer the one in the same project that was running at the time.
        parents = await select_sessions(
            db,
            """s.native_id = ? AND s.agent_id = '' AND s.client = ?
               ORDER BY s.project = ? DESC, s.started <= ? DESC, s.started DESC LIMIT 1""",
            *(wanted, child.client, child.project, child.started),
        )
        if parents and child.link and not await _descends(db, parents[0], child):
            await link(db, child, Stretch(parents[0], await _parting_seq(db, child, parents[0])), child.link)


async def _parting_seq(db: Connection, child: Session, parent: Session) -> int:
    value: float
    if child.link is Link.FORK:
        condition, value = "key IN (SELECT key FROM events WHERE id >> 32 = ?)", child.id
    else:
        condition, value = "time <= ?", child.started or 0
    base = row_id(parent.id, 0)
    last = await db.value(
        f"SELECT max(id) FROM events WHERE id BETWEEN ? AND ? AND {condition}", base, base + LAST_SEQ, value
    )
    return int(last - base) if last else 0

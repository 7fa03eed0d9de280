"""Parent links, and the history that a session inherits through them."""

from collections.abc import Collection
from typing import NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.pages import LAST_SEQ, row_ids, session_of
from unabridged.archive.store.secrets import mask_relatives, secrets_of
from unabridged.archive.store.sessions import LINE, select_sessions
from unabridged.errors import BadInputError
from unabridged.events import Link, Session


class SessionUpTo(NamedTuple):
    """A session's events whose `place` is at most `last`."""

    session: Session
    last: int


async def ancestors(db: Connection, session: Session) -> list[Session]:
    """Its parent first."""
    if not session.parent:
        return []
    found = {
        each.handle: each for each in await select_sessions(db, f"s.id IN ({LINE} SELECT id FROM line)", session.id)
    }
    line = [found[session.parent]]
    while parent := line[-1].parent:
        line.append(found[parent])
    return line


async def lineage(db: Connection, session: Session) -> list[SessionUpTo]:
    """What came before the session, oldest first, and then the session itself."""
    stretches, child = [SessionUpTo(session, session.events)], session
    for parent in await ancestors(db, session):
        last = await _before_copy(db, child, parent) if child.link is Link.FORK else child.parent_seq
        if not parent.forgotten and (last or child.link is not Link.FORK):
            stretches.append(SessionUpTo(parent, last))
        child = parent
    return stretches[::-1]


async def _before_copy(db: Connection, fork: Session, parent: Session) -> int:
    """A fork holds its own copy of its parent's history, but after a compaction only from the summary on."""
    place = await db.value(
        f"""SELECT min(round(position)) FROM events
            WHERE {session_of()} = ? AND key = (SELECT opening_key FROM sessions WHERE id = ?)""",
        *(parent.id, fork.id),
    )
    return int(place) - 1 if place else 0


async def versions(db: Connection, session: Session) -> list[Session]:
    """The sessions of a conversation that was taken back by opening or saving a file anew, with the live one last."""
    if not session.hides:
        return [session]
    live = await db.value("SELECT coalesce(replaced_by, id) FROM sessions WHERE id = ?", session.id)
    found = await select_sessions(
        db,
        "(s.id = ?1 OR s.replaced_by = ?1) AND NOT s.forgotten ORDER BY s.id = ?1, s.revert_id != '', s.started, s.id",
        live,
    )
    return found or [session]


async def replace_sessions(db: Connection, session_ids: Collection[int], live_id: int) -> None:
    """Record that of these versions of a conversation, only what leads up to one still stands."""
    if set(session_ids) - {live_id}:
        await db.run_each(
            "UPDATE sessions SET replaced_by = nullif(?1, id), hides = 1 WHERE id = ?2",
            [(live_id, each) for each in {live_id, *session_ids}],
        )


async def subagents(db: Connection, session: Session) -> list[Session]:
    return await select_sessions(
        db, "s.parent = ? AND s.link = 'subagent' AND NOT s.forgotten ORDER BY s.id", session.id
    )


async def native_name(db: Connection, session: Session) -> str:
    """The id by which its client knows it."""
    return str(await db.value("SELECT iif(agent_id = '', native_id, agent_id) FROM sessions WHERE id = ?", session.id))


async def link(db: Connection, child: Session, parent: SessionUpTo, how: Link) -> None:
    if await descends(db, parent.session, child):
        raise BadInputError(f"{child.handle} cannot continue {parent.session.handle}, which already continues it.")
    own, inherited = await secrets_of(db, child.id), await secrets_of(db, parent.session.id)
    await mask_relatives(db, child.id, {value: label for value, label in inherited.items() if value not in own})
    await mask_relatives(
        db, parent.session.id, {value: label for value, label in own.items() if value not in inherited}
    )
    await db.rows(
        "UPDATE sessions SET parent = ?, parent_seq = ?, link = ? WHERE id = ?",
        *(parent.session.id, parent.last, how, child.id),
    )
    if (
        how is Link.BRANCH and child.link is not how
    ):  # It is the same conversation, so it has the same project and token.
        await db.rows(
            """UPDATE sessions SET (root, fingerprint, token) =
               (SELECT root, fingerprint, token FROM sessions WHERE id = ?) WHERE id = ?""",
            *(parent.session.id, child.id),
        )


async def part_at(db: Connection, child_id: int, position: float) -> None:
    """Say just where a branch leaves its parent. Several of the parent's events may share one place."""
    await db.rows(
        "UPDATE sessions SET parent_seq = ?, parent_position = ? WHERE id = ?", round(position), position, child_id
    )


async def past_parting(db: Connection, child: Session, parent: Session) -> set[int]:
    """The seqs of the parent's events that share the place where the child parted from it, but came after."""
    seqs = await db.column(
        f"""SELECT id & {LAST_SEQ} FROM events WHERE id BETWEEN ? AND ? AND round(position) <= ?
            AND position > (SELECT parent_position FROM sessions WHERE id = ?)""",
        *(*row_ids(parent.id), child.parent_seq, child.id),
    )
    return set(seqs)


async def descends(db: Connection, session: Session, ancestor: Session) -> bool:
    return bool(await db.value(f"{LINE} SELECT 1 FROM line WHERE id = ?2", session.id, ancestor.id))

"""Makes the parent links that logs state or imply. Either end may have been imported first."""

import json
from collections.abc import Sequence
from itertools import takewhile

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.drafts import EventDraft
from unabridged.archive.store.lineage import SessionUpTo, descends, link, part_at, replace_sessions
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.pages import row_ids, session_of
from unabridged.archive.store.sessions import select_sessions, session_by_id
from unabridged.events import Kind, Link, Session
from unabridged.logs.entries import Thread

_FIRST_EVENTS = 20


def revert_id(thread: Thread) -> str:
    """Tells the file that a Codex revert opened from the thread's other files. Empty for any other log."""
    if thread.rollout_id not in ("", thread.native_id):
        return thread.rollout_id
    is_revert = thread.base and thread.base.rollout_id == thread.native_id  # A renamed file still has its header.
    return f"{thread.native_id}@{thread.base.end_offset}" if thread.base and is_revert else ""


def opening_summary(drafts: Sequence[EventDraft]) -> EventDraft | None:
    """The summary with which a log opens. The conversation that it sums up must then lie in another log."""
    # A prompt that waits in Claude Code's queue has no id, and may be logged before the history that a fork copies.
    logged = (each for each in drafts if each.entry.native_id or not each.entry.event.detail.node)
    head = takewhile(lambda each: each.entry.event.kind in (Kind.INJECTED, Kind.SUMMARY), logged)
    return next(filter(_replaces_history, head), None)


def _replaces_history(draft: EventDraft) -> bool:
    """Whether it is a client's summary, or our card in its place, with an id by which a copy is known."""
    event = draft.entry.event
    is_card = event.kind is Kind.INJECTED and event.detail.echo
    return bool(draft.entry.native_id) and (event.kind is Kind.SUMMARY or is_card)


async def outdated_holders(db: Connection, client: str, keys: Sequence[int | None]) -> list[int]:
    """The sessions of an older release that have one of a log's first events, and so may be its parent."""
    return await db.column(
        f"""SELECT id FROM sessions AS s WHERE derivation < ? AND client = ? AND NOT forgotten AND EXISTS (
                SELECT 1 FROM events WHERE {session_of()} = +s.id AND key IN (SELECT value FROM json_each(?)))""",
        *(DERIVATION, client, json.dumps(keys[:_FIRST_EVENTS])),
    )


async def record_origin(db: Connection, session_id: int, thread: Thread, first: Sequence[EventDraft]) -> None:
    """Keep what the start of a log says about where its session came from."""
    if thread.link is Link.SUBAGENT:
        return
    summary = opening_summary(first)
    await db.rows("UPDATE sessions SET opening_key = ? WHERE id = ?", summary and summary.key, session_id)
    if thread.base:
        await db.rows(
            """UPDATE sessions SET base_id = ?, base_offset = ?, link = 'branch', parent = NULL, parent_seq = 0
               WHERE id = ? AND link IS NOT 'resume'""",
            *(thread.base.rollout_id, thread.base.end_offset, session_id),
        )
    if revert := revert_id(thread):
        await db.rows(
            "UPDATE sessions SET revert_id = ?, link = iif(link IS 'resume', link, 'revert') WHERE id = ?",
            *(revert, session_id),
        )


async def link_relatives(db: Connection, session_id: int, thread: Thread, drafts: Sequence[EventDraft]) -> None:
    """Link the session, which has just got these events, to its parent and its children."""
    await _link_named(db, thread)
    if thread.rollout_id or thread.base:
        await _link_bases(db, session_id, thread)
    if summaries := [each.key for each in drafts if _replaces_history(each)]:
        await _link_by_summaries(db, summaries)


async def _link_named(db: Connection, thread: Thread) -> None:
    orphans = await db.rows(
        """SELECT id, parent_native_id FROM sessions
           WHERE parent IS NULL AND parent_native_id IN (?, ?) AND parent_native_id != '' AND base_id = ''""",
        *(thread.native_id, thread.parent_id),
    )
    for orphan_id, wanted in orphans:
        child = await session_by_id(db, orphan_id)
        # Unrelated logs share ids, so prefer the one in the same project that was running at the time.
        parents = await select_sessions(
            db,
            """s.native_id = ? AND s.agent_id = '' AND s.client = ?
               ORDER BY s.project = ? DESC, s.started <= ? DESC, s.started DESC LIMIT 1""",
            *(wanted, child.client, child.project, child.started),
        )
        if parents and child.link in (Link.FORK, Link.SUBAGENT):
            await _link(db, child, SessionUpTo(parents[0], await _parting_seq(db, child, parents[0])), child.link)


async def _link_bases(db: Connection, session_id: int, thread: Thread) -> None:
    files = await db.rows(
        """SELECT id, revert_id FROM sessions WHERE native_id = ? AND agent_id = ? AND client = ?
           ORDER BY revert_id != '', started, id""",
        *(thread.native_id, thread.agent_id, thread.client),
    )
    if files and files[-1][1]:  # The thread's newest revert is the live one.
        await replace_sessions(db, [each for each, _ in files], files[-1][0])
    # A link is made again as its base grows: the base may have been archived only in part.
    children = await db.rows(
        """SELECT id, base_id, base_offset FROM sessions
           WHERE base_id != '' AND (base_id IN (?1, ?2) OR id = ?3) AND NOT forgotten""",
        *(thread.rollout_id, thread.native_id, session_id),
    )
    for child_id, base_id, offset in children:
        child = await session_by_id(db, child_id)
        bases = await select_sessions(
            db,
            """s.id IN (SELECT id FROM sessions WHERE revert_id != '' AND revert_id = ?1
                        UNION SELECT id FROM sessions WHERE native_id = ?1 AND revert_id = '' AND agent_id = '')
               AND s.client = ?2 AND s.id != ?3 ORDER BY s.id LIMIT 1""",
            *(base_id, child.client, child.id),
        )
        if bases and child.link:
            position = await _last_before(db, bases[0], offset)
            await _link(db, child, SessionUpTo(bases[0], round(position)), child.link)
            await part_at(db, child.id, position)


async def _link_by_summaries(db: Connection, keys: list[int | None]) -> None:
    """A fork made after a compaction names no parent, but its first event is the parent's summary."""
    orphans = await db.rows(
        """SELECT id, opening_key FROM sessions
           WHERE opening_key IN (SELECT value FROM json_each(?)) AND +parent IS NULL AND NOT forgotten""",
        json.dumps(keys),
    )
    for orphan_id, key in orphans:
        child = await session_by_id(db, orphan_id)
        parents = await select_sessions(
            db,
            f"""s.client = ?1 AND s.opening_key IS NOT ?2 AND s.link IS NOT 'subagent'
                AND EXISTS (SELECT 1 FROM events WHERE {session_of()} = +s.id AND key = ?2) ORDER BY s.id LIMIT 1""",
            *(child.client, key),
        )
        if parents:
            await _link(db, child, SessionUpTo(parents[0], await _last_copied(db, child, parents[0])), Link.FORK)


async def _link(db: Connection, child: Session, parent: SessionUpTo, how: Link) -> None:
    is_new = (child.parent, child.parent_seq) != (parent.session.handle, parent.last)
    if is_new and not await descends(db, parent.session, child):
        await link(db, child, parent, how)


async def _parting_seq(db: Connection, child: Session, parent: Session) -> int:
    if child.link is Link.FORK:
        return await _last_copied(db, child, parent)
    return round(await _last_position(db, parent, "time <= ?3", child.started or 0))


async def _last_copied(db: Connection, fork: Session, parent: Session) -> int:
    is_copied = f"key IN (SELECT key FROM events WHERE {session_of()} = ?3)"
    return round(await _last_position(db, parent, is_copied, fork.id))


async def _last_before(db: Connection, base: Session, offset: int) -> float:
    """The last event before this place in the log. Notes that follow it come with it."""
    first_after = """SELECT min(position) FROM events WHERE id BETWEEN ?1 AND ?2 AND start >= ?3
                     AND source IN (SELECT source FROM threads WHERE session = ?4)"""
    return await _last_position(db, base, f"coalesce(position < ({first_after}), 1)", offset, base.id)


async def _last_position(db: Connection, session: Session, condition: str, *values: object) -> float:
    last = await db.value(
        f"SELECT max(position) FROM events WHERE id BETWEEN ?1 AND ?2 AND NOT superseded AND {condition}",
        *(*row_ids(session.id), *values),
    )
    return float(last or 0)

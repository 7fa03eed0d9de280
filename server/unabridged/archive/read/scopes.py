"""Which events a search covers."""

from typing import NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.lineage import lineage
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.projects import UNKNOWN_PROJECT
from unabridged.archive.store.sessions import LINE, SESSION_PASSES, SessionFilter, select_sessions
from unabridged.events import Session

_MAY_HIDE = "(s.hides OR s.link IS 'subagent')"  # A subagent's work is taken back with the call that briefed it.


class Extent(NamedTuple):
    """A session's events whose places run from `first` to `last`."""

    session_id: int
    revision: int
    size: int  # Of the whole session's text, in bytes.
    events: int  # In the whole session.
    first: int
    last: int
    may_hide: bool  # Some of its events may have been taken back.
    rearranged: bool = False  # An upgrade has given some a place other than their seq.

    @property
    def is_whole(self) -> bool:
        return self.first == 1 and self.last == self.events

    @property
    def ids(self) -> range:
        return range(row_id(self.session_id, self.seqs.start), row_id(self.session_id, self.seqs.stop))

    @property
    def seqs(self) -> range:
        """All that may be among its events."""
        return range(1, self.events + 1) if self.rearranged else range(self.first, self.last + 1)


async def part_of(db: Connection, extent: Extent, first: int, last: int) -> Extent:
    rearranged = await db.value("SELECT rearranged FROM sessions WHERE id = ?", extent.session_id)
    return extent._replace(first=first, last=last, rearranged=bool(rearranged))


async def session_scope(db: Connection, session: Session) -> list[Extent]:
    """The session, its ancestors up to where it parted from them, and the subagents of all these."""
    if not (session.parent or session.has_subagents or session.hides):
        whole = Extent(session.id, session.revision, session.size, session.events, 1, session.events, may_hide=False)
        return [whole] if session.events else []
    await lineage(db, session)  # Brings the relatives of an older release up to date.
    # What a revert took back stays searchable, as does whatever an upgrade found among the events before a parting.
    return await db.named(
        Extent,
        f"""{LINE}, replaced (id, last) AS (
                SELECT s.id, s.events FROM sessions AS own JOIN sessions AS s
                ON s.id = own.replaced_by OR s.replaced_by = coalesce(own.replaced_by, own.id) WHERE own.id = ?1
            ), family (id, last) AS (
                SELECT id, last FROM line UNION SELECT * FROM replaced
                UNION SELECT s.id, events FROM sessions AS s JOIN family AS f ON parent = f.id
                WHERE link = 'subagent' AND parent_seq <= last AND s.id NOT IN (SELECT id FROM line)
            )
            SELECT s.id AS session_id, revision, text_size AS size, events, 1 AS first, max(last) AS last,
                {_MAY_HIDE} AS may_hide, rearranged > 0 AS rearranged
            FROM family JOIN sessions AS s USING (id) WHERE family.last AND NOT forgotten
            GROUP BY s.id ORDER BY s.id != ?1, updated DESC, s.id DESC""",
        session.id,
    )


async def wide_scope(db: Connection, only: SessionFilter, since: float | None, until: float | None) -> list[Extent]:
    """Newest first."""
    # Selecting those of an older release brings them up to date.
    await select_sessions(db, f"s.derivation < ?3 AND NOT s.forgotten AND {SESSION_PASSES}", *only.values, DERIVATION)
    rows = await db.rows(
        f"""SELECT id, revision, text_size, events, 1, events, {_MAY_HIDE}, rearranged FROM sessions AS s
            WHERE events AND NOT forgotten AND {SESSION_PASSES}
            AND (?3 IS NULL OR updated >= ?3) AND (?4 IS NULL OR started < ?4) ORDER BY updated DESC, id DESC""",
        *(*only.values, since, until),
    )
    return [Extent(*row) for row in rows]


async def project_roots(db: Connection, only: SessionFilter) -> list[str]:
    roots = await db.column(
        f"SELECT DISTINCT root FROM sessions AS s WHERE NOT forgotten AND {SESSION_PASSES} ORDER BY root", *only.values
    )
    return [root for root in roots if root and root != UNKNOWN_PROJECT]


async def count_sessions(db: Connection, only: SessionFilter, since: float) -> int:
    """Without subagents."""
    count = await db.value(
        f"""SELECT count(*) FROM sessions AS s WHERE NOT forgotten AND (link IS NOT 'subagent' OR parent IS NULL)
            AND {SESSION_PASSES} AND coalesce(updated, 0) >= ?3""",
        *(*only.values, since),
    )
    return int(count)

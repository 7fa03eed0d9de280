"""Which events a search covers."""

from typing import NamedTuple

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.pages import row_id
from unabridged.archive.store.sessions import SESSION_PASSES, SessionFilter
from unabridged.events import Session


class Extent(NamedTuple):
    """A session's events from `first` to `last`."""

    session_id: int
    revision: int
    size: int  # Of the whole session's text, in bytes.
    events: int  # In the whole session.
    first: int
    last: int

    @property
    def is_whole(self) -> bool:
        return self.first == 1 and self.last == self.events

    @property
    def ids(self) -> range:
        return range(row_id(self.session_id, self.first), row_id(self.session_id, self.last) + 1)


async def session_scope(db: Connection, session: Session) -> list[Extent]:
    """The session, its ancestors up to where it parted from them, and the subagents of all these."""
    if not session.parent and not session.has_subagents:
        return [Extent(session.id, session.revision, session.size, session.events, 1, session.events)][: session.events]
    rows = await db.rows(
        """WITH RECURSIVE line (id, last) AS (
               SELECT id, events FROM sessions WHERE id = ?1
               UNION SELECT parent, parent_seq FROM sessions JOIN line USING (id) WHERE parent NOT NULL
           ), family (id, last) AS (
               SELECT * FROM line
               UNION SELECT s.id, events FROM sessions AS s JOIN family AS f ON parent = f.id
               WHERE link = 'subagent' AND parent_seq <= last AND s.id NOT IN (SELECT id FROM line)
           )
           SELECT id, revision, text_size, events, 1, last FROM family JOIN sessions USING (id)
           WHERE last AND NOT forgotten ORDER BY id != ?1, updated DESC, id DESC""",
        session.id,
    )
    return list(map(Extent._make, rows))


async def wide_scope(db: Connection, only: SessionFilter, since: float | None, until: float | None) -> list[Extent]:
    """Newest first."""
    rows = await db.rows(
        f"""SELECT id, revision, text_size, events, 1, events FROM sessions AS s
            WHERE events AND NOT forgotten AND {SESSION_PASSES}
            AND (?3 IS NULL OR updated >= ?3) AND (?4 IS NULL OR started < ?4) ORDER BY updated DESC, id DESC""",
        *(*only.values, since, until),
    )
    return list(map(Extent._make, rows))

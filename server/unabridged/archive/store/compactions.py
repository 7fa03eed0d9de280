"""The record of each compaction."""

from msgspec.structs import replace

from unabridged.archive.store.connection import Connection
from unabridged.events import Compaction, Ref, Session


async def list_compactions(db: Connection, session: Session) -> list[Compaction]:
    """Oldest first."""
    rows = await db.rows(
        """SELECT first, last, mode, text, tokens_before, tokens_after, time, summary_seq, verdict, detail, number
           FROM compactions WHERE session = ? ORDER BY number""",
        session.id,
    )
    return [Compaction(Ref(session.handle, first, last), *rest) for first, last, *rest in rows]


async def record_compaction(db: Connection, session: Session, new: Compaction) -> Compaction:
    """Store it and give it its number. A retry finds its earlier record."""
    identity = session.id, new.ref.first, new.ref.last, new.mode, new.text
    number = await db.value(
        """SELECT number FROM compactions
           WHERE session = ? AND first = ? AND last = ? AND mode = ? AND text = ? AND summary_seq IS ?
           AND detail IS ?""",
        *(*identity, new.summary_seq, new.detail),
    ) or await db.value(
        """INSERT INTO compactions
           (session, first, last, mode, text, tokens_before, tokens_after, time, summary_seq, verdict, detail, number)
           SELECT ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(max(number), 0) + 1 FROM compactions WHERE session = ?1
           RETURNING number""",
        *(*identity, new.tokens_before, new.tokens_after, new.time, new.summary_seq, new.verdict, new.detail),
    )
    return replace(new, number=number)


async def trim_details(db: Connection, session: Session) -> list[bytes]:
    """The `detail` of each trim in the session, and in its ancestors before it parted from them."""
    rows = await db.rows(
        """WITH RECURSIVE line (id, through) AS (
               SELECT id, events FROM sessions WHERE id = ?
               UNION SELECT parent, parent_seq FROM sessions JOIN line USING (id) WHERE parent NOT NULL
           )
           SELECT detail FROM line JOIN compactions ON session = id WHERE mode = 'trim' AND last <= through""",
        session.id,
    )
    return [detail for (detail,) in rows]

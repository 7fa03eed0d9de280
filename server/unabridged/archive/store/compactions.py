"""The record of each compaction."""

from typing import Any

from msgspec.structs import replace

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.migrations import DERIVATION
from unabridged.archive.store.sessions import LINE
from unabridged.events import Compaction, Ref, Session


async def list_compactions(db: Connection, session: Session) -> list[Compaction]:
    """Oldest first."""

    def compaction(first: int, last: int, derivation: int, **fields: Any) -> Compaction:
        return Compaction(Ref(session.handle, first, last), outdated=derivation < DERIVATION, **fields)

    return await db.named(
        compaction,
        """SELECT first, last, mode, text, tokens_before, tokens_after, time, summary_seq, verdict, detail, number,
           derivation FROM compactions WHERE session = ? ORDER BY number""",
        session.id,
    )


async def renew_verdict(db: Connection, session: Session, record: Compaction) -> None:
    """Store the verdict on an outdated record that has been judged again."""
    await db.rows(
        "UPDATE compactions SET verdict = ?, derivation = ? WHERE session = ? AND number = ?",
        *(record.verdict, DERIVATION, session.id, record.number),
    )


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
           (session, first, last, mode, text, tokens_before, tokens_after, time, summary_seq, verdict, detail,
            derivation, number)
           SELECT ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(max(number), 0) + 1 FROM compactions WHERE session = ?1
           RETURNING number""",
        *(*identity, new.tokens_before, new.tokens_after, new.time, new.summary_seq, new.verdict, new.detail),
        DERIVATION,
    )
    return replace(new, number=number)


async def trim_details(db: Connection, session: Session) -> list[bytes]:
    """The `detail` of each trim in the session, and in its ancestors before it parted from them."""
    return await db.column(
        f"""{LINE} SELECT detail FROM line JOIN compactions AS c ON session = id
            WHERE mode = 'trim' AND c.last <= line.last""",
        session.id,
    )

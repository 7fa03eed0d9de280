"""`compact`: archive a history, and give what replaces it."""

import time
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from unabridged.archive.compactions import record_compaction
from unabridged.archive.sessions import get_session
from unabridged.archive.supplied import append_records, start_session
from unabridged.events import Compaction, Ref, Session
from unabridged.operations.arguments import operation
from unabridged.operations.caller import find_session, need_session
from unabridged.operations.cards import make_card
from unabridged.operations.context import Context
from unabridged.operations.history import load_history
from unabridged.operations.notes import note_records
from unabridged.operations.probing import probe_before_return
from unabridged.operations.replies import Reply


class CompactReply(Reply):
    session: str
    mode: str
    text: str
    moved: str  # The events that the text stands for.
    tokens_before: int
    tokens_after: int
    model_tokens: int = 0
    compaction: int | None  # Its number; none for a preview.

    def receipt(self) -> str:
        record = "Preview" if self.compaction is None else f"Compaction {self.compaction}"
        return (
            f"{record} ({self.mode}): {self.tokens_before:,} → {self.tokens_after:,} tokens; "
            f"{self.moved} archived; {self.model_tokens:,} model tokens."
        )

    def lines(self) -> Iterator[str]:
        yield from (self.text, "", self.receipt())


@operation
async def compact(
    context: Context,
    session: str | None = None,
    *,
    budget: Annotated[int | None, Field(gt=0, description="Tokens")] = None,
    note: Annotated[str, Field(description="Your hand-off")] = "",
    pin: Annotated[str, Field(description="Stays on every card")] = "",
    unpin: str = "",
    requirement: Annotated[str, Field(description="What must be kept")] = "",
    preview: bool = False,
) -> CompactReply:
    """Archive the conversation verbatim and get a small card of quotes and refs to replace it."""
    found = await (find_session if note or pin else need_session)(context, session)
    current, notices = found or (None, [])
    history = (await load_history(context, current)).events if current and (note or pin or unpin) else []
    current = await _keep(context, current, note_records(history, note, pin, unpin))
    card = await make_card(context, current, budget, requirement)
    before = await (await context.transcripts.of(current)).tokens()
    record = Compaction(Ref(current.handle, 1, current.events), "card", card.text, before, card.tokens, time.time())
    await probe_before_return(context, current, record, card.anchors)
    if not preview:
        async with context.archive.writing() as db:
            record = await record_compaction(db, current, record)
    return CompactReply(
        session=current.handle,
        mode=record.mode,
        text=record.text,
        moved=str(record.ref),
        tokens_before=record.tokens_before,
        tokens_after=record.tokens_after,
        compaction=record.number or None,
        notices=notices,
    )


async def _keep(context: Context, session: Session | None, records: list[bytes]) -> Session:
    if session and not records:
        return session
    async with context.archive.writing() as db:
        session = session or await start_session(db)
        await append_records(db, session, records)
        return await get_session(db, session.handle)

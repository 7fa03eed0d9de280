"""A session's card, sized for the caller."""

from functools import partial

import anyio.to_thread

from unabridged.compaction.card.write import Card, write_card
from unabridged.events import Session
from unabridged.operations.caller import result_limit
from unabridged.operations.context import Context
from unabridged.operations.history import load_history

# What a reply adds to its card: a receipt, or the first chapters.
_BESIDE_CARD_BYTES = 1000


async def make_card(context: Context, session: Session, budget: int | None = None, requirement: str = "") -> Card:
    """With no `budget`, the owner's default, lessened until the caller's client shows the card whole."""
    history = await load_history(context, session)
    write = partial(write_card, history.events, history.anchors, session=session.handle, requirement=requirement)
    card = await anyio.to_thread.run_sync(partial(write, budget=budget or context.settings.budget))
    limit = None if budget else result_limit(context)
    while limit and (excess := len(card.text.encode()) / (limit - _BESIDE_CARD_BYTES)) > 1:
        card = await anyio.to_thread.run_sync(partial(write, budget=int(0.98 * card.tokens / excess)))
    return card

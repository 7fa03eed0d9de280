"""A session's card, sized for the caller."""

from collections.abc import Sequence
from functools import partial

import anyio.to_thread

from unabridged.compaction.card.write import Card, write_card
from unabridged.events import Event, Kind, Ref, Session, as_ranges
from unabridged.sessions.caller import result_limit
from unabridged.sessions.context import Context
from unabridged.sessions.history import trimmed_history

# What a reply adds to its card: a receipt, or the first chapters.
_BESIDE_CARD_BYTES = 1000


async def make_card(
    context: Context,
    session: Session,
    budget: int | None = None,
    requirement: str = "",
    *,
    until: Ref | None = None,
    pending: Sequence[Event] = (),
) -> Card:
    """With no `budget`, the owner's default, lessened until the caller's client shows the card whole.

    With `until`, later events are left out, notes aside: they stay in the context as they are.
    `pending` are notes that are not archived, as for a preview.
    """
    history, removals = await trimmed_history(context, session)
    events, anchors = [*history.events, *pending], history.anchors
    trimmed = as_ranges([removal.ref for removal in removals])
    goes_on = False
    if until:
        stop = 1 + max(
            at for at, event in enumerate(events) if event.session == until.session and event.seq <= until.last
        )
        goes_on = any(event.kind is not Kind.NOTE for event in events[stop:])
        events = events[:stop] + [event for event in events[stop:] if event.kind is Kind.NOTE]
    write = partial(
        write_card, events, anchors, session=session.handle, requirement=requirement, trimmed=trimmed, goes_on=goes_on
    )
    card = await anyio.to_thread.run_sync(partial(write, budget=budget or context.settings.budget))
    limit = None if budget else result_limit(context)
    while limit and (excess := len(card.text.encode()) / (limit - _BESIDE_CARD_BYTES)) > 1:
        card = await anyio.to_thread.run_sync(partial(write, budget=int(0.98 * card.tokens / excess)))
    return card

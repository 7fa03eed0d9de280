"""A session's card, sized for the caller."""

from collections.abc import Sequence
from functools import partial

import anyio.to_thread
from msgspec.structs import replace

from unabridged.compaction.card.write import Card, write_card
from unabridged.events import Event, History, Kind, Ref, Session, as_ranges
from unabridged.sessions.caller import result_limit
from unabridged.sessions.context import Context
from unabridged.sessions.history import facts_of, trimmed_history

DEFAULT_BUDGET = 8000
# What a reply adds to its card: a receipt, or the first chapters.
_BESIDE_CARD_BYTES = 1000
_BYTES_A_TOKEN = 3.5  # On a card, about.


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
    history, goes_on = _up_to(replace(history, events=[*history.events, *pending]), until)
    trimmed = as_ranges([removal.ref for removal in removals])
    limit = None if budget else result_limit(context)
    facts = await facts_of(context, history)

    def write() -> Card:
        card_of = partial(write_card, facts, requirement=requirement, trimmed=trimmed, goes_on=goes_on)
        if not limit:
            return card_of(budget=budget or context.settings.budget or DEFAULT_BUDGET)
        most_bytes = limit - _BESIDE_CARD_BYTES
        card = card_of(budget=min(context.settings.budget or DEFAULT_BUDGET, int(most_bytes / _BYTES_A_TOKEN)))
        while (excess := len(card.text.encode()) / most_bytes) > 1:
            card = card_of(budget=int(0.98 * card.tokens / excess))
        return card

    return await anyio.to_thread.run_sync(write)


def _up_to(history: History, until: Ref | None) -> tuple[History, bool]:
    """The history with only notes after `until`, and whether anything else came after."""
    if until is None:
        return history, False
    events = history.events
    stop = 1 + max(
        at for at, event in enumerate(events) if event.session == until.session and event.place <= until.last
    )
    notes = [event for event in events[stop:] if event.kind is Kind.NOTE]
    return replace(history, events=events[:stop] + notes), len(notes) < len(events) - stop

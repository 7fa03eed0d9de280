"""Where a card or a summary takes the place of messages."""

from itertools import accumulate
from typing import NamedTuple

from unabridged.compaction.messages.conversation import Conversation
from unabridged.events import Kind
from unabridged.logs.message_parts import is_from_model
from unabridged.logs.values import objects

KEPT_TURNS = 3
_TAIL_SHARE = 0.4
LEAST_CARD = 120  # Tokens: a head, as a message.
FAIR_CARD = 300  # Tokens that a message must leave, to be kept though it is over its share.
_PROMPT_SHARE = 0.75
_QUOTED_WHOLE = 150  # Tokens. A card quotes a shorter prompt in full.


class Tail(NamedTuple):
    start: int  # The first of the newest messages that stay.
    kept: int  # The tokens of all that stays.
    prompts: tuple[int, ...] = ()  # An earlier prompt that stays too.


def choose_tail(conversation: Conversation, budget: int) -> Tail:
    """The newest turns that stay beside a card. What the model has not seen always does."""
    entries, start = conversation.entries, conversation.unseen
    sizes = [0 if at in conversation.lasting else slot.tokens for at, (_, slot) in enumerate(entries)]
    prompts = _open_prompts(conversation, budget - conversation.tokens + sum(sizes[:start]))
    for at in prompts:
        sizes[at] = 0
    after = list(accumulate(reversed(sizes), initial=0))[::-1]
    fixed = conversation.tokens - after[0]
    room = budget - fixed
    # An earlier card is never kept: the new one is written from the archive, and covers it.
    floor = max((at + 1 for at, (_, slot) in enumerate(entries) if slot.ours), default=1)
    for at in reversed([at for at in conversation.boundaries if floor <= at < start]):
        share = max(_TAIL_SHARE * room, 0 if after[start] else room - FAIR_CARD)
        if after[at] > min(share, room - LEAST_CARD):
            break
        start = at
    return Tail(start, fixed + after[start], prompts)


def _open_prompts(conversation: Conversation, room: int) -> tuple[int, ...]:
    """The prompt that the model is still calling tools for, if a quote would not do for it and there is `room`."""
    for at in reversed(range(conversation.unseen)):
        (message, slot), items = conversation.entries[at], conversation.items_at[at]
        kinds = {item.part.kind for item in conversation.turn_of[items[0]]}
        if is_from_model(message) and Kind.CALL not in kinds:
            break
        if [item.part.kind for item in items] == [Kind.PROMPT] and not slot.ours:
            has_media = any("text" not in block for block in objects(message.get("content")))
            fits = slot.tokens <= min(_PROMPT_SHARE * room, room - FAIR_CARD)
            if has_media or slot.tokens > _QUOTED_WHOLE:
                return (at,) if fits else ()
    return ()


def middle_of(conversation: Conversation) -> tuple[int, int] | None:
    """What lies between the first and the last few of the user's turns."""
    prompts = {item.at for item in conversation.items if any(event.user_words for event in item.events)}
    starts = [at for at in conversation.boundaries if at in prompts]
    if len(starts) <= 2 * KEPT_TURNS:
        return None
    start = starts[KEPT_TURNS]
    while conversation.entries[start - 1].slot.ours and start - 1 in conversation.boundaries:
        start -= 1  # An earlier summary makes way for the new one.
    stop = min(starts[-KEPT_TURNS], conversation.unseen)
    return (start, stop) if start < stop else None

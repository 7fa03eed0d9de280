"""Where a card or a summary takes the place of messages."""

from itertools import accumulate
from typing import NamedTuple

from unabridged.compaction.messages.conversation import Conversation
from unabridged.logs.message_parts import is_system

KEPT_TURNS = 3
_TAIL_SHARE = 0.4
LEAST_CARD = 120  # Tokens: a head, as a message.
_FAIR_CARD = 300  # Tokens that the last turn must leave, to be kept though it is over its share.


class Tail(NamedTuple):
    start: int  # The first message that stays.
    kept: int  # The tokens of the tail and of all system messages.


def choose_tail(conversation: Conversation, budget: int) -> Tail:
    """The newest turns that stay beside a card. Calls that await their results always do."""
    entries = conversation.entries
    sizes = [0 if is_system(message) else slot.tokens for message, slot in entries]
    after = list(accumulate(reversed(sizes), initial=0))[::-1]
    system = conversation.tokens - after[0]
    room = budget - system
    # An earlier card is never kept: the new one is written from the archive, and covers it.
    floor = max((at + 1 for at, (_, slot) in enumerate(entries) if slot.ours), default=1)
    *earlier, start = [at for at in conversation.boundaries if at >= floor] or conversation.boundaries[-1:]
    for at in reversed(earlier):
        if (
            after[at] > max(_TAIL_SHARE * room, 0 if after[start] else room - _FAIR_CARD)
            or after[at] > room - LEAST_CARD
        ):
            break
        start = at
    return Tail(start, system + after[start])


def middle_of(conversation: Conversation) -> tuple[int, int] | None:
    """What lies between the first and the last few of the user's turns."""
    prompts = {item.at for item in conversation.items if any(event.user_words for event in item.events)}
    starts = [at for at in conversation.boundaries if at in prompts]
    if len(starts) <= 2 * KEPT_TURNS:
        return None
    start = starts[KEPT_TURNS]
    while conversation.entries[start - 1].slot.ours and start - 1 in conversation.boundaries:
        start -= 1  # An earlier summary makes way for the new one.
    return start, starts[-KEPT_TURNS]

"""Which of a context's newest messages stay as they are, after the card."""

from collections.abc import Sequence
from typing import NamedTuple

from unabridged.errors import BadInputError

_KEPT_CHARACTERS = 24_000
_KEPT_PROMPTS = 2
MOST_UNSEEN_CHARACTERS = 400_000  # About half of the smallest usual context.


class HostMessage(NamedTuple):
    """A message of a host's context, as far as choosing a cut needs to know it."""

    role: str  # "user", "assistant", "tool" for results, or "summary" for an earlier hand-over or summary.
    size: int  # In characters.
    reply: str = ""  # Shared by the messages of one reply, where a host splits it and may put results between.
    node: str = ""  # Its name in the log, as in `Detail.node`.


def is_mid_turn(messages: Sequence[HostMessage]) -> bool:
    return bool(messages) and messages[-1].role == "tool"


def count_kept(messages: Sequence[HostMessage], window: int = 0) -> int:
    """All that the model has not seen, whatever its size, and then whole recent turns as far as they fit.

    The cut never parts a result from its call, and never comes so early that an older summary stays.
    In a small `window` of tokens, the recent turns get about an eighth: half a character for each token.
    """
    room = min(_KEPT_CHARACTERS, window // 2 or _KEPT_CHARACTERS)
    starts = _starts(messages)
    start = _first_unseen(messages, starts)
    size = sum(message.size for message in messages[start:])
    if size > MOST_UNSEEN_CHARACTERS:
        raise BadInputError(f"the messages that the model has not seen have {size:,} characters, too many to keep")
    prompts = sum(message.role == "user" for message in messages[start:])
    for at in reversed(range(1, start)):
        size += messages[at].size
        if size > room or prompts >= _KEPT_PROMPTS or messages[at].role == "summary":
            break
        if at in starts:
            start, prompts = at, prompts + (messages[at].role == "user")
    return len(messages) - start


def _starts(messages: Sequence[HostMessage]) -> set[int]:
    """Where a reply begins, or a prompt that does not stand between a call and its result."""
    starts, replies, awaited = set(), set(), False
    for at, message in enumerate(messages):
        if message.role == "assistant":
            goes_on = message.reply in replies if message.reply else at and messages[at - 1].role == "assistant"
            replies.add(message.reply)
            if not goes_on:
                starts.add(at)
    for at in reversed(range(len(messages))):
        role = messages[at].role
        if role == "user" and not awaited:
            starts.add(at)
        elif role != "user":
            awaited = role == "tool" or (role == "assistant" and at not in starts)
    return starts


def _first_unseen(messages: Sequence[HostMessage], starts: set[int]) -> int:
    """What came after the model's last reply began is new to it. Results need that reply's calls beside them."""
    reply = max((at for at in starts if messages[at].role == "assistant"), default=-1)
    after = range(reply + 1, len(messages))
    if reply >= 0 and any(messages[at].role == "tool" for at in after):
        return reply
    summary = max((at for at in after if messages[at].role == "summary"), default=reply)
    return min((at for at in starts if at > summary), default=len(messages))

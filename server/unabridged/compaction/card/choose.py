"""Spend a budget on the offers that give most for their length."""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.compaction.card.lines import ESSENTIAL, Line, Offer, Section
from unabridged.text.sentences import byte_length
from unabridged.text.tokens import count_tokens

# Past its share of the budget, a section's offers count for half.
_SHARES = {Section.GOAL: 0.55, Section.DECISIONS: 0.4, Section.STATE: 0.55, Section.NEXT: 0.3}
_BYTES_A_TOKEN = 4.2
_SHORTEST = 10  # Tokens. Less room than this would only go to scraps.
_LEAST_WORTH = 0.4  # Spare room is no reason to quote what says nothing.


class _Bid(NamedTuple):
    price: float  # The lowest goes first.
    number: int  # Settles ties, so that the same input gives the same card.
    length: float  # In tokens, estimated.
    line: Line
    offer: Offer
    within_share: bool


class Selection:
    """The lines chosen so far. Spending more only ever adds to them."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.texts: dict[Line, str] = {}
        self._parts: dict[Line, set[int]] = {}
        self._tokens: dict[Line, int] = {}
        self._spent: Counter[Section] = Counter()
        offers = ((line, offer) for line in lines for offer in line.offers if offer.worth >= _LEAST_WORTH)
        self._bids = [_bid(number, line, offer) for number, (line, offer) in enumerate(offers)]

    def fill(self, budget: int) -> None:
        waiting, self._bids = self._bids, []
        heapq.heapify(waiting)
        room = budget - self._spent.total()
        while waiting and room >= _SHORTEST:
            bid = heapq.heappop(waiting)
            section = bid.line.section
            if bid.within_share and self._spent[section] > _SHARES[section] * budget:
                heapq.heappush(waiting, bid._replace(price=2 * bid.price, within_share=False))
            elif (tokens := self._take(bid, room)) is None:
                self._bids.append(bid)
            else:
                room -= tokens
        self._bids += waiting

    def _take(self, bid: _Bid, room: int) -> int | None:
        """Add the offer if it fits, and return what that cost."""
        line = bid.line
        # Counting is the costly step, so what plainly cannot fit is never counted.
        if bid.length - self._tokens.get(line, 0) > 1.3 * room:
            return None
        parts = self._parts.get(line, set()).union(bid.offer.parts)
        if parts == self._parts.get(line):
            return 0
        text = line.show(parts)
        tokens = count_tokens(text + "\n")
        extra = tokens - self._tokens.get(line, 0)
        if extra > room:
            return None
        self.texts[line], self._parts[line], self._tokens[line] = text, parts, tokens
        self._spent[line.section] += extra
        return extra


def _bid(number: int, line: Line, offer: Offer) -> _Bid:
    length = byte_length(line.lead + "".join([line.parts[part] for part in offer.parts])) / _BYTES_A_TOKEN + 3
    # A longer passage says more, but not in proportion.
    return _Bid((length + 10) ** 0.5 / offer.worth, number, length, line, offer, offer.worth < ESSENTIAL)

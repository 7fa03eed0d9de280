"""Spend a budget on the offers that give most for their length."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from unabridged.compaction.card.lines import ESSENTIAL, Line, Offer, Section
from unabridged.compaction.work.sentences import byte_length
from unabridged.text.tokens import count_tokens

# No section takes more than this until the others have had their turn.
_SHARES = {Section.GOAL: 0.55, Section.DECISIONS: 0.4, Section.STATE: 0.55, Section.NEXT: 0.3}
_BYTES_A_TOKEN = 4.2
_SHORTEST = 10  # Tokens. Less room than this would only go to scraps.
_LEAST_WORTH = 0.4  # Spare room is no reason to quote what says nothing.


class Selection:
    """The lines chosen so far. Spending more only ever adds to them."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.texts: dict[Line, str] = {}
        self._parts: dict[Line, set[int]] = {}
        self._tokens: dict[Line, int] = {}
        self._spent: Counter[Section] = Counter()
        self._total = 0
        bids = [_bid(line, offer) for line in lines for offer in line.offers if offer.worth >= _LEAST_WORTH]
        self._bids = sorted(bids, key=lambda bid: -bid.rank)

    def fill(self, budget: int) -> None:
        for shared in (True, False):
            self._bids = [
                bid
                for bid in self._bids
                if budget - self._total < _SHORTEST or not self._take(bid, self._room(bid, budget, shared))
            ]

    def _room(self, bid: "_Bid", budget: int, shared: bool) -> float:
        room, section = budget - self._total, bid.line.section
        if shared and bid.offer.worth < ESSENTIAL:
            return min(room, _SHARES[section] * budget - self._spent[section])
        return room

    def _take(self, bid: "_Bid", room: float) -> bool:
        line = bid.line
        # Counting is the costly step, so what plainly cannot fit is never counted.
        if bid.length - self._tokens.get(line, 0) > 1.3 * room:
            return False
        parts = self._parts.get(line, set()).union(bid.offer.parts)
        text = line.show(parts)
        tokens = count_tokens(text + "\n")
        extra = tokens - self._tokens.get(line, 0)
        if extra > room:
            return False
        self.texts[line], self._parts[line], self._tokens[line] = text, parts, tokens
        self._spent[line.section] += extra
        self._total += extra
        return True


class _Bid(NamedTuple):
    rank: float
    length: float  # In tokens, estimated.
    line: Line
    offer: Offer


def _bid(line: Line, offer: Offer) -> _Bid:
    text = line.lead + "".join([line.parts[number] for number in offer.parts])
    length = byte_length(text) / _BYTES_A_TOKEN + 3
    # A longer passage says more, but not in proportion.
    return _Bid(offer.worth / (length + 10) ** 0.5, length, line, offer)

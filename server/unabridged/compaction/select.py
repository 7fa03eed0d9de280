"""The one selector, for cards and for prune: offers in, a choice out."""

import heapq
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from unabridged.compaction import weights

Features = Mapping[str, float]  # How many times each named weight applies.

_LEAST_ROOM = 6  # Tokens. Less would only go to scraps.
_MISESTIMATE = 1.4  # A piece's size is seldom this many times its tokens.
_MOST_MISFITS = 60  # After so many offers that do not fit, the room counts as full.


class Piece(Struct, eq=False, gc=False):
    """The least that can be kept. Offers may share one, and it is paid for once."""

    size: float  # Its tokens, estimated: counting is slow, so only what is about to be kept is counted.
    terms: frozenset[str] = frozenset()
    text: str = ""


class Offer(Struct, eq=False, gc=False):
    """Pieces that are kept together or not at all."""

    pieces: tuple[Piece, ...]
    features: Features


class Scored(NamedTuple):
    offer: Offer
    score: float  # Its worth for each token. Infinite where it was reserved.


def worth(features: Features) -> float:
    return float(math.prod(map(pow, map(weights.FEATURES.__getitem__, features), features.values())))


class _TermValues(dict[str, float]):
    """Asks for a term's value when it is first needed."""

    def __init__(self, value_of: Callable[[str], float]) -> None:
        self._value_of = value_of

    def __missing__(self, term: str) -> float:
        value = self[term] = self._value_of(term)
        return value


class Selection:
    """What has been chosen so far. Each term is worth less every time that it is kept, so repeats lose."""

    def __init__(
        self,
        term_values: Callable[[str], float],
        cost: Callable[[Piece], int],
        *,
        said_again: float = weights.SAID_AGAIN,
        nothing_new: float = weights.NOTHING_NEW,
    ) -> None:
        self.chosen: list[Scored] = []
        self.passed_over: list[Scored] = []
        self.spent = 0
        self._kept: dict[Piece, Offer] = {}
        self._values = _TermValues(term_values)
        self._cost = cost
        self._said_again, self._nothing_new = said_again, nothing_new

    def __contains__(self, piece: object) -> bool:
        return piece in self._kept

    def holds(self, offer: Offer) -> bool:
        return all(piece in self._kept for piece in offer.pieces)

    def reserve(self, offers: Iterable[Offer], limit: float) -> None:
        """Take each in turn, unscored, if the tokens spent stay within `limit`."""
        for offer in offers:
            self._take(Scored(offer, math.inf), limit)

    def compete(self, offers: Sequence[Offer], limit: float, least_score: float = weights.LEAST_SCORE) -> None:
        """Take the offers that give most for each token, until `limit` tokens are spent."""
        worths = [worth(offer.features) for offer in offers]
        waiting = [(-self._score(offer, worths[n]), n) for n, offer in enumerate(offers)]
        heapq.heapify(waiting)
        floors: dict[int, float] = {}  # An offer may come up many times.
        misfits = 0
        while waiting and limit - self.spent >= _LEAST_ROOM and misfits < _MOST_MISFITS:
            _, n = heapq.heappop(waiting)
            score = self._score(offers[n], worths[n])
            if n not in floors:
                floors[n] = least_score * worth({k: v for k, v in offers[n].features.items() if k in weights.FADING})
            if score <= floors[n]:
                continue
            if waiting and score < -waiting[0][0]:  # What was taken since has lowered it.
                heapq.heappush(waiting, (-score, n))
            elif not self._take(Scored(offers[n], score), limit):
                self.passed_over.append(Scored(offers[n], score))
                misfits += 1
        self.passed_over += [Scored(offers[n], -score) for score, n in waiting]

    def count_as_kept(self, terms: Iterable[str]) -> None:
        for term in terms:
            self._values[term] *= self._said_again

    def give_back(self, tokens: int) -> bool:
        """Undo the newest choices until so many tokens are free. False if there was nothing to undo."""
        goal, had_any = self.spent - tokens, bool(self.chosen)
        while self.chosen and self.spent > goal:
            self.passed_over.append(self.chosen.pop())
            offer = self.passed_over[-1].offer
            for piece in offer.pieces:
                if self._kept.get(piece) is offer:
                    del self._kept[piece]
                    self.spent -= self._cost(piece)
        return had_any

    def _score(self, offer: Offer, offer_worth: float) -> float:
        size = said = news = 0.0
        for piece in offer.pieces:
            if piece not in self._kept:
                size += piece.size
                if piece.terms:
                    said += piece.size
                    news += sum(map(self._values.__getitem__, piece.terms))
        if not size:
            return 0.0
        return offer_worth * (self._nothing_new * said + min(news, weights.MOST_NEW * said)) / size

    def _take(self, scored: Scored, limit: float) -> bool:
        new = [piece for piece in dict.fromkeys(scored.offer.pieces) if piece not in self._kept]
        room = limit - self.spent
        if sum(piece.size for piece in new) > _MISESTIMATE * room + _LEAST_ROOM:
            return False
        if (cost := sum(map(self._cost, new))) > room:
            return False
        for piece in new:
            self._kept[piece] = scored.offer
            self.count_as_kept(piece.terms)
        self.spent += cost
        self.chosen += [scored] if new else []
        return True

"""Matches, their snippets, and how repeats among them become one hit."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from unabridged.archive.store.pages import SEPARATOR, SEQ_BITS
from unabridged.events import Event, Kind, Ref

AROUND = 70  # Bytes on each side of a match.
_LONGEST_MATCH = 240
_SLACK = 20  # How far an edge moves in, to fall between words.


class Snippet(NamedTuple):
    text: str
    start: int  # In the text that it was cut from, in bytes.


class Match(Struct, gc=False):
    id: int
    event: Event  # Without its text.
    size: int  # Of that text, in bytes.
    snippet: str
    offset: int  # Of the snippet in the event's text, in bytes.
    exact: bool
    taken_back: bool
    remark: str  # Why a filter chose it.
    repeats: list[Ref] = []  # Other events that would show the same snippet.


def cut_snippet(run: bytes, start: int, stop: int, around: int = AROUND) -> Snippet:
    """The few words around a match, from its own event alone."""
    stop = min(stop, start + _LONGEST_MATCH)
    left, right = max(0, start - around), min(len(run), stop + around)
    if (edge := run.rfind(SEPARATOR, left, start)) >= 0 or (
        left and (edge := run.find(b" ", left, min(start, left + _SLACK))) > 0
    ):
        left = edge + 1
    if (edge := run.find(SEPARATOR, stop, right + 1)) >= 0 or (
        right - stop == around and (edge := run.rfind(b" ", max(stop, right - _SLACK), right)) > 0
    ):
        right = edge
    while left < right and run[left] & 0xC0 == 0x80:  # The middle of a character.
        left += 1
    return Snippet(run[left:right].decode(errors="ignore"), left)


class Hits:
    """Matches in the order in which they were added, each event and each snippet once."""

    def __init__(self, wanted: int, most_a_session: int | None = None) -> None:
        self.wanted, self.most_a_session = wanted, most_a_session
        self.examined: set[int] = set()  # The ids of events that a scan has looked up.
        self.live = 0  # Without those that rank last, which must never end a search.
        self._by_snippet: dict[tuple[Kind, str, bool, int], Match] = {}
        self._second_hand: set[int] = set()  # Exact matches in summaries, which follow those in what they retell.
        self._seen: set[int] = set()
        self._by_session: Counter[tuple[int, bool]] = Counter()

    def add(self, matches: Iterable[Match], *, fold: bool = True) -> None:
        """With `fold`, a match that would look just like an earlier one is only counted under that."""
        for match in matches:
            if match.id in self._seen:
                continue
            self._seen.add(match.id)
            session_id = match.id >> SEQ_BITS
            apart = match.id if not fold else session_id if self.most_a_session else 0
            key = match.event.kind, match.snippet, match.taken_back, apart
            if key in self._by_snippet:
                self._by_snippet[key].repeats.append(match.event.ref)
            elif self._by_session[session_id, match.taken_back] != self.most_a_session:
                self._by_snippet[key] = match
                self._by_session[session_id, match.taken_back] += 1
                if fold and match.exact and match.event.kind is Kind.SUMMARY:
                    self._second_hand.add(match.id)
                else:
                    self.live += not match.taken_back

    def is_full(self, session_id: int) -> bool:
        """No more of this session's matches are wanted."""
        return self.enough or self._by_session[session_id, False] == self.most_a_session

    def __len__(self) -> int:
        return len(self._by_snippet)

    @property
    def enough(self) -> bool:
        return self.live >= self.wanted

    def ranked(self) -> list[Match]:
        return sorted(
            self._by_snippet.values(),
            key=lambda match: (match.taken_back, not match.exact, match.id in self._second_hand),
        )

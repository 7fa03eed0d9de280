"""Matches, their snippets, and how repeats among them become one hit."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from unabridged.archive.store.pages import SEPARATOR
from unabridged.events import Event, Kind, Ref

_AROUND = 90  # Bytes on each side of a match.
_LONGEST_MATCH = 240
_SLACK = 20  # How far an edge moves in, to fall between words.


class Snippet(NamedTuple):
    text: str
    start: int  # In the text that it was cut from, in bytes.


class Match(Struct, gc=False):
    event: Event  # Without its text.
    snippet: str
    offset: int  # Of the snippet in the event's text, in bytes.
    exact: bool
    repeats: list[Ref] = []  # Other events that would show the same snippet.


def cut_snippet(run: bytes, start: int, stop: int) -> Snippet:
    """The few words around a match, from its own event alone."""
    stop = min(stop, start + _LONGEST_MATCH)
    left, right = max(0, start - _AROUND), min(len(run), stop + _AROUND)
    if (edge := run.rfind(SEPARATOR, left, start)) >= 0 or (left and (edge := run.find(b" ", left, left + _SLACK)) > 0):
        left = edge + 1
    if (edge := run.find(SEPARATOR, stop, right + 1)) >= 0 or (
        right - stop == _AROUND and (edge := run.rfind(b" ", right - _SLACK, right)) > 0
    ):
        right = edge
    while left < right and run[left] & 0xC0 == 0x80:  # The middle of a character.
        left += 1
    return Snippet(run[left:right].decode(errors="ignore"), left)


class Hits:
    """Matches in the order in which they were added, exact ones first, each event and each snippet once."""

    def __init__(self, wanted: int) -> None:
        self.wanted = wanted
        self.examined: set[int] = set()  # The ids of events that a scan has looked up.
        self._by_snippet: dict[tuple[Kind, str], Match] = {}
        self._seen: set[Ref] = set()

    def add(self, matches: Iterable[Match]) -> None:
        for match in matches:
            if (ref := match.event.ref) not in self._seen:
                self._seen.add(ref)
                first = self._by_snippet.setdefault((match.event.kind, match.snippet), match)
                if first is not match:
                    first.repeats.append(ref)

    def __len__(self) -> int:
        return len(self._by_snippet)

    @property
    def enough(self) -> bool:
        return len(self) >= self.wanted

    def ranked(self) -> list[Match]:
        return sorted(self._by_snippet.values(), key=lambda match: not match.exact)

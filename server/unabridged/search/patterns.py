"""What counts as an exact match. RE2 runs every kind of pattern, in time linear in the text.

Patterns look at runs: whole events in a row, each ended by a NUL.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import re2

from unabridged.archive.store.pages import SEPARATOR
from unabridged.errors import BadInputError
from unabridged.events import AnchorKind
from unabridged.text.anchors import anchors_in
from unabridged.text.masking import re2_options
from unabridged.text.shown import shown

MatchSpan = tuple[int, int]

_FEW = 32
_SHORTEST_HASH = 7
_HASH = re.compile(r"(?=.*[a-fA-F])[0-9a-fA-F]{10,64}")


class Matches(NamedTuple):
    """Each has one match for an event at most, newest first. An event may be in both."""

    best: Iterator[MatchSpan]  # Spelt just as typed.
    others: Iterator[MatchSpan]


class Literal:
    """Text as it stands, whatever its case, its spacing, and whether its accents are composed."""

    def __init__(self, text: str) -> None:
        self.required = text  # What every match holds, but for case, spacing and accents.
        self._typed = text.encode()
        # Spaces at the edges must be there, but no more of them are matched.
        words = re.split(r"(?<=\S)\s+(?=\S)", text, flags=re.ASCII)
        spelled = r"\s+".join(map(_spellings, words))
        self._compiled = _compile(f"(?i){spelled}", is_ascii=spelled.isascii())

    def find(self, text: bytes, start: int = 0) -> MatchSpan | None:
        match = self._compiled.search(text, start)
        return match.span() if match else None

    def matches(self, run: bytes) -> Matches | None:
        forward = self.oldest_first(run)
        few = list(islice(forward, _FEW))
        if len(few) < _FEW:  # One pass has seen them all.
            typed = [next(self._as_typed(run, start, run.index(SEPARATOR, start)), None) for start, _ in few]
            return Matches(filter(None, reversed(typed)), reversed(few)) if few else None
        return Matches(self._as_typed(run, few[0][0], len(run)), _backwards(chain(few, forward)))

    def oldest_first(self, run: bytes) -> Iterator[MatchSpan]:
        at = 0
        while at < len(run) and (span := self.find(run, at)):
            yield span
            at = run.index(SEPARATOR, span[0]) + 1

    def _as_typed(self, run: bytes, first: int, stop: int) -> Iterator[MatchSpan]:
        while (last := run.rfind(self._typed, first, stop)) >= 0:
            stop = run.rfind(SEPARATOR, 0, last) + 1
            start = run.find(self._typed, stop)
            yield start, start + len(self._typed)


class ShortHash(Literal):
    """A commit's hash, cut to any length that git prints."""

    def __init__(self, whole: str) -> None:
        self.required, self._typed = whole[:_SHORTEST_HASH], whole.encode()
        rest = whole[_SHORTEST_HASH:]
        optional = "".join(f"(?:{digit}" for digit in rest) + ")?" * len(rest)
        self._compiled = _compile(rf"(?i){self.required}{optional}\b", is_ascii=True)


class EventPattern:
    """A pattern that takes events one by one, so that no match runs from one into the next."""

    def find(self, text: bytes) -> MatchSpan | None:
        raise NotImplementedError

    def matches(self, run: bytes) -> Matches | None:
        spans = self._spans(run, _backwards(_events(run)))
        newest = next(spans, None)
        return newest and Matches(chain([newest], spans), iter(()))

    def oldest_first(self, run: bytes) -> Iterator[MatchSpan]:
        return self._spans(run, _events(run))

    def _spans(self, run: bytes, events: Iterator[MatchSpan]) -> Iterator[MatchSpan]:
        for start, stop in events:
            if span := self.find(run[start:stop]):
                yield start + span[0], start + span[1]


class Regex(EventPattern):
    def __init__(self, source: str) -> None:
        try:
            self._compiled = _compile(f"(?m){source}", is_ascii=False)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").replace("(?m)", "", 1)[:200]
            raise BadInputError(
                f"Bad regular expression ({' '.join(cause.split())}). The syntax is RE2's, without lookaround or "
                "backreferences. Leave out `regex` to find the text as it stands."
            ) from None

    def find(self, text: bytes) -> MatchSpan | None:
        match = self._compiled.search(text)
        return match.span() if match else None


class InAnchor(EventPattern):
    """An anchor of one kind that holds a match."""

    def __init__(self, pattern: Literal | Regex, kind: AnchorKind) -> None:
        self._pattern, self._kind = pattern, kind

    def find(self, text: bytes) -> MatchSpan | None:
        if isinstance(self._pattern, Literal) and not self._pattern.find(text):
            return None
        values = (value.encode() for value, kind in anchors_in(text.decode()).items() if kind is self._kind)
        return next(((at := text.find(value), at + len(value)) for value in values if self._pattern.find(value)), None)


Pattern = Literal | EventPattern


def literals_for(query: str) -> list[Literal]:
    """All that counts as the query. It may quote a secret that the archive shows masked, or a whole hash."""
    literals = [Literal(text) for text in dict.fromkeys([query, shown(query) or query])]
    return [*literals, ShortHash(query.strip())] if _HASH.fullmatch(query.strip()) else literals


def _backwards(spans: Iterator[MatchSpan]) -> Iterator[MatchSpan]:
    yield from reversed(list(spans))


def _events(run: bytes) -> Iterator[MatchSpan]:
    start = 0
    while (stop := run.find(SEPARATOR, start)) >= 0:
        yield start, stop
        start = stop + 1


def _compile(source: str, is_ascii: bool) -> Any:
    # Unicode has a third K and a third S, which would cost RE2 its fast skip to a match's start.
    return re2.compile(source.encode(), re2_options(as_bytes=is_ascii))


def _spellings(word: str) -> str:
    if word.isascii():
        return _escape(word)
    choices = []
    for letter in _letters(word):
        forms = dict.fromkeys([letter, unicodedata.normalize("NFC", letter), unicodedata.normalize("NFD", letter)])
        choices.append(f"(?:{'|'.join(map(_escape, forms))})")
    return "".join(choices)


def _letters(word: str) -> list[str]:
    """Each character with whatever combines with it: its accents, or the rest of its Hangul syllable."""
    letters: list[str] = []
    for character in word:
        if letters and (unicodedata.combining(character) or "\u1161" <= character <= "\u11c2"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _escape(text: str) -> str:
    return str(re2.escape(text))

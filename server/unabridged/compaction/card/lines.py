"""The lines that may go on a card, and how log text is fenced within them."""

import re
from collections.abc import Callable, Container, Sequence
from enum import StrEnum
from itertools import groupby

from msgspec.structs import replace

from unabridged.compaction.features import terms_in
from unabridged.compaction.passages import QuotablePassage
from unabridged.compaction.select import Piece
from unabridged.text.screen import shorten
from unabridged.text.sentences import byte_length

_BYTES_A_TOKEN = 4.0
_LONGEST_LITERAL = 200
_BEFORE_QUOTE = re.compile(r'(?<!\\)(\\*+)("|\Z)')
_BARE = re.compile(r"[\w./\\@~$+=:*…-]+(?<!:)")
_LIKE_OURS = re.compile(r"\s*\w*#")  # How our own headings and pointers begin.


class Section(StrEnum):
    GOAL = "Goal and intent"
    DECISIONS = "Decisions"
    STATE = "Current state"
    NEXT = "Next steps"
    CONTENTS = "Contents"
    ANCHORS = "Anchors"


def estimate_tokens(text: str) -> float:
    return byte_length(text) / _BYTES_A_TOKEN + 1


def piece_of(text: str, *, says_something: bool = True) -> Piece:
    return Piece(estimate_tokens(text), terms_in(text) if says_something else frozenset(), text)


class Line:
    """A statement in our own words, shown whole or not at all. Log text in it is already fenced."""

    def __init__(self, section: Section, place: float, lead: str, *, says_something: bool = True) -> None:
        self.section = section
        self.place = place  # Lines rise by this within their section. Mostly the index of the event.
        self.lead = piece_of(lead, says_something=says_something)

    def pieces(self, numbers: Sequence[int]) -> tuple[Piece, ...]:
        """What it takes to show these of its parts."""
        return (self.lead,)

    def show(self, kept: Container[Piece]) -> str:
        return self.lead.text


class Quotation(Line):
    """A lead, then passages of one text as a single quote, with every cut marked."""

    def __init__(
        self,
        section: Section,
        place: float,
        lead: str,
        passages: Sequence[QuotablePassage],
        *,
        says_something: bool = False,
    ) -> None:
        super().__init__(section, place, lead, says_something=says_something)
        self.passages = passages
        self.companions: dict[int, tuple[Piece, ...]] = {}  # What other lines must show if this passage is shown.
        self.tidy: Callable[[QuotablePassage], str] = lambda passage: passage.text
        self._parts: dict[int, Piece] = {}

    @property
    def whole(self) -> range:
        return range(len(self.passages))

    def pieces(self, numbers: Sequence[int]) -> tuple[Piece, ...]:
        parts = self._parts
        for number in numbers:
            if number not in parts:
                parts[number] = piece_of(self.tidy(self.passages[number]))
        companions = [piece for number in numbers for piece in self.companions.get(number, ())]
        return (self.lead, *[parts[number] for number in numbers], *companions)

    def show(self, kept: Container[Piece]) -> str:
        text, following = "", 0
        for number in sorted(number for number, piece in self._parts.items() if piece in kept):
            passage = replace(self.passages[number], text=self._parts[number].text)
            if number != following:
                text = f"{text.rstrip()} …".lstrip()
            if text and passage.starts_line and text != "…" and not _LIKE_OURS.match(passage.text):
                text = f"{text.rstrip()}\n {passage.text}"
            elif text and (passage.starts_line or number != following):
                text = f"{text.rstrip()} {passage.text.lstrip()}"
            else:
                text += passage.text
            following = number + 1
        if not text:
            return self.lead.text
        return f"{self.lead.text}: {_fenced(text.strip() + (' …' if following < len(self.passages) else ''))}"


class Listing(Line):
    """A lead, then items that are already fenced. Neighbours that start with the same folder share it."""

    def __init__(self, section: Section, place: float, lead: str, items: Sequence[tuple[str, str]]) -> None:
        """Each item is a folder, which may be empty, and the rest."""
        super().__init__(section, place, f"{lead}:", says_something=False)
        self._folders = {folder: piece_of(folder, says_something=False) for folder, _ in items}
        self._items = [(folder, piece_of(f"{rest},")) for folder, rest in items]

    def pieces(self, numbers: Sequence[int]) -> tuple[Piece, ...]:
        items = [self._items[number] for number in numbers]
        return (self.lead, *(self._folders[folder] for folder, _ in items if folder), *(piece for _, piece in items))

    def show(self, kept: Container[Piece]) -> str:
        items = [(folder, piece.text[:-1]) for folder, piece in self._items if piece in kept]
        groups = []
        for folder, group in groupby(items, lambda item: item[0]):
            names = [name for _, name in group]
            groups.append(f"{folder}{{{', '.join(names)}}}" if folder and names[1:] else folder + ", ".join(names))
        left = len(self._items) - len(items)
        return f"{self.lead.text} {', '.join(groups)}" + (f" and {left} more" if left else "")


def quote(text: str, length: int = 0) -> str:
    """Log text on one line and between quotation marks that nothing in it can close."""
    return _fenced(shorten(text, length) if length else " ".join(text.split()))


def literal(name: str) -> str:
    """A name from the log: bare where it cannot be mistaken for a pointer or for our own words."""
    return name if _BARE.fullmatch(name) else quote(name, _LONGEST_LITERAL)


def _fenced(text: str) -> str:
    if '"' in text or text.endswith("\\"):
        text = _BEFORE_QUOTE.sub(lambda match: match[1] * 2 + ('\\"' if match[2] else ""), text)
    return f'"{text}"'

"""A line that may go on the card, and how log text is fenced within it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from unabridged.text.screen import shorten

ESSENTIAL = 100.0  # The worth of what goes first. An ordinary prompt is worth about 10, a passing remark 1.

_BEFORE_QUOTE = re.compile(r'(?<!\\)(\\*+)("|\Z)')
_BARE = re.compile(r"[\w./\\@~$+=:*…-]+(?<!:)")


class Section(StrEnum):
    GOAL = "Goal and intent"
    DECISIONS = "Decisions"
    STATE = "Current state"
    NEXT = "Next steps"
    CONTENTS = "Contents"
    ANCHORS = "Anchors"


class Offer(NamedTuple):
    """Some parts of a line, to be shown together or not at all."""

    worth: float
    parts: Sequence[int]


@dataclass(eq=False)
class Line:
    section: Section
    place: float  # Lines rise by this within their section. Mostly the index of the event.
    lead: str  # Our own words. Log text in it is already fenced.
    parts: Sequence[str] = ()  # The consecutive passages of one text.
    offers: list[Offer] = field(default_factory=list)

    def show(self, chosen: Iterable[int]) -> str:
        """The lead, then the chosen passages as one quote with every cut marked."""
        pieces: list[str] = []
        following = 0
        for number in sorted(chosen):
            pieces += [self.parts[number]] if number == following else ["… ", self.parts[number]]
            following = number + 1
        if not pieces:
            return self.lead
        return f"{self.lead} {quote(''.join(pieces) + ('…' if following < len(self.parts) else ''))}"


class Listing(Line):
    """A line whose parts are items, already fenced."""

    def show(self, chosen: Iterable[int]) -> str:
        items = [self.parts[number] for number in sorted(chosen)]
        left = len(self.parts) - len(items)
        return f"{self.lead} {', '.join(items)}" + (f" and {left} more" if left else "")


def statement(section: Section, place: float, text: str, worth: float) -> Line:
    """A line that is shown whole or not at all."""
    return Line(section, place, text, offers=[Offer(worth, ())])


def listing(section: Section, place: float, lead: str, items: Sequence[tuple[str, float]]) -> Listing:
    """A line of items, each with its own worth."""
    offers = [Offer(worth, (number,)) for number, (_, worth) in enumerate(items)]
    return Listing(section, place, lead, [item for item, _ in items], offers)


def quote(text: str, length: int = 0) -> str:
    """Log text on one line and between quotation marks that nothing in it can close."""
    line = shorten(text, length) if length else " ".join(text.split())
    if '"' in line or line.endswith("\\"):
        line = _BEFORE_QUOTE.sub(lambda match: match[1] * 2 + ('\\"' if match[2] else ""), line)
    return f'"{line}"'


def literal(name: str) -> str:
    """A name from the log: bare where it cannot be mistaken for a pointer or for our own words."""
    return name if _BARE.fullmatch(name) else quote(name, 200)

"""Which parts of a text are refs, and which only look like them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from unabridged.events import MARK, REF, Ref, parse_ref

_POINTER = re.compile(rf"(?<![\w/#]){REF.pattern}(?!\w)", re.ASCII)
_OUR_HEAD = re.compile(rf"{MARK}(?:card|salvage note for) ([0-9a-z]+)#")
_CARD_PART = re.compile(
    r'(?P<heading>^##? .*\n?)|(?P<quote>"(?:[^"\\\n]|\\.)*+"?)|(?P<lead>[^"\n]+\n?|\n)', re.MULTILINE
)


class LinkedText(NamedTuple):
    text: str
    target: str = ""  # The id of the element that it links to.


class StyledText(NamedTuple):
    style: str  # On a card: heading, quote, or lead for our own words. Empty in any other text.
    pieces: list[LinkedText]


def element_id(ref: Ref) -> str:
    """A range leads to its first event."""
    return f"{ref.session}-{ref.first}"


class Links:
    """Links to the events that a page holds."""

    def __init__(self, ids: Collection[str]) -> None:
        self._targets = ids
        self._prefixes = {target.partition("-")[0] + "#" for target in self._targets}

    def runs(self, text: str) -> list[StyledText]:
        """A bare `#42` is a ref only in a card's own words. Anywhere else it may well be a pull request."""
        head = _OUR_HEAD.match(text)
        if head is None:
            cites = any(prefix in text for prefix in self._prefixes)
            return [StyledText("", list(self._pieces(text, "")) if cites else [LinkedText(text)])]
        return [
            StyledText(part.lastgroup or "", list(self._pieces(part[0], "" if part["quote"] else head[1])))
            for part in _CARD_PART.finditer(text)
        ]

    def _pieces(self, text: str, session: str) -> Iterator[LinkedText]:
        done = 0
        for match in _POINTER.finditer(text):
            if (ref := parse_ref(match[0], session)) and element_id(ref) in self._targets:
                yield from (LinkedText(text[done : match.start()]), LinkedText(match[0], element_id(ref)))
                done = match.end()
        yield LinkedText(text[done:])

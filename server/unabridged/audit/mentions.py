"""Whether, and where, a text holds a literal."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from unabridged.events import REF, Event, Ref, parse_ref

_WORD_BEFORE = re.compile(r"(?:\w-?\w|\w-)\Z", re.ASCII)
_WORD_AFTER = re.compile(r"\w-?\w", re.ASCII)
_POINTER = re.compile(rf"(?<![\w&/.#-]){REF.pattern}(?!\w)", re.ASCII)


def mentions(text: str, value: str) -> bool:
    """Exactly and whole: `--force` is not in `--force-with-lease`, nor `E110` in `E11000`."""
    for start in places(text, value):
        end = start + len(value)
        before, after = text[max(0, start - 2) : start] + value[0], value[-1] + text[end : end + 2]
        if not _WORD_BEFORE.search(before) and not _WORD_AFTER.match(after):
            return True
    return False


def places(text: str, value: str) -> Iterator[int]:
    at = text.find(value)
    while value and at >= 0:
        yield at
        at = text.find(value, at + 1)


def pointers_in(text: str, session: str) -> dict[str, Ref]:
    """Whatever is written like a ref, by its spelling."""
    return {match[0]: ref for match in _POINTER.finditer(text) if (ref := parse_ref(match[0], session))}


class HistoryText:
    """All that a history held, as one text. Our own replies, echoed in the log, are no evidence."""

    def __init__(self, history: Iterable[Event]) -> None:
        self.events = [event for event in history if not event.detail.echo]
        texts = [f"{event.name}\n{event.text}\n" for event in self.events]
        self.text = "".join(texts)
        self._ends = list(accumulate(map(len, texts)))

    def first_holder(self, value: str) -> Event | None:
        at = self.text.find(value)
        return None if at < 0 else self.events[bisect_right(self._ends, at)]

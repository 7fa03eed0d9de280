"""Parts of events' text, so that a huge result is never loaded whole."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from unabridged.archive.read.replay import original_texts
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import StoredEvent
from unabridged.archive.store.pages import read_text
from unabridged.events import Session
from unabridged.search.patterns import Literal
from unabridged.sessions.context import Context
from unabridged.text.screen import screen_text

_CHUNK = 1 << 20
_OVERLAP = 64 << 10  # So that a match is never cut in two.
MOST_FOUND = 400


class Occurrence(NamedTuple):
    event: int  # An index into the events that were searched.
    start: int
    stop: int
    is_as_typed: bool


class EventText:
    def __init__(self, db: Connection, session: Session, unmasked: dict[int, bytes]) -> None:
        self._db, self._session, self._unmasked = db, session, unmasked
        self._from, self._kept = 0, b""

    @classmethod
    async def open(cls, context: Context, session: Session, events: Sequence[StoredEvent]) -> Self:
        """Where the owner has asked to see secrets, the text comes from the source."""
        db, texts = await context.archive.reading(), {}
        if context.settings.unmask:
            seqs = [each.event.seq for each in events]
            texts = await original_texts(db, session, min(seqs), max(seqs))
        return cls(db, session, {seq: screen_text(text).encode() for seq, text in texts.items()})

    def size(self, stored: StoredEvent) -> int:
        return len(self._unmasked[stored.event.seq]) if self._unmasked else stored.size

    async def read(self, stored: StoredEvent, offset: int, most: int) -> tuple[int, str]:
        """Whole characters from about `offset`, and where the first one starts."""
        data = await self._bytes(stored, offset, offset + most)
        skipped = len(data) - len(data.lstrip(bytes(range(0x80, 0xC0))))
        return offset + skipped, data.decode(errors="ignore")

    async def find(self, events: Sequence[StoredEvent], offset: int, text: str) -> list[Occurrence]:
        """The first matches from `offset` of the first event on, and among them the first that is spelt just so."""
        text = screen_text(text)
        pattern, typed, found = Literal(text), text.encode(), list[Occurrence]()
        for index, stored in enumerate(events):
            for start in range(0 if index else offset, self.size(stored), _CHUNK):
                data, at = await self._bytes(stored, start, start + _CHUNK + _OVERLAP), 0
                while len(found) < MOST_FOUND and (span := pattern.find(data, at)) and span[0] < _CHUNK:
                    found.append(Occurrence(index, start + span[0], start + span[1], data[slice(*span)] == typed))
                    at = max(span[1], at + 1)
                if not any(each.is_as_typed for each in found) and (at := data.find(typed)) >= 0:
                    found.append(Occurrence(index, start + at, start + at + len(typed), is_as_typed=True))
                if len(found) >= MOST_FOUND and any(each.is_as_typed for each in found):
                    return sorted(found)
        return sorted(found)

    async def _bytes(self, stored: StoredEvent, start: int, stop: int) -> bytes:
        if self._unmasked:
            return self._unmasked[stored.event.seq][start:stop]
        first, last = stored.start + start, stored.start + min(stop, stored.size)
        if not self._from <= first <= last <= self._from + len(self._kept):
            # Whole pages are unpacked anyway, and the next event is most often in the same one.
            self._from = first
            self._kept = await read_text(self._db, self._session.id, first, last, to_page_end=True)
        return self._kept[first - self._from : last - self._from]

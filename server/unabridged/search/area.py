"""What one search looks through."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from unabridged.archive.read.lookup import Filter, events_by_id
from unabridged.archive.read.scopes import Extent
from unabridged.archive.read.texts import TextRange, Texts
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.database import Archive
from unabridged.archive.store.event_rows import StoredEvent
from unabridged.archive.store.pages import SEQ_BITS
from unabridged.search.calls import ChosenCall
from unabridged.search.hits import Match, Snippet


class SessionView(NamedTuple):
    """What a search must know of a session that its rows do not tell."""

    taken_back: frozenset[int] = frozenset()  # Seqs.
    chosen: Mapping[int, ChosenCall] | None = None  # With `file` or `failed`, the only events that count, by seq.


@dataclass
class SearchArea:
    archive: Archive
    db: Connection
    texts: Texts
    extents: list[Extent]  # The one that matters most first.
    only: Filter
    find_view: Callable[[Extent], Awaitable[SessionView]]  # May be slow, so only sessions with a match are asked.
    _views: dict[int, SessionView] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        return sum(extent.size for extent in self.extents)

    @cached_property
    def by_session(self) -> dict[int, Extent]:
        return {extent.session_id: extent for extent in self.extents}

    def holds(self, event_id: int) -> bool:
        extent = self.by_session.get(event_id >> SEQ_BITS)
        return extent is not None and event_id in extent.ids

    async def view(self, session_id: int) -> SessionView:
        if session_id not in self._views:
            self._views[session_id] = await self.find_view(self.by_session[session_id])
        return self._views[session_id]

    async def events(self, ids: Iterable[int], only: Filter | None = None) -> dict[int, StoredEvent]:
        """Those that pass every filter, in the order given and without their text."""
        passed = {}
        for event_id, stored in (await events_by_id(self.db, ids, only or self.only)).items():
            extent = self.by_session[event_id >> SEQ_BITS]
            chosen = (await self.view(extent.session_id)).chosen
            if extent.first <= max(1, stored.event.place) <= extent.last and (
                chosen is None or stored.event.seq in chosen
            ):
                passed[event_id] = stored
        return passed

    def match(self, event_id: int, stored: StoredEvent, snippet: Snippet, *, exact: bool) -> Match:
        """For an event that `events` gave."""
        view, seq = self._views[event_id >> SEQ_BITS], stored.event.seq
        remark = view.chosen[seq].remark if view.chosen else ""
        return Match(event_id, stored.event, stored.size, *snippet, exact, seq in view.taken_back, remark)

    async def read(self, events: dict[int, StoredEvent], most: int | None = None) -> list[bytes]:
        """The text of each event, or its first `most` bytes."""
        return await self.texts.read(
            [
                TextRange(
                    self.by_session[event_id >> SEQ_BITS], each.start, each.start + min(each.size, most or each.size)
                )
                for event_id, each in events.items()
            ]
        )

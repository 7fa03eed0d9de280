"""What one search looks through."""

from dataclasses import dataclass
from functools import cached_property

from unabridged.archive.read.lookup import Filter
from unabridged.archive.read.scopes import Extent
from unabridged.archive.read.texts import Place, Texts
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.event_rows import Stored
from unabridged.archive.store.pages import SEQ_BITS


@dataclass
class Ground:
    db: Connection
    texts: Texts
    extents: list[Extent]  # The one that matters most first.
    only: Filter

    @cached_property
    def size(self) -> int:
        return sum(extent.size for extent in self.extents)

    @cached_property
    def _by_session(self) -> dict[int, Extent]:
        return {extent.session_id: extent for extent in self.extents}

    def holds(self, event_id: int) -> bool:
        extent = self._by_session.get(event_id >> SEQ_BITS)
        return extent is not None and event_id in extent.ids

    async def read(self, events: dict[int, Stored], most: int | None = None) -> list[bytes]:
        """The text of each event, or its first `most` bytes."""
        return await self.texts.read(
            [
                Place(self._by_session[event_id >> SEQ_BITS], start, start + min(size, most or size))
                for event_id, (_, _, start, size, _) in events.items()
            ]
        )

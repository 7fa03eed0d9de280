"""Sessions' shown text for searching, with the pages used last kept in memory."""

import asyncio
import json
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from unabridged.archive.read.scopes import Extent
from unabridged.archive.store.compression import damaged, decompress
from unabridged.archive.store.database import Archive
from unabridged.archive.store.pages import LAST_SEQ, PAGE_SIZE, row_id
from unabridged.threads import map_in_threads

_KEPT_PAGES = 96
_KEPT_LAYOUTS = 64
_PLACE_BYTES = 4 << 20

T = TypeVar("T")
_PageKey = tuple[int, int, int]  # Its id, its session's revision and, since a last page grows, its size.


class TextRange(NamedTuple):
    """Bytes `start` to `stop` of a session's text."""

    extent: Extent
    start: int
    stop: int


class Texts:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._pages: OrderedDict[_PageKey, bytes] = OrderedDict()
        self._last: tuple[TextRange, bytes] | None = None  # An agent searches one session again and again.
        self._layouts: OrderedDict[tuple[int, int], list[int]] = OrderedDict()

    async def slabs(self, extents: Iterable[Extent], room: int) -> list[list[TextRange]]:
        """The extents' text in portions of whole events of about `room` bytes, each extent's newest first."""
        places: list[TextRange] = []
        for extent in extents:
            is_small = extent.size <= _PLACE_BYTES and extent.is_whole
            places += [TextRange(extent, 0, extent.size)] if is_small else _cut_up(extent, await self.starts(extent))
        return in_slabs(places, room)

    async def scan(
        self, places: Sequence[TextRange], look: Callable[[bytes], T | None]
    ) -> list[tuple[TextRange, bytes, T]]:
        """The places in which `look` finds something. All of it is done in one thread, and nothing is cached."""
        wanted = [_page_keys(place) for place in places]
        packed = await self._fetch(key for keys in wanted for key in keys)

        def work() -> list[tuple[TextRange, bytes, T]]:
            texts = (
                _join([_unpack(key, packed) for key in keys], place) for keys, place in zip(wanted, places, strict=True)
            )
            return [(place, text, found) for place, text in zip(places, texts, strict=True) if (found := look(text))]

        return await asyncio.to_thread(work)

    async def read(self, places: Sequence[TextRange]) -> list[bytes]:
        if len(places) == 1 and self._last and self._last[0] == places[0]:
            return [self._last[1]]
        wanted = [_page_keys(place) for place in places]
        pages = await self._load({key for keys in wanted for key in keys})
        texts = [_join([pages[key] for key in keys], place) for keys, place in zip(wanted, places, strict=True)]
        if len(places) == 1 and PAGE_SIZE < len(texts[0]) <= _PLACE_BYTES:
            self._last = places[0], texts[0]
        return texts

    async def starts(self, extent: Extent) -> list[int]:
        """Where the text of each of the session's events starts, by `seq - 1`, and then where the last one ends."""
        key = extent.session_id, extent.revision
        starts = self._layouts.pop(key, [0])
        if starts[-1] < extent.size:
            ends = await (await self._archive.reading()).value(
                "SELECT json_group_array(text_start + text_size + 1) FROM events WHERE id BETWEEN ? AND ?",
                *(row_id(extent.session_id, len(starts)), row_id(extent.session_id, LAST_SEQ)),
            )
            starts = starts + json.loads(ends)
        if len(starts) <= extent.events or starts[extent.events] != extent.size:
            raise damaged("an event is missing")
        self._layouts[key] = starts
        if len(self._layouts) > _KEPT_LAYOUTS:
            self._layouts.popitem(last=False)
        return starts

    async def _load(self, keys: Iterable[_PageKey]) -> dict[_PageKey, bytes]:
        pages = {key: self._pages.pop(key, b"") for key in keys}
        if missing := [key for key, page in pages.items() if not page]:
            unpack = partial(_unpack, packed=await self._fetch(missing))
            pages.update(zip(missing, await map_in_threads(unpack, missing, len(missing) * PAGE_SIZE), strict=True))
        self._pages.update(pages)
        while len(self._pages) > _KEPT_PAGES:
            self._pages.popitem(last=False)
        return pages

    async def _fetch(self, keys: Iterable[_PageKey]) -> dict[int, bytes]:
        rows = await (await self._archive.reading()).rows(
            "SELECT pages.id, data FROM json_each(?) JOIN pages ON pages.id = value",
            json.dumps([key[0] for key in keys]),
        )
        return dict(rows)


def in_slabs(places: Iterable[TextRange], room: int) -> list[list[TextRange]]:
    slabs: list[list[TextRange]] = []
    size = 0
    for place in places:
        cost = max(place.stop - place.start, min(PAGE_SIZE, place.extent.size))  # A page is unpacked whole.
        size += cost
        if not slabs or size > room:
            slabs.append([])
            size = cost
        slabs[-1].append(place)
    return slabs


def _unpack(key: _PageKey, packed: dict[int, bytes]) -> bytes:
    page_id, _, size = key
    if page_id not in packed or len(page := decompress(packed[page_id])) < size:
        raise damaged("a page of text is missing")
    return page


def _cut_up(extent: Extent, starts: list[int]) -> Iterable[TextRange]:
    low, high = extent.seqs.start - 1, extent.seqs.stop - 1
    while high > low:
        cut = min(high - 1, bisect_left(starts, starts[high] - _PLACE_BYTES, low, high))
        yield TextRange(extent, starts[cut], starts[high])
        high = cut


def seq_at(starts: list[int], position: int) -> int:
    """The event that holds this byte of a session's text."""
    return bisect_right(starts, position)


def _page_keys(place: TextRange) -> list[_PageKey]:
    extent, start, stop = place
    numbers = range(start // PAGE_SIZE, (stop + PAGE_SIZE - 1) // PAGE_SIZE)
    return [
        (row_id(extent.session_id, n), extent.revision, min(PAGE_SIZE, extent.size - n * PAGE_SIZE)) for n in numbers
    ]


def _join(pages: list[bytes], place: TextRange) -> bytes:
    skip = place.start % PAGE_SIZE
    if len(pages) <= 1:
        return b"".join(pages)[skip : skip + place.stop - place.start]
    return b"".join([pages[0][skip:], *pages[1:-1], pages[-1][: (place.stop - 1) % PAGE_SIZE + 1]])

"""Exact matches, by scanning all the text that can hold one."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from unabridged.archive.read.texts import TextRange, seq_at
from unabridged.archive.read.vocabularies import store_vocabularies
from unabridged.archive.store.pages import row_id
from unabridged.errors import ArchiveError
from unabridged.search.area import SearchArea
from unabridged.search.hits import Hits, Match, Snippet, cut_snippet
from unabridged.search.narrowing import SLAB_BYTES, Narrowed, narrow
from unabridged.search.patterns import Literal, Matches, MatchSpan, Pattern
from unabridged.threads import all_at_once, map_in_threads

_FIRST_AT_ONCE, _AT_ONCE = 25, 100  # Matches whose events are looked up together. Repeats are counted among these.
_SLABS_AT_ONCE = 8
_NEWEST_BYTES = 1 << 20  # Of a large area, read before anything is ruled out: common text is found there at once.

RangeMatches = tuple[TextRange, bytes, Matches | None]


async def add_exact(area: SearchArea, pattern: Pattern, hits: Hits) -> None:
    """Add matches, newest first, until there are enough or none is left."""
    if area.size <= SLAB_BYTES or not isinstance(pattern, Literal):
        await _scan(area, await area.texts.slabs(area.extents, SLAB_BYTES), pattern, hits)
        return
    newest = (await area.texts.slabs(area.extents[:_SLABS_AT_ONCE], _NEWEST_BYTES))[:1]
    await _scan(area, newest, pattern, hits)
    if not hits.enough:
        began, narrowed = time.monotonic(), await narrow(area, pattern.required)
        await _scan(area, narrowed.slabs, pattern, hits)
        await _learn_words(area, narrowed, time.monotonic() - began)


async def first_occurrence(area: SearchArea, pattern: Pattern) -> Match | None:
    """The oldest match that still stands, in an area of one conversation."""
    oldest: list[Match] = []
    for extent in area.extents:
        places = [place for slab in await area.texts.slabs([extent], SLAB_BYTES) for place in slab]
        for place in reversed(places):
            (run,) = await area.texts.read([place])
            if match := await _first_live(area, place, run, pattern.oldest_first(run)):
                oldest.append(match)
                break
    # Where the log has no times, ancestors come after the session itself.
    return min(reversed(oldest), key=lambda match: match.event.time or 0, default=None)


async def _first_live(area: SearchArea, place: TextRange, run: bytes, spans: Iterator[MatchSpan]) -> Match | None:
    size = 1
    while batch := list(islice(spans, size)):
        if live := [match for match in await _matches_at(area, place, run, batch, set()) if not match.taken_back]:
            return live[0]
        size = _AT_ONCE
    return None


async def _learn_words(area: SearchArea, narrowed: Narrowed, seconds: float) -> None:
    """A server finishes this in the background. A command ends sooner, so it does a share: as long as it scanned."""
    if sum(extent.size for extent in narrowed.without_vocabulary) > SLAB_BYTES:
        job = partial(store_vocabularies, area.archive, area.texts, narrowed.without_vocabulary)
        with suppress(ArchiveError):  # The answer is whole without them, as in an archive that cannot be written.
            await area.archive.background.run("Listing words", job, seconds)


async def _scan(area: SearchArea, slabs: list[list[TextRange]], pattern: Pattern, hits: Hits) -> None:
    for slab in slabs[:1]:  # The one that is most often asked for again, and so is kept.
        runs = await area.texts.read(slab)
        matches = await map_in_threads(pattern.matches, runs, sum(map(len, runs)))
        await _add_found(area, list(zip(slab, runs, matches, strict=True)), hits)
    at = 1
    while at < len(slabs) and not hits.enough:  # More at once each time: common text is soon found often enough.
        batch = slabs[at : at + min(at, _SLABS_AT_ONCE)]
        scanned = await all_at_once([area.texts.scan(slab, pattern.matches) for slab in batch])
        await _add_found(area, list(chain(*scanned)), hits)
        at += len(batch)


async def _add_found(area: SearchArea, found: Sequence[RangeMatches], hits: Hits) -> None:
    for rank in range(len(Matches._fields)):
        for place, run, matches in found:
            size = _FIRST_AT_ONCE
            while matches and not hits.is_full(place.extent.session_id):
                if not (batch := list(islice(matches[rank], size))):
                    break
                hits.add(await _matches_at(area, place, run, batch, hits.examined))
                size = _AT_ONCE


async def _matches_at(
    area: SearchArea, place: TextRange, run: bytes, spans: list[MatchSpan], examined: set[int]
) -> list[Match]:
    starts = await area.texts.starts(place.extent)
    snippets: dict[int, Snippet] = {}
    for start, stop in spans:
        seq = seq_at(starts, place.start + start)
        if (event_id := row_id(place.extent.session_id, seq)) not in examined and area.holds(event_id):
            text, left = cut_snippet(run, start, stop)
            snippets[event_id] = Snippet(text, place.start + left - starts[seq - 1])
    examined.update(snippets)
    events = await area.events(snippets) if snippets else {}
    return [area.match(event_id, stored, snippets[event_id], exact=True) for event_id, stored in events.items()]

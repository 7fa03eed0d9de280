"""Exact matches: by scanning the text, or where there is too much of it, by way of the word index."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from unabridged.archive.read.lookup import all_of, events_by_id, holders, term
from unabridged.archive.read.texts import Place, seq_at
from unabridged.archive.store.pages import SEPARATOR, row_id
from unabridged.search.ground import Ground
from unabridged.search.hits import Hits, Match, Snippet, cut_snippet
from unabridged.search.patterns import Literal, Matches, Pattern
from unabridged.search.question import index_words, is_prose
from unabridged.threads import all_at_once, map_in_threads

SLAB_BYTES = 8 << 20  # What is scanned at once. It fits the cache.
_QUICK_BYTES = 2 << 20
_AT_ONCE = 100  # Matches whose events are looked up together. Repeats are counted among these.
_MOST_CANDIDATES = 400
_FEW_CANDIDATES = 25
_VERIFIED_AT_ONCE = 25
_SLABS_AT_ONCE = 8
# The first and last word of a query may be parts of longer ones. Those between are whole wherever it occurs.
_INNER_WORD = re.compile(r"(?<=[ -/:-@\[-`{-~])[A-Za-z0-9]+(?=[ -/:-@\[-`{-~])")


async def scan(ground: Ground, pattern: Pattern, hits: Hits, *, quick: bool = False) -> bool:
    """Add matches until there are enough. False if a `quick` scan left text unread."""
    slabs = await ground.texts.slabs(ground.extents, *((_QUICK_BYTES, 2) if quick else (SLAB_BYTES, None)))
    for slab in slabs[:1]:  # The one that is most often asked for again, and so is kept.
        runs = await ground.texts.read(slab)
        matches = await map_in_threads(pattern.matches, runs, sum(map(len, runs)))
        await _add_found(ground, list(zip(slab, runs, matches, strict=True)), hits)
    if quick or hits.enough:
        return hits.enough or len(slabs) < 2
    for at in range(1, len(slabs), _SLABS_AT_ONCE):
        sifted = await all_at_once(
            [ground.texts.sift(slab, pattern.matches) for slab in slabs[at : at + _SLABS_AT_ONCE]]
        )
        await _add_found(ground, list(chain(*sifted)), hits)
        if hits.enough:
            break
    return True


async def _add_found(ground: Ground, found: Sequence[tuple[Place, bytes, Matches | None]], hits: Hits) -> None:
    for rank in range(len(Matches._fields)):
        for place, run, matches in found:
            if matches:
                await _add_spans(ground, place, run, matches[rank], hits)


async def look_up(ground: Ground, query: str, pattern: Literal, hits: Hits) -> bool:
    """As `scan`, for text of any size. It reads it all only for unknown words, or code that is not yet found."""
    inner, every = _INNER_WORD.findall(query), index_words(query)
    if not every:
        return await scan(ground, pattern, hits)
    # Many events have all the words of a sentence, and hardly any has the sentence.
    most = _FEW_CANDIDATES if is_prose(query) else _MOST_CANDIDATES
    if inner and len(few := await _candidates(ground, inner, most)) < most:
        await _verify(ground, few, pattern, hits)
        return True
    if await scan(ground, pattern, hits, quick=True):
        return True
    candidates = (await _candidates(ground, every, most))[:most]
    await _verify(ground, candidates, pattern, hits)
    if not hits and len(candidates) == most and not is_prose(query):
        return await scan(ground, pattern, hits)
    if hits.enough:
        return True
    known = await holders(ground.db, list(map(term, every)), ground.extents, ground.only, 1)
    return not all(known) and await scan(ground, pattern, hits)


async def _candidates(ground: Ground, words: Iterable[str], most: int) -> list[int]:
    expression = all_of(map(term, dict.fromkeys(words)))
    (found,) = await holders(ground.db, [expression], ground.extents, ground.only, most)
    return sorted(found, reverse=True)


async def _verify(ground: Ground, candidates: list[int], pattern: Literal, hits: Hits) -> None:
    """Add the candidates that match, until there are enough."""
    for at in range(0, len(candidates), _VERIFIED_AT_ONCE):
        events = await events_by_id(
            ground.db, filter(ground.holds, candidates[at : at + _VERIFIED_AT_ONCE]), ground.only
        )
        for stored, text in zip(events.values(), await ground.read(events), strict=True):
            run = text + SEPARATOR
            if matches := pattern.matches(run):
                hits.add([Match(stored.event, *cut_snippet(run, *next(chain(*matches))), exact=True)])
        if hits.enough:
            return


async def _add_spans(ground: Ground, place: Place, run: bytes, spans: Iterator[tuple[int, int]], hits: Hits) -> None:
    while not hits.enough and (batch := list(islice(spans, _AT_ONCE))):
        starts = await ground.texts.starts(place.extent)
        snippets: dict[int, Snippet] = {}
        for start, stop in batch:
            seq = seq_at(starts, place.start + start)
            if row_id(place.extent.session_id, seq) not in hits.examined:
                text, left = cut_snippet(run, start, stop)
                snippets[row_id(place.extent.session_id, seq)] = Snippet(text, place.start + left - starts[seq - 1])
        hits.examined.update(snippets)
        events = await events_by_id(ground.db, snippets, ground.only) if snippets else {}
        hits.add(Match(stored.event, *snippets[event_id], exact=True) for event_id, stored in events.items())

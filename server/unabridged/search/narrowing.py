"""Rules out text that cannot hold a literal, so that a large archive need not all be read. It never loses a match."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from unabridged.archive.read.lookup import all_of, term, text_spans
from unabridged.archive.read.scopes import Extent
from unabridged.archive.read.texts import TextRange, in_slabs
from unabridged.archive.read.vocabularies import sessions_lacking
from unabridged.archive.store.pages import PAGE_SIZE, SEQ_BITS
from unabridged.search.area import SearchArea

SLAB_BYTES = 8 << 20  # What is scanned at once. It fits the cache, and is scanned sooner than it could be narrowed.
_MOST_EVENTS = 20_000  # With more candidates than this, whole sessions are read.
_FEW_EVENTS = 300  # These are read sooner than the vocabularies are.
_MOST_WORDS = 24
# The first and last word of a query may be parts of longer ones. Those between are whole wherever it occurs.
_BREAK = r"[\t\n -/:-@\[-`{-~]"
_INNER_WORD = re.compile(rf"(?<={_BREAK})[A-Za-z0-9]+(?={_BREAK})")
_UNSURE = "\0"
_PART = re.compile(r"( ?[^ \0]+)(?=( ?))")


class Narrowed(NamedTuple):
    slabs: list[list[TextRange]]
    without_vocabulary: list[Extent]  # Those that had to be read whole for want of one.


async def narrow(area: SearchArea, text: str) -> Narrowed:
    """By the word index where the text has whole words, and by the sessions' vocabularies."""
    extents, spans, lacking = area.extents, None, {}
    if inner := inner_words(text):
        found = await text_spans(area.db, all_of(map(term, inner)), extents, _MOST_EVENTS)
        if len(found) < _MOST_EVENTS:
            spans = {session: list(rows) for session, rows in groupby(sorted(found), lambda row: row[0] >> SEQ_BITS)}
            extents = [extent for extent in extents if extent.session_id in spans]
    parts = _word_parts(text)
    if parts and (spans is None or sum(map(len, spans.values())) > _FEW_EVENTS):
        lacking = await sessions_lacking(area.db, extents, parts)
        extents = [extent for extent in extents if not lacking.get(extent.session_id)]
    if spans is not None:
        places = (place for extent in extents for place in _joined(extent, spans[extent.session_id]))
        return Narrowed(in_slabs(places, SLAB_BYTES), [])
    unlisted = [extent for extent in extents if parts and extent.session_id not in lacking]
    return Narrowed(await area.texts.slabs(extents, SLAB_BYTES), unlisted)


def inner_words(text: str) -> list[str]:
    return list(dict.fromkeys(_INNER_WORD.findall(text)))[:_MOST_WORDS]


def _joined(extent: Extent, spans: Iterable[tuple[int, int, int]]) -> list[TextRange]:
    """Newest first. Events that lie close are read as one place, so that their page is unpacked once."""
    places: list[TextRange] = []
    for _, start, stop in spans:
        if places and start - places[-1].stop < PAGE_SIZE and stop - places[-1].start < SLAB_BYTES:
            places[-1] = places[-1]._replace(stop=stop)
        else:
            places.append(TextRange(extent, start, stop))
    return places[::-1]


def _word_parts(text: str) -> list[str]:
    """Pieces of words that every match holds. A letter that has other spellings ends a piece."""
    composed = unicodedata.normalize("NFC", text)
    marks = [
        _UNSURE if unicodedata.combining(following) else _in_vocabulary(character)
        for character, following in zip(composed, composed[1:] + " ", strict=False)
    ]
    return list(dict.fromkeys(piece + edge for piece, edge in _PART.findall("".join(marks))))


def _in_vocabulary(character: str) -> str:
    if character.isascii():
        return character.lower() if character.isalnum() or character == "?" else " "
    is_plain = unicodedata.category(character) == "Lo" and unicodedata.is_normalized("NFD", character)
    return character if is_plain else _UNSURE

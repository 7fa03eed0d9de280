"""The client's own token counts, each joined to the event that it belongs to."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import anyio.from_thread
import anyio.to_thread

from unabridged.archive.store.connection import Connection
from unabridged.archive.store.pages import row_ids
from unabridged.archive.store.sources import Source, get_source, read_block
from unabridged.events import Kind, Ref, Session
from unabridged.logs.usage import COUNTING_FORMATS, TokenCount, WhatIsCounted, token_counts


class LoggedUsage(NamedTuple):
    requests: dict[Ref, int]  # The tokens that the model was sent, by an event of that step.
    before_summaries: dict[Ref, int]  # The size of the context that the client compacted, by the summary.


class _EventPosition(NamedTuple):
    source: int
    start: int
    seq: int
    kind: str


async def read_usage(db: Connection, sessions: Iterable[Session]) -> LoggedUsage:
    usage = LoggedUsage({}, {})
    for session in sessions:
        rows = await db.rows(
            """SELECT source, start, id - ?1, kind FROM events
               WHERE id BETWEEN ?1 AND ?2 AND NOT superseded ORDER BY source, start, part""",
            *row_ids(session.id),
        )
        for source_id, places in groupby(map(_EventPosition._make, rows), lambda place: place.source):
            source = await get_source(db, source_id)
            if source.format in COUNTING_FORMATS:
                counts = await anyio.to_thread.run_sync(list, token_counts(source.format, _blocks(db, source)))
                _join(usage, session.handle, list(places), counts)
    return usage


def _blocks(db: Connection, source: Source) -> Iterator[bytes]:
    """For a worker thread. One block is in memory at a time."""
    start = 0
    while start < source.size:
        block = anyio.from_thread.run(read_block, db, source, start)
        start += len(block)
        yield block


def _join(usage: LoggedUsage, handle: str, places: list[_EventPosition], counts: list[TokenCount]) -> None:
    starts = [place.start for place in places]
    for start, counted, tokens in counts:
        at = bisect_left(starts, start)
        is_own = at < len(places) and starts[at] == start
        if counted is WhatIsCounted.BEFORE_SUMMARY:
            # A notice, such as of a rewind, may come first.
            place = next((each for each in places[at : at + 3] if each.kind != Kind.INJECTED), None)
            if place and place.kind == Kind.SUMMARY:
                usage.before_summaries[Ref(handle, place.seq, place.seq)] = tokens
        elif is_own or (counted is WhatIsCounted.LAST_REQUEST and at):
            place = places[at if is_own else at - 1]
            if place.kind != Kind.SUMMARY:  # The request that wrote it was made before the compaction.
                usage.requests.setdefault(Ref(handle, place.seq, place.seq), tokens)

"""A search with no query: the events that pass its filters, newest first."""

import heapq
from collections.abc import Sequence

from unabridged.archive.read.lookup import newest_ids
from unabridged.archive.read.scopes import Extent
from unabridged.archive.store.event_rows import StoredEvent
from unabridged.archive.store.pages import SEQ_BITS, row_id
from unabridged.events import Act, Event, Kind, Voice
from unabridged.logs.edits import added_text
from unabridged.search.area import SearchArea
from unabridged.search.calls import CHANGED, REMOVED
from unabridged.search.hits import Hits, Match, Snippet
from unabridged.text.screen import shorten

_AT_ONCE = 100
_READ_BYTES = 16 << 10  # Of each event.
_PROMPT_LENGTH, _OTHER_LENGTH = 400, 140  # Characters.


async def add_listed(area: SearchArea, hits: Hits, *, is_wide: bool) -> None:
    """One conversation's sessions are merged by time. In a wider scope, each session's events stay together."""
    lists: list[list[Match]] = []
    for extent in area.extents:
        matches = await _newest(area, extent, hits.wanted)
        if not is_wide:
            lists.append(matches)
            continue
        if hits.most_a_session:  # Few are shown, and the question is who changed the file.
            matches.sort(key=lambda match: match.remark not in (CHANGED, REMOVED))
        hits.add(matches, fold=False)
        if hits.enough:
            return
    hits.add(heapq.merge(*lists, key=lambda match: -(match.event.time or 0)), fold=False)


async def _newest(area: SearchArea, extent: Extent, wanted: int) -> list[Match]:
    view, asks_user = await area.view(extent.session_id), area.only.kind is Kind.PROMPT
    if view.chosen is None:
        ids = await newest_ids(area.db, extent, area.only)
    else:
        seqs = view.chosen if area.only.kind else {call.listed for call in view.chosen.values()}
        ids = list(filter(area.holds, (row_id(extent.session_id, seq) for seq in sorted(seqs, reverse=True))))
    events: dict[int, StoredEvent] = {}
    for at in range(0, len(ids), _AT_ONCE):
        found = await area.events(ids[at : at + _AT_ONCE], area.only._replace(kind=None) if asks_user else None)
        events |= {key: each for key, each in found.items() if not asks_user or _is_the_users(each.event)}
        if view.chosen is None and sum(each.event.seq not in view.taken_back for each in events.values()) >= wanted:
            break
    matches = []
    for (event_id, stored), text in zip(events.items(), await area.read(events, _READ_BYTES), strict=True):
        chosen = (await area.view(event_id >> SEQ_BITS)).chosen
        evidence = chosen[stored.event.seq].evidence if chosen and stored.event.kind is not Kind.CALL else ()
        matches.append(area.match(event_id, stored, _gist(stored.event, text, evidence), exact=True))
    return matches


def _is_the_users(event: Event) -> bool:
    return event.detail.voice is not Voice.AGENT and (event.kind is Kind.PROMPT or bool(event.detail.said))


def _gist(event: Event, data: bytes, evidence: Sequence[str]) -> Snippet:
    text = data.decode(errors="ignore")
    if evidence:
        lines = "\n".join(shorten(line, _OTHER_LENGTH) for line in evidence)
        return Snippet(lines, max(0, data.find(evidence[0].encode())))
    if event.kind is Kind.CALL and event.detail.act is Act.EDIT and (added := added_text(text).strip()):
        text = f"+ {added}"
    length = _PROMPT_LENGTH if _is_the_users(event) else _OTHER_LENGTH
    return Snippet(shorten(event.detail.said or text, length), 0)

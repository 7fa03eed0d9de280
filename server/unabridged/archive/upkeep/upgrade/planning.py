"""Decides what becomes of each event of some sessions, given today's reading of their sources. It does no I/O.

A stored event that the reader finds again takes on its new meaning. One that it does not find is
superseded: it keeps its text and its ref, and leaves the history. What else the reader finds is
added under new seqs.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from unabridged.archive.ingest.withholding import FORGOTTEN, WITHHELD, blank
from unabridged.archive.store.drafts import EventDraft, draft, unpack_detail
from unabridged.archive.upkeep.upgrade.pairing import UpgradedEvent, pair, unmasked
from unabridged.archive.upkeep.upgrade.positions import assign_positions
from unabridged.archive.upkeep.upgrade.rereading import RereadSource
from unabridged.events import Detail, Event, Kind
from unabridged.logs.entries import LogEntry


@dataclass
class ThreadUpgrade:
    """One thread of one source, on its way through the sessions that hold it."""

    reading: RereadSource
    name: str
    session_ids: list[int]  # A session, and then each branch of it that the thread took.
    position: float = 0  # How far it had got in the last.
    is_supplied: bool = False  # A program's lists point at its events, so none of them may leave the history.
    pairs: dict[int, UpgradedEvent] = field(default_factory=dict)
    last: UpgradedEvent | None = None
    partings: dict[int, UpgradedEvent] = field(default_factory=dict)  # The last event that it held before each branch.

    @property
    def drafts(self) -> list[EventDraft]:
        return self.reading.drafts.get(self.name, [])

    @property
    def is_withheld(self) -> bool:
        return self.reading.source.format == WITHHELD


def plan(items: dict[int, list[UpgradedEvent]], courses: Sequence[ThreadUpgrade], kept: Sequence[RereadSource]) -> None:
    """Give every item its draft and position, and add the new ones. `kept` are our sources of events kept apart."""
    apart = _read_kept(items, kept)
    by_source: dict[tuple[int, int], list[UpgradedEvent]] = defaultdict(list)
    for item in (item for each in items.values() for item in each if not item.superseded):
        by_source[item.session_id, 0 if item in apart else item.source_id].append(item)
    lost = [_pair(course, by_source) for course in courses]
    order = _Order(items)
    for course, missing in zip(courses, lost, strict=True):
        _supersede(course, missing, order.follow(course))
    for session_id, each in items.items():
        for item in each:
            if item.draft is None:
                _keep(item, _as_stored(item, []))
        assign_positions(each, order.runs(session_id))


def _read_kept(items: dict[int, list[UpgradedEvent]], kept: Sequence[RereadSource]) -> set[UpgradedEvent]:
    places = {(each.source.id, new.entry.start): new for each in kept for new in each.drafts.get("", [])}
    apart = set()
    for item in (item for each in items.values() for item in each):
        if item.row and (new := places.get((item.source_id, item.row.start))):
            item.draft = replace(new, key=item.row.key)
            apart.add(item)
    return apart


def _pair(course: ThreadUpgrade, by_source: dict[tuple[int, int], list[UpgradedEvent]]) -> list[UpgradedEvent]:
    """Gives the thread's stored events that were not found again."""
    source_id = 0 if course.is_withheld else course.reading.source.id
    own = [item for session_id in course.session_ids for item in by_source[session_id, source_id]]
    own = [item for item in own if item.row and (item.row.key is not None or course.is_supplied)]
    for new in course.drafts if course.is_supplied else ():
        new.key = None  # No log will ever hold it.
    course.pairs = pair(own, course.drafts, by_record=not course.is_withheld)
    if course.is_withheld and 2 * len(course.pairs) < len(own):  # Another file has taken its place.
        course.reading.drafts.pop(course.name, None)
        course.pairs = {}
    if not course.drafts:
        return []
    if course.is_withheld:
        _blank_forgotten(course, own)
    for index, item in course.pairs.items():
        item.draft, item.source_id = course.drafts[index], source_id
    found = set(course.pairs.values())
    for session_id in course.session_ids:
        by_source[session_id, source_id] = [item for item in by_source[session_id, source_id] if item not in found]
    return [item for item in own if item not in found]


def _blank_forgotten(course: ThreadUpgrade, own: list[UpgradedEvent]) -> None:
    """The file still holds what was forgotten. Whatever may be a part of that stays blank."""
    index_of = {item: at for at, item in enumerate(own)}
    is_blank = [item.old_text == FORGOTTEN.encode() for item in own]
    start, low = 0, -1
    for stop, item in [*sorted(course.pairs.items()), (len(course.drafts), None)]:
        high = index_of[item] if item else len(own)
        is_inside = item is not None and is_blank[high] and (low < 0 or is_blank[low])
        gap = range(start, stop) if is_inside or any(is_blank[low + 1 : high]) else range(0)
        for index in [*gap, *([stop] if item and is_blank[high] else [])]:
            old = course.drafts[index]
            course.drafts[index] = replace(draft(replace(old.entry, event=blank(old.entry.event))), key=old.key)
        start, low = stop + 1, high


class _Order:
    """Each session's events in the order of its logs, and apart from them those that a program supplied."""

    def __init__(self, items: dict[int, list[UpgradedEvent]]) -> None:
        self._items = items
        self._first: dict[tuple[int, bool], UpgradedEvent | None] = {}
        self._next: dict[UpgradedEvent, UpgradedEvent | None] = {}

    def runs(self, session_id: int) -> list[list[UpgradedEvent]]:
        return [list(self._from(self._first.get((session_id, supplied)))) for supplied in (False, True)]

    def follow(self, course: ThreadUpgrade) -> list[UpgradedEvent]:
        """Put the thread's events in order, and give those that no session had."""
        own, known, added = set(course.pairs.values()), self._by_key(course), []
        upcoming = deque(sorted(course.pairs.items()))
        for index, new in enumerate(course.drafts):
            item = upcoming.popleft()[1] if index in course.pairs else None
            if item is None and course.is_supplied and not new.entry.event.user_words:
                continue
            if item is None and new.entry.native_id and not course.is_supplied and known[new.key]:
                item = known[new.key][0]
                if item in own or (item in self._next and course.last and item.session_id < course.last.session_id):
                    continue  # The log repeats a record.
            item = item or self._copied(course, known[new.key], own)
            if item is None:
                last = course.last if course.last in own else upcoming[0][1] if upcoming else None
                item = self._add(course, new, last.session_id if last else course.session_ids[-1])
                known[new.key].append(item)
                own.add(item)
                added.append(item)
            self._place(course, item)
        return added

    def _by_key(self, course: ThreadUpgrade) -> dict[int | None, deque[UpgradedEvent]]:
        known: dict[int | None, deque[UpgradedEvent]] = defaultdict(deque)
        for session_id in () if course.is_supplied else course.session_ids:
            for item in self._items[session_id]:
                if item.draft and not item.superseded:
                    known[item.draft.key].append(item)
        return known

    def _copied(
        self, course: ThreadUpgrade, same: deque[UpgradedEvent], own: set[UpgradedEvent]
    ) -> UpgradedEvent | None:
        """The next event with this key that another copy of the log put there."""
        while same:
            item = same.popleft()
            if item not in own and not (course.last and item.session_id < course.last.session_id):
                return item
        return None

    def _add(self, course: ThreadUpgrade, new: EventDraft, session_id: int) -> UpgradedEvent:
        items = self._items[session_id]
        source_id = 0 if course.is_withheld else course.reading.source.id
        items.append(UpgradedEvent(session_id, None, draft=new, source_id=source_id, seq=len(items) + 1))
        return items[-1]

    def _place(self, course: ThreadUpgrade, item: UpgradedEvent) -> None:
        if item not in self._next:
            if course.last and course.last.session_id == item.session_id:
                self._next[item], self._next[course.last] = self._next[course.last], item
            else:
                run = item.session_id, course.is_supplied
                self._next[item], self._first[run] = self._first.get(run), item
        if course.last and course.last.session_id != item.session_id:
            course.partings[item.session_id] = course.last
        course.last = item

    def _from(self, item: UpgradedEvent | None) -> Iterator[UpgradedEvent]:
        while item:
            yield item
            item = self._next[item]


def _supersede(course: ThreadUpgrade, lost: list[UpgradedEvent], added: list[UpgradedEvent]) -> None:
    def record(start: int, time: float | None) -> tuple[int, float | None]:
        return 0 if course.is_withheld else start, time

    successors: dict[tuple[int, float | None], deque[UpgradedEvent]] = defaultdict(deque)
    beside: dict[tuple[int, float | None], list[Event]] = defaultdict(list)
    for index, new in enumerate(course.drafts if lost else ()):
        if index not in course.pairs:
            beside[record(new.entry.start, new.entry.event.time)].append(new.entry.event)
    for item in added:
        if item.draft:
            successors[record(item.draft.entry.start, item.draft.entry.event.time)].append(item)
    for item in lost:
        assert item.row
        where = record(item.row.start, item.row.time)
        if successors[where]:
            successors[where].popleft().replaces = item
        event, now = _as_stored(item, beside[where]), beside[where]
        # Part of it may not have been the person's, so the whole of it is not.
        if event.kind is Kind.PROMPT and (course.is_supplied or not all(each.user_words for each in now)):
            event.kind = Kind.INJECTED
        if course.is_supplied:
            event.detail = replace(event.detail, said="", answers=())
        else:
            private = event.detail.private or any(each.detail.private for each in now)
            event.detail, item.superseded = Detail(voice=event.detail.voice, echo=True, private=private), True
        _keep(item, event)


def _as_stored(item: UpgradedEvent, from_its_record: Sequence[Event]) -> Event:
    """An event that no reader gives any more, with as much of its original text as can be had."""
    if item.draft:
        return replace(item.draft.entry.event)
    assert item.row
    row, text = item.row, (item.old_text or b"").decode()
    text = unmasked(text, [each.text for each in from_its_record])
    return Event(Kind(row.kind), text, row.time, row.name, row.call_id, unpack_detail(row.detail))


def _keep(item: UpgradedEvent, event: Event) -> None:
    # Its old key still tells a fork's copy of it, should its session be forgotten.
    item.draft, item.source_id = replace(draft(LogEntry(event)), key=item.row.key if item.row else None), 0

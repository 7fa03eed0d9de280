"""Finds each stored event again among what today's reader makes of the same bytes."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from unabridged.archive.store.drafts import EventDraft
from unabridged.archive.store.event_rows import EventRow
from unabridged.events import Kind
from unabridged.text.masking import MASKED
from unabridged.text.screen import screen_text

_MARKER = re.compile(re.escape(MASKED) + r"[\w-]+\]")
_MOST_COMPARED = 200  # With one event. A file that is one JSON value has all its events in one record.
_CONTEXT = 24  # Characters on each side of a marker, by which the value behind it is found.


@dataclass(eq=False)
class UpgradedEvent:
    """One event on its way through an upgrade."""

    session_id: int
    row: EventRow | None  # As it was stored. None for one that only today's reader finds.
    old_text: bytes | None = None  # As it was shown. None too where its page is damaged.
    draft: EventDraft | None = None  # As it will be stored.
    source_id: int = 0  # 0 if it is to be kept apart from its file.
    superseded: bool = False
    replaces: "UpgradedEvent | None" = None
    seq: int = 0
    position: float = 0


def pair(items: Sequence[UpgradedEvent], drafts: Sequence[EventDraft], *, by_record: bool) -> dict[int, UpgradedEvent]:
    """The stored event that each draft is, by the draft's index. No pair may lose any of the stored text.

    Without `by_record`, the events' places in the file are no longer known.
    """
    pairing = _Pairing(items, drafts, by_record)
    record = pairing.record
    if any(new.key is not None for new in drafts):
        pairing.join(
            lambda row, _: (row.start, row.part, row.key), lambda new: (new.entry.start, new.entry.part, new.key)
        )
        pairing.join(
            lambda row, _: (record(row.start), row.time, row.key),
            lambda new: (record(new.entry.start), new.entry.event.time, new.key),
        )
    pairing.join(
        lambda row, text: (record(row.start), row.time, row.kind == Kind.CALL, text),
        lambda new: (record(new.entry.start), new.entry.event.time, new.entry.event.kind is Kind.CALL, new.text),
    )
    pairing.join_lengthened()
    pairing.join_postponed()
    return pairing.pairs


class _Pairing:
    def __init__(self, items: Sequence[UpgradedEvent], drafts: Sequence[EventDraft], by_record: bool) -> None:
        self.pairs: dict[int, UpgradedEvent] = {}
        self._waiting = {item: item.row for item in items if item.row}
        self._drafts, self._by_record = drafts, by_record

    def record(self, start: int) -> int:
        return start if self._by_record else 0

    def join(
        self, of_old: Callable[[EventRow, bytes | None], Hashable], of_new: Callable[[EventDraft], Hashable]
    ) -> None:
        """Those that agree in a trait. Of several, the last go together: a later copy of a log adds only its end."""
        free = self._free_by(of_new)
        for item, row in reversed(list(self._waiting.items())):
            if indexes := free.get(of_old(row, item.old_text)):
                self._take(item, indexes.pop())

    def join_lengthened(self) -> None:
        """Those of one record where the new text holds all of the old."""
        free = self._free_by(lambda new: (self.record(new.entry.start), new.entry.event.time))
        for item, row in list(self._waiting.items()):
            indexes = free.get((self.record(row.start), row.time), [])
            for index in indexes[:_MOST_COMPARED]:
                if _holds(self._drafts[index], row, item.old_text):
                    indexes.remove(index)
                    self._take(item, index)
                    break

    def join_postponed(self) -> None:
        """Those that are now read from a later record, as a queued prompt is once it has been delivered."""
        free = self._free_by(lambda new: (new.entry.event.kind.value, new.text))
        for item, row in list(self._waiting.items()):
            indexes = free.get((row.kind, item.old_text), [])
            index = next((at for at in indexes if self._drafts[at].entry.start > self.record(row.start)), None)
            if index is not None:
                indexes.remove(index)
                self._take(item, index)

    def _free_by(self, trait: Callable[[EventDraft], Hashable]) -> dict[Hashable, list[int]]:
        free = defaultdict(list)
        for index, each in enumerate(self._drafts if self._waiting else ()):
            if index not in self.pairs:
                free[trait(each)].append(index)
        return free

    def _take(self, item: UpgradedEvent, index: int) -> None:
        self.pairs[index] = item
        del self._waiting[item]


def _holds(new: EventDraft, row: EventRow, old_text: bytes | None) -> bool:
    event = new.entry.event
    if row.spill:
        return bool(new.entry.spill)
    if row.kind != event.kind and (not old_text or {row.kind, event.kind} & {Kind.CALL, Kind.RESULT}):
        return False
    text, at = screen_text(event.text), 0
    for piece in _MARKER.split((old_text or b"").decode()):
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True


def unmasked(text: str, originals: Sequence[str]) -> str:
    """A shown text with the values behind its markers put back, where texts from the same record show them."""
    first, *pieces = _MARKER.split(text)
    whole = "\n".join(map(screen_text, originals)) if pieces else ""
    parts, at = [first], 0
    for marker, after in zip(_MARKER.findall(text), pieces, strict=True):
        # The record may have been cut up at a line's end, so only the same line can be relied on.
        left, right = parts[-1].rpartition("\n")[2][-_CONTEXT:], after.partition("\n")[0][:_CONTEXT]
        pattern = re.compile(f"{re.escape(left) or '^'}(.+?)(?={re.escape(right) or '$'})", re.MULTILINE)
        found = pattern.search(whole, at) if left or right else None
        at = found.end() if found else at
        parts += found[1] if found else marker, after
    return "".join(parts)

"""Chooses the parts of events that fit a room of so many bytes."""

from collections.abc import Sequence
from dataclasses import dataclass

from unabridged.archive.store.event_rows import StoredEvent
from unabridged.events import Act, Kind
from unabridged.logs.edits import as_diff
from unabridged.replies import when
from unabridged.tools.read_event.event_text import EventText, Occurrence
from unabridged.tools.read_event.reply import Excerpt, Passage

_HEAD_BYTES = 32  # About what names and fences an event.
_GAP_BYTES = 36  # About what marks a gap.
_LEAST_BYTES = 16
_LEAST_SHARE = 48  # A range shows fewer events, rather than less than this of each.
_LEAST_FOR_TAIL = 160
_TAIL_SHARE = 0.4
_LONGEST_EDIT = 64 << 10  # A diff of more takes too long.
_LINES_AROUND, _BYTES_AROUND = 2, 160  # On each side of a match.
_DIFF_IS_CUT = "\n[… cut; raise the budget, or read from offset=0 …]"


@dataclass
class Cutter:
    text: EventText
    taken_back: frozenset[int]

    async def in_sequence(
        self, events: Sequence[StoredEvent], offset: int, room: int, *, outline: bool
    ) -> list[Passage]:
        """Each event whole, until the room ends in one. With `outline`, tails and diffs are shown."""
        passages: list[Passage] = []
        for stored in events:
            passage = await (self._outline(stored, room - _HEAD_BYTES) if outline else self._from(stored, offset, room))
            passages.append(passage)
            room, offset = room - len(passage.render("").encode()) - _HEAD_BYTES // 4, 0
            if room < _LEAST_SHARE or passage.end < passage.size:
                break
        return passages

    async def sharing(self, events: Sequence[StoredEvent], room: int) -> list[Passage]:
        """Short events whole, and the long ones in equal shares of what is left."""
        sizes: list[int] = []
        least = 0
        for stored in events:
            least += _HEAD_BYTES + min(self.text.size(stored), _LEAST_SHARE)
            if least > room and len(sizes) >= 2:
                break
            sizes.append(self.text.size(stored))
        room -= _HEAD_BYTES * len(sizes)
        passages: dict[int, Passage] = {}
        for at in sorted(range(len(sizes)), key=sizes.__getitem__):
            passage = passages[at] = await self._outline(events[at], room // (len(sizes) - len(passages)))
            room -= len(passage.body().encode())
        return [passages[at] for at in range(len(sizes))]

    async def around(
        self, events: Sequence[StoredEvent], found: list[Occurrence], room: int
    ) -> tuple[list[Passage], Occurrence | None]:
        """The lines around the first matches, and the first match that had no room."""
        typed = next((each for each in found if each.is_as_typed), found[0])
        margin = min(_BYTES_AROUND, max(_LEAST_BYTES, room // 6))
        spans: dict[int, list[tuple[int, int]]] = {}
        left_out = None
        for rank, each in enumerate(dict.fromkeys([found[0], typed, *found])):
            if any(start <= each.start and each.stop <= stop for start, stop in spans.get(each.event, ())):
                continue
            start, stop = await self._lines(events[each.event], each, margin)
            room -= stop - start + (_GAP_BYTES if each.event in spans else _HEAD_BYTES + _GAP_BYTES)
            if room < 0 and rank and each is not typed:
                left_out = each
                break
            spans.setdefault(each.event, []).append((start, stop))
        return [await self._of_spans(events[at], spans[at]) for at in sorted(spans)], left_out

    async def _lines(self, stored: StoredEvent, match: Occurrence, margin: int) -> tuple[int, int]:
        first = max(0, match.start - margin)
        _, before = await self.text.read(stored, first, match.start - first)
        _, after = await self.text.read(stored, match.stop, margin)
        before = "\n".join(before.split("\n")[-_LINES_AROUND - 1 :])
        after = "\n".join(after.split("\n")[: _LINES_AROUND + 1])
        return match.start - len(before.encode()), match.stop + len(after.encode())

    async def _of_spans(self, stored: StoredEvent, spans: list[tuple[int, int]]) -> Passage:
        joined: list[tuple[int, int]] = []
        for start, stop in sorted(spans):
            if joined and start <= joined[-1][1] + _GAP_BYTES:
                joined[-1] = joined[-1][0], max(stop, joined[-1][1])
            else:
                joined.append((start, stop))
        first, *later = [await self._excerpt(stored, start, stop - start) for start, stop in joined]
        return self._passage(stored, first, later)

    async def _from(self, stored: StoredEvent, offset: int, room: int) -> Passage:
        return self._passage(stored, await self._excerpt(stored, offset, max(_LEAST_BYTES, room - _HEAD_BYTES)), [])

    async def _outline(self, stored: StoredEvent, room: int) -> Passage:
        """All of it if it fits, and otherwise its head and its tail."""
        size, room = self.text.size(stored), max(room, _LEAST_BYTES)
        diff = await self._diff(stored, room)
        if size <= room or room < _LEAST_FOR_TAIL or diff:
            passage = self._passage(stored, await self._excerpt(stored, 0, room), [])
            passage.diff = diff or None
            return passage
        tail_room = int((room - _GAP_BYTES) * _TAIL_SHARE)
        head = await self._excerpt(stored, 0, room - _GAP_BYTES - tail_room)
        tail = await self._excerpt(stored, size - tail_room, tail_room)
        # Whole lines, unless that would cost much of either.
        if (end := head.text.rfind("\n")) > len(head.text) * 2 // 3:
            head.text = head.text[: end + 1]
        if 0 <= (start := tail.text.find("\n")) < len(tail.text) // 3:
            tail = Excerpt(offset=tail.offset + len(tail.text[: start + 1].encode()), text=tail.text[start + 1 :])
        return self._passage(stored, head, [tail])

    async def _diff(self, stored: StoredEvent, room: int) -> str:
        event, size = stored.event, self.text.size(stored)
        if event.kind is not Kind.CALL or event.detail.act is not Act.EDIT or size > _LONGEST_EDIT:
            return ""
        diff = as_diff((await self.text.read(stored, 0, size))[1]).encode()
        kept = diff[: max(_LEAST_BYTES, room - len(_DIFF_IS_CUT))].decode(errors="ignore")
        return diff.decode() if len(diff) <= room else kept + _DIFF_IS_CUT

    async def _excerpt(self, stored: StoredEvent, offset: int, most: int) -> Excerpt:
        start, text = await self.text.read(stored, offset, most)
        return Excerpt(offset=start, text=text)

    def _passage(self, stored: StoredEvent, first: Excerpt, later: list[Excerpt]) -> Passage:
        event = stored.event
        return Passage(
            seq=event.seq,
            who=event.who,
            time=when(event.time),
            offset=first.offset,
            size=self.text.size(stored),
            text=first.text,
            later=later,
            taken_back=event.seq in self.taken_back,
        )

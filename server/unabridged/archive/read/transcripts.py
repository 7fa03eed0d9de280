"""Recent sessions in memory, with what is derived from them on first need: anchors and token counts."""

import sys
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress

import anyio
import anyio.to_thread

from unabridged.archive.store.database import BRIEF_WAIT, Archive
from unabridged.archive.store.event_rows import in_order, load_events
from unabridged.errors import BusyError
from unabridged.events import Anchor, AnchorKind, Event, Session
from unabridged.text.anchors import find_anchors
from unabridged.text.tokens import count_total

CACHE_BYTES = 64 << 20
# What each takes in memory besides its text.
_EVENT_BYTES = 600
_ANCHOR_BYTES = 280
_SEQ_BYTES = 36


class Transcript:
    """One session's events in display order. Shared between calls: do not change them."""

    def __init__(self, archive: Archive, session: Session, on_growth: Callable[[], None]) -> None:
        self.session = session
        self.events: list[Event] = []
        self.size = 0  # In memory.
        self._archive, self._on_growth = archive, on_growth
        self._loaded = 0
        self._anchors: dict[str, Anchor] = {}
        self._anchored = 0
        self._loading, self._anchoring = anyio.Lock(fast_acquire=True), anyio.Lock(fast_acquire=True)

    async def catch_up(self, session: Session) -> None:
        if self._loaded >= session.events:
            return
        async with self._loading:
            new = await load_events(await self._archive.reading(), session, self._loaded + 1, session.events)
            if new:
                self.events = self.events + in_order(new)
                self._grow(sum(sys.getsizeof(stored.event.text) + _EVENT_BYTES for stored in new))
                self.session, self._loaded = session, session.events

    def after(self, seq: int) -> list[Event]:
        return sorted((event for event in self.events if event.seq > seq), key=lambda event: event.seq)

    async def anchors(self) -> list[Anchor]:
        async with self._anchoring:
            if not self._anchored:
                await self._load_anchors()
            if (last := self._loaded) > self._anchored:
                seen = [event for event in self.after(self._anchored) if not event.detail.private]
                new = await anyio.to_thread.run_sync(find_anchors, seen)
                with suppress(BusyError):  # They can be found again; a locked archive need not stop a card.
                    await self._store_anchors(new, last)
                self._merge(new)
                self._anchored = last
            return [self._anchors[value] for value in sorted(self._anchors)]  # One order, however they were gathered.

    async def tokens(self) -> int:
        """The size of all its events."""
        db, last = await self._archive.reading(), self._loaded
        counted, tokens = await db.row("SELECT counted, tokens FROM sessions WHERE id = ?", self.session.id)
        if counted < last:
            tokens += await anyio.to_thread.run_sync(count_total, [event.text for event in self.after(counted)])
            with suppress(BusyError):
                async with self._archive.writing(BRIEF_WAIT) as db:
                    await db.rows(
                        "UPDATE sessions SET counted = ?, tokens = ? WHERE id = ? AND revision = ?",
                        *(last, tokens, self.session.id, self.session.revision),
                    )
        return int(tokens)

    def _grow(self, size: int) -> None:
        self.size += size
        self._on_growth()

    def _merge(self, new: list[Anchor]) -> None:
        self._grow(sum(_ANCHOR_BYTES + len(anchor.value) + _SEQ_BYTES * len(anchor.seqs) for anchor in new))
        for anchor in new:
            if old := self._anchors.get(anchor.value):
                anchor = Anchor(old.value, old.kind, old.session, old.seqs + anchor.seqs)
            self._anchors[anchor.value] = anchor

    async def _load_anchors(self) -> None:
        rows = await (await self._archive.reading()).rows(
            """SELECT value, kind, seqs, anchored FROM anchors JOIN sessions ON id = session
               WHERE id = ? AND anchored <= ?""",
            *(self.session.id, self._loaded),
        )
        handle, stored = self.session.handle, []
        for value, kind, seqs, anchored in rows:
            self._anchored = anchored
            stored.append(Anchor(value, AnchorKind(kind), handle, list(map(int, seqs.split(",")))))
        self._merge(stored)

    async def _store_anchors(self, new: list[Anchor], last: int) -> None:
        session = self.session
        rows = sorted((session.id, a.value, a.kind.value, ",".join(map(str, a.seqs))) for a in new)
        async with self._archive.writing(BRIEF_WAIT) as db:
            if await db.rows(
                "UPDATE sessions SET anchored = ? WHERE id = ? AND anchored = ? AND revision = ? RETURNING id",
                *(last, session.id, self._anchored, session.revision),
            ):
                await db.run_each(
                    """INSERT INTO anchors VALUES (?, ?, ?, ?)
                       ON CONFLICT DO UPDATE SET seqs = seqs || ',' || excluded.seqs""",
                    rows,
                )


class Transcripts:
    """Keeps the most recently used transcripts, up to `CACHE_BYTES` of memory, and always the last."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._kept: OrderedDict[int, Transcript] = OrderedDict()

    async def of(self, session: Session) -> Transcript:
        transcript = self._kept.get(session.id)
        if transcript is None or transcript.session.revision != session.revision:
            transcript = self._kept[session.id] = Transcript(self._archive, session, self._shrink)
        self._kept.move_to_end(session.id)
        await transcript.catch_up(session)
        return transcript

    def _shrink(self) -> None:
        size = sum(transcript.size for transcript in self._kept.values())
        while size > CACHE_BYTES and len(self._kept) > 1:
            size -= self._kept.popitem(last=False)[1].size

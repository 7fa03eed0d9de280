"""Recent sessions in memory, with what is derived from them on first need: anchors and token counts."""

from collections import OrderedDict
from contextlib import suppress

import anyio
import anyio.to_thread

from unabridged.archive.store.database import BRIEF_WAIT, Archive
from unabridged.archive.store.event_rows import load_events
from unabridged.errors import ArchiveError
from unabridged.events import Anchor, AnchorKind, Event, Session
from unabridged.text.anchors import find_anchors
from unabridged.text.tokens import count_total

CACHE_BYTES = 64 << 20


class Transcript:
    """One session's events in display order. Shared between calls: do not change them."""

    def __init__(self, archive: Archive, session: Session) -> None:
        self.session = session
        self.events: list[Event] = []
        self.size = 0
        self._archive = archive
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
                self.events = self.events + [stored.event for stored in sorted(new, key=lambda s: s.position)]
                self.size += sum(stored.size for stored in new)
                self.session, self._loaded = session, session.events

    def after(self, seq: int) -> list[Event]:
        return [event for event in self.events if event.seq > seq]

    async def anchors(self) -> list[Anchor]:
        async with self._anchoring:
            if not self._anchored:
                await self._load_anchors()
            if (last := self._loaded) > self._anchored:
                seen = [event for event in self.after(self._anchored) if not event.detail.private]
                new = await anyio.to_thread.run_sync(find_anchors, seen)
                with suppress(ArchiveError):  # They can be found again; a locked archive need not stop a card.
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
            with suppress(ArchiveError):
                async with self._archive.writing(BRIEF_WAIT) as db:
                    await db.rows(
                        "UPDATE sessions SET counted = ?, tokens = ? WHERE id = ? AND revision = ?",
                        *(last, tokens, self.session.id, self.session.revision),
                    )
        return int(tokens)

    def _merge(self, new: list[Anchor]) -> None:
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
        for value, kind, seqs, anchored in rows:
            self._anchored = anchored
            self._anchors[value] = Anchor(value, AnchorKind(kind), self.session.handle, list(map(int, seqs.split(","))))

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
    """Keeps the most recently used transcripts, up to `CACHE_BYTES` of text."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._kept: OrderedDict[int, Transcript] = OrderedDict()

    async def of(self, session: Session) -> Transcript:
        transcript = self._kept.get(session.id)
        if transcript is None or transcript.session.revision != session.revision:
            transcript = self._kept[session.id] = Transcript(self._archive, session)
        self._kept.move_to_end(session.id)
        size = transcript.size
        await transcript.catch_up(session)
        while size != transcript.size and len(self._kept) > 1 and self._size() > CACHE_BYTES:
            self._kept.popitem(last=False)
        return transcript

    def _size(self) -> int:
        return sum(transcript.size for transcript in self._kept.values())

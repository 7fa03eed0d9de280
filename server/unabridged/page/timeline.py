"""A session's events in the order in which the page lists them, and what is worked out from them on first need."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import anyio
import anyio.to_thread

from unabridged.archive.read.histories import branches_of
from unabridged.archive.read.texts import seq_at
from unabridged.archive.store.pages import SEPARATOR
from unabridged.errors import NotFoundError
from unabridged.events import Event, Session
from unabridged.facts.gather import find_facts
from unabridged.library import Library
from unabridged.page.highlights import Highlights, find_highlights
from unabridged.page.links import Links, element_id
from unabridged.search.patterns import Literal
from unabridged.sessions import reach
from unabridged.sessions.history import load_history

_KEPT_TIMELINES = 3


class Timeline:
    """Its ancestors' events are in it too, since its cards point to them."""

    def __init__(self, library: Library, session: Session, live: list[Event], taken_back: list[Event]) -> None:
        self.library, self.session, self.live = library, session, live
        self.events = _in_order(session, live, taken_back) if taken_back else live
        self.by_id = {element_id(event.ref): event for event in self.events}
        self.ids = list(self.by_id)
        self.taken_back = {event.ref for event in taken_back}
        self.accounts: dict[str, str] = {}  # By compaction, as markup. Each takes a card to write.
        self._highlights: Highlights | None = None
        self._finding = anyio.Lock()

    @cached_property
    def links(self) -> Links:
        return Links(self.by_id)

    def event(self, event_id: str) -> Event:
        if event_id not in self.by_id:
            raise NotFoundError(f"Session {self.session.handle} has no event {event_id[:50]!r}. Load the page again.")
        return self.by_id[event_id]

    async def highlights(self) -> Highlights:
        """They take seconds in a very long session, so the events are shown without waiting for them."""
        async with self._finding:
            if self._highlights is None:
                history = await load_history(self.library, self.session)
                facts = await anyio.to_thread.run_sync(find_facts, history)
                self._highlights = await anyio.to_thread.run_sync(find_highlights, facts, self.events)
            return self._highlights

    def holding(self, phrase: Sequence[Literal]) -> list[str]:
        """The ids of the events with an exact match, as `search` finds them."""
        run, starts = self._run
        found = filter(None, (spelling.matches(run) for spelling in phrase))
        numbers = {seq_at(starts, start) for matches in found for start, _ in matches.others}
        return [self.ids[number - 1] for number in sorted(numbers)]

    @cached_property
    def _run(self) -> tuple[bytes, list[int]]:
        texts = [event.text.encode() + SEPARATOR for event in self.events]
        return b"".join(texts), list(accumulate(map(len, texts), initial=0))


async def load_timeline(library: Library, session: Session, *, private_too: bool) -> Timeline:
    async def load(each: Session) -> list[Event]:
        return (await library.transcripts.of(each)).events

    branches = await branches_of(await library.archive.reading(), session, load)
    live, taken_back = ([event for event in each if private_too or not event.detail.private] for each in branches)
    return Timeline(library, session, live, taken_back)


def _in_order(session: Session, live: list[Event], taken_back: list[Event]) -> list[Event]:
    """What was taken back stands where it happened: among its own session's events, or before the last session's."""
    handles = dict.fromkeys(event.session for event in live + taken_back if event.session != session.handle)
    ranks = {handle: rank for rank, handle in enumerate([*handles, session.handle])}
    return sorted(live + taken_back, key=lambda event: (ranks[event.session], event.place))


class Timelines:
    """Keeps the last few, for as long as the archive has no news of them. So a forgotten session is gone at once."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._kept: OrderedDict[tuple[Session, ...], Timeline] = OrderedDict()
        self._loading = anyio.Lock()

    async def of(self, name: str) -> Timeline:
        library = self._library
        session = await reach.named_session(library, name)
        lineage = [stretch.session for stretch in await reach.readable_lineage(library, session)]
        key = (session, *lineage, *await reach.readable_subagents(library, session))
        async with self._loading:
            timeline = self._kept.pop(key, None) or await load_timeline(library, session, private_too=True)
            self._kept[key] = timeline
            if len(self._kept) > _KEPT_TIMELINES:
                self._kept.popitem(last=False)
        return timeline

"""All that stands above a session's events: its context over time, and its compactions."""

import anyio.to_thread
from msgspec import Struct

from unabridged.archive.read.usage import read_usage
from unabridged.page.compactions import ListedCompaction, list_all
from unabridged.page.context_size import ContextSizes
from unabridged.page.highlights import Highlights
from unabridged.page.plot import Plot, draw_plot
from unabridged.page.timeline import Timeline
from unabridged.sessions import reach


class Overview(Struct, frozen=True):
    highlights: Highlights
    compactions: list[ListedCompaction]
    sizes: ContextSizes
    plot: Plot | None  # None without events.


async def load_overview(timeline: Timeline) -> Overview:
    library, highlights, compactions = timeline.library, await timeline.highlights(), await list_all(timeline)
    seen = [event for event in timeline.live if not event.detail.private]
    sessions = await reach.readable_handles(library, (event.session for event in seen))
    usage = await read_usage(await library.archive.reading(), sessions.values())
    sizes = ContextSizes(seen, usage, [each.record for each in compactions if each.record.detail])
    places = {e.number: sizes.places[e.event.ref] for e in compactions if e.number and e.event.ref in sizes.places}
    plot = await anyio.to_thread.run_sync(draw_plot, sizes, places) if seen else None
    return Overview(highlights, compactions, sizes, plot)

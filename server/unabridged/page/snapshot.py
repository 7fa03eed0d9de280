"""One session as a file that needs no server: it holds the answers that the server would give."""

import msgspec
from msgspec.structs import replace

from unabridged.library import Library
from unabridged.page.compactions import account_for
from unabridged.page.excerpts import first_stretches, longest_in_file, row_of
from unabridged.page.overview import load_overview
from unabridged.page.render import render, render_document, render_overview
from unabridged.page.timeline import load_timeline
from unabridged.sessions import reach
from unabridged.sessions.caller import need_session
from unabridged.sessions.cards import make_card

# Each account reads the whole history, and a program's loop may compact hundreds of times.
MOST_ACCOUNTS = 30


async def snapshot(library: Library, name: str) -> tuple[str, str]:
    """The session's handle, and its page."""
    session, notices = await need_session(library, name)
    timeline = await load_timeline(library, session, private_too=False)
    overview = await load_overview(timeline)
    longest = longest_in_file([len(event.text) for event in timeline.events])
    parts = {
        each.key: render("compaction", timeline=timeline, account=await account_for(timeline, each))
        for each in overview.compactions[-MOST_ACCOUNTS:]
    }
    if timeline.live:
        parts["preview"] = render("preview", timeline=timeline, card=await make_card(library, session))
    left_out = {
        "longest": longest,
        "shortened": sum(len(event.text) > longest for event in timeline.events),
        "private": sum(event.detail.private for event in (await library.transcripts.of(session)).events),
        "subagents": len(await reach.readable_subagents(library, session)),
        "accounts": len(overview.compactions[:-MOST_ACCOUNTS]),
    }
    data = {
        "handle": session.handle,
        "header": render("header", timeline=timeline, notices=notices, catalogue=None, left_out=left_out),
        "overview": render_overview(timeline, overview),
        "parts": parts,
        "rows": [
            replace(row_of(timeline, event), text=first_stretches(timeline, event, (), longest // 2))
            for event in timeline.events
        ],
    }
    # Without a "<", nothing in the data can end its element.
    embedded = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    return session.handle, render_document("session", served=False, data=embedded)

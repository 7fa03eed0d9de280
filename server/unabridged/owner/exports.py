"""A session as Markdown or as a message list, with the log's own text: nothing is masked."""

from collections.abc import AsyncIterator

import msgspec
from msgspec.structs import replace

from unabridged.archive.ingest.supplied import supplied_messages
from unabridged.archive.read.replay import original_texts
from unabridged.archive.store.lineage import SessionUpTo, lineage
from unabridged.compaction.messages.from_events import as_messages
from unabridged.compaction.trims import StoredRemovals
from unabridged.events import Event, Link
from unabridged.facts.branches import split_branches
from unabridged.logs.values import Json
from unabridged.replies import fenced, when
from unabridged.sessions.caller import need_session
from unabridged.sessions.context import Context
from unabridged.sessions.summaries import compactions_of, numbered
from unabridged.text.screen import screen_text
from unabridged.tools.read_event.tool import resolve_ref
from unabridged.tools.toc import chapters_of


async def export_markdown(context: Context, session: str) -> AsyncIterator[str]:
    """The session's chapters, a piece at a time. All log text is fenced."""
    current = (await need_session(context, session)).session
    openings = {chapter.ref.first: chapter for chapter in await chapters_of(context, current)}
    yield f"# {current.handle}\n"
    for event in await _originals(context, SessionUpTo(current, current.events)):
        if chapter := openings.pop(event.place, None):
            yield f"\n## Chapter {chapter.number}: {chapter.ref}\n\n{fenced(f'{chapter.label}: {chapter.title}')}\n"
        head = " ".join(filter(None, (f"#{event.seq}", event.who, when(event.time))))
        yield f"\n### {head}\n\n{fenced(screen_text(event.text))}\n"


async def export_messages(context: Context, session: str, before: int | None = None) -> list[Json]:
    """The whole history as if it had never been compacted, or as it stood `before` the compaction with that number.

    Messages that a program sent come back as it sent them. A log's come in OpenAI's chat shape.
    """
    current = (await need_session(context, session)).session
    db, last = await context.archive.reading(), current.events
    if before:
        record = numbered(await compactions_of(context, current), before, current)
        last = record.summary_seq or record.ref.last
        if record.detail:
            last = msgspec.json.decode(record.detail, type=StoredRemovals).through
    messages: list[Json] = []
    for stretch in [*(await lineage(db, current))[:-1], SessionUpTo(current, last)]:
        if stretch.session.link is Link.SUBAGENT:
            messages = []
        sent = await supplied_messages(db, stretch)
        messages += sent or [each for _, each in as_messages(split_branches(await _originals(context, stretch))[0])]
    return messages


async def _originals(context: Context, stretch: SessionUpTo) -> list[Event]:
    """In the conversation's order, each with the log's own text."""
    session = stretch.session
    events = [event for event in (await context.transcripts.of(session)).events if event.place <= stretch.last]
    texts = await original_texts(await context.archive.reading(), session, 1, max((e.seq for e in events), default=0))
    return [replace(event, text=texts[event.seq]) for event in events]


async def read_raw(context: Context, ref: str) -> dict[int, str]:
    """Each event's whole text by seq, as the log has it: secrets and colour codes included."""
    session, span, _ = await resolve_ref(context, ref)
    return await original_texts(await context.archive.reading(), session, span.first, span.last)

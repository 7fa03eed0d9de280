"""Runs the probes, through the same functions that answer the tools."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from unabridged.archive.read.histories import hidden_events
from unabridged.archive.read.integrity import unindexed_seqs, verify_range
from unabridged.archive.store.event_rows import displaced_refs
from unabridged.audit.probes import Findings, Probe, first_uncovered
from unabridged.errors import ArchiveError, BusyError, NotFoundError, UnabridgedError
from unabridged.events import Compaction, Event, Ref, Session
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.sessions.summaries import CHECKED
from unabridged.text.words import index_text
from unabridged.tools.arguments import LONGEST_QUERY
from unabridged.tools.read_event.tool import WHOLE_PAGE, read_event
from unabridged.tools.search.tool import search


async def probe_before_return(
    context: Context, session: Session, record: Compaction, anchors: Sequence[tuple[str, Ref]] = ()
) -> None:
    """Raise unless all that `record` replaces can be had back. `anchors` are the literals it lists, with their refs."""
    findings = Findings()
    await probe_replacement(context, findings, session, record)
    texts = {event.seq: event.text for event in await _whole_range(context, findings, session, record.ref)}
    for value, ref in anchors:
        if ref.session == session.handle and ref.first in texts:
            findings.add(Probe.POINTER, ref, _unless_held(value, texts[ref.first]))
    if findings.failures:
        raise ArchiveError(
            f"Nothing was replaced, since the probe {findings.failures[0]} "
            f'For all the findings: probe(session="{session.handle}").'
        )


async def probe_range(context: Context, findings: Findings, session: Session, span: Ref) -> list[Event]:
    """Check that a range is whole and indexed, and give its events if it is whole."""
    db, events = await context.archive.reading(), await _whole_range(context, findings, session, span)
    # Search also scans text, so it can find a literal though the event is lost to every search by words.
    unindexed = await unindexed_seqs(db, session, span.first, span.last)
    for event in events:
        if event.seq in unindexed and not event.detail.echo and index_text(event.text):
            findings.add(Probe.INDEX_SEARCH, event.ref, "The word index lacks the event. Run `unabridged doctor`.")
    return events


async def _whole_range(context: Context, findings: Findings, session: Session, span: Ref) -> list[Event]:
    with _noting(findings, Probe.SOURCE_RANGE, span):
        await verify_range(await context.archive.reading(), session, span.first, span.last)
        return [e for e in await reach.visible_events(context, session) if span.first <= e.place <= span.last]
    return []


async def probe_anchors(context: Context, findings: Findings, anchors: Iterable[tuple[str, Ref]]) -> None:
    for value, ref in anchors:
        text = None
        with _noting(findings, Probe.EVENT_READ, ref):
            text = await _read_at(context, ref, value)
        if text is not None:
            findings.add(Probe.POINTER, ref, _unless_held(value, text))
        with _noting(findings, Probe.INDEX_SEARCH, ref):
            await _search_for(context, ref, value)


async def probe_replacement(context: Context, findings: Findings, session: Session, record: Compaction) -> None:
    """Ours must point to all that they replace. A client's has no pointers, but must follow its range in the log."""
    if record.summary_seq:
        cause = None if record.summary_seq > record.ref.last else "The summary comes before the end of its range."
        findings.add(Probe.REPLACEMENT_POINTER, record.ref, cause)
    elif not record.mode.startswith(CHECKED):
        db = await context.archive.reading()
        hidden = await hidden_events(db, session)
        exempt = hidden.private | hidden.taken_back | await displaced_refs(db, session)
        lost = first_uncovered(record.text, record.ref, exempt)
        findings.add(Probe.REPLACEMENT_POINTER, record.ref, f"No pointer leads to #{lost}." if lost else None)


async def _read_at(context: Context, ref: Ref, value: str) -> str:
    reply = await read_event(context, str(ref), 0, find=value[:LONGEST_QUERY], budget=WHOLE_PAGE)
    return "\n".join(excerpt.text for passage in reply.events for excerpt in (passage, *passage.later))


async def _search_for(context: Context, ref: Ref, value: str) -> None:
    hits = (await search(context, value[:LONGEST_QUERY], ref.session, limit=1)).hits
    if not any(hit.match == "exact" or hit.quarantined for hit in hits):
        raise NotFoundError(f"Search does not find {value[:80]!r}.")


def _unless_held(value: str, text: str) -> str | None:
    return None if value in text else f"The event does not hold {value[:80]!r}."


@contextmanager
def _noting(findings: Findings, probe: Probe, ref: Ref) -> Iterator[None]:
    """An error is the probe's finding, unless it is only that the archive is busy."""
    try:
        yield
    except BusyError:
        raise
    except UnabridgedError as error:
        findings.add(probe, ref, str(error))
    else:
        findings.add(probe, ref, None)

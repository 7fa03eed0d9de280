"""Summaries that a model wrote: judged by the guard, and kept on record."""

import time
from contextlib import suppress
from functools import partial

import anyio.to_thread
import msgspec
from msgspec.structs import replace

from unabridged.archive.store.compactions import list_compactions, record_compaction, renew_verdict
from unabridged.archive.store.database import BRIEF_WAIT
from unabridged.archive.store.event_rows import held_seqs
from unabridged.archive.store.sessions import log_paths
from unabridged.audit.client_summaries import client_summaries
from unabridged.audit.guard import JudgedSummary, guard
from unabridged.audit.mentions import pointers_in
from unabridged.audit.salvage import salvage_note
from unabridged.audit.verdict import GuardMode, GuardVerdict
from unabridged.errors import BusyError, NotFoundError
from unabridged.events import Compaction, Event, Ref, Session
from unabridged.facts.branches import history_until
from unabridged.sessions import reach
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history
from unabridged.text.tokens import count_tokens, count_total

CLIENT = "client"  # The modes of their records.
CHECKED = "checked"
_MOST_SESSIONS = 32  # That one summary points to.


async def compactions_of(context: Context, session: Session) -> list[Compaction]:
    """All of the session's compactions by number. The client's own are judged and recorded on first sight."""
    records = await list_compactions(await context.archive.reading(), session)
    records = [await _judged_again(context, session, each) if each.outdated else each for each in records]
    known = {record.summary_seq for record in records}
    events = (await context.transcripts.of(session)).events
    for event, span in client_summaries(events):
        if known.isdisjoint((event.seq, event.place)):
            verdict = await judge_event(context, session, event, span)
            replaced = [each.text for each in events if span.first <= each.place <= span.last]
            before, after = [await anyio.to_thread.run_sync(count_total, each) for each in (replaced, [event.text])]
            record = Compaction(span, CLIENT, event.text, before, after, event.time, event.seq, _encode(verdict))
            with suppress(BusyError):  # It can be judged again; a locked archive need not stop a read.
                async with context.archive.writing(BRIEF_WAIT) as db:
                    record = await record_compaction(db, session, record)
            records.append(record)
    return records


async def _judged_again(context: Context, session: Session, record: Compaction) -> Compaction:
    """An older release's verdict may ask for what was taken back."""
    old = verdict_of(record)
    if old is None or not record.text:
        return record
    summary = await _in_place(context, session, record.text, record.ref, record.summary_seq or record.ref.last + 1)
    verdict = await anyio.to_thread.run_sync(guard, summary, old.mode)
    record = replace(record, verdict=_encode(verdict), outdated=False)
    with suppress(BusyError):
        async with context.archive.writing(BRIEF_WAIT) as db:
            await renew_verdict(db, session, record)
    return record


def numbered(records: list[Compaction], number: int, session: Session) -> Compaction:
    for record in records:
        if record.number == number:
            return record
    raise NotFoundError(f"Session {session.handle} has no compaction {number}. `probe` without a number lists them.")


async def quarantined_seqs(context: Context, session: Session, seqs: set[int]) -> set[int]:
    """Those of these summary events that failed the guard."""
    records = await list_compactions(await context.archive.reading(), session)
    verdicts = {
        each.summary_seq: verdict_of(each) for each in records if each.summary_seq in seqs and not each.outdated
    }
    if seqs - verdicts.keys():
        for event, span in client_summaries((await context.transcripts.of(session)).events):
            if event.text and event.seq in seqs - verdicts.keys():
                judge = partial(_quick_verdict, context, session, event, span)
                state = session.revision, session.parent, session.hides and session.events
                verdicts[event.seq] = await context.memo.get(("verdict", event.ref), state, judge)
    return {seq for seq, verdict in verdicts.items() if seq and verdict and verdict.status == "quarantined"}


async def _quick_verdict(context: Context, session: Session, event: Event, span: Ref) -> GuardVerdict:
    summary = await _in_place(context, session, event.text, span, event.place)
    return await anyio.to_thread.run_sync(partial(guard, summary, "compat", trace=False))


async def latest_salvage(context: Context, session: Session) -> str | None:
    """The salvage note for the client's latest summary: empty if it lost nothing, None if there is none to read.

    For hooks: it records nothing, and so loads no vocabulary.
    """
    found = list(client_summaries((await context.transcripts.of(session)).events))
    if not found or not found[-1][0].text:
        return None
    event, span = found[-1]
    return salvage_note(await judge_event(context, session, event, span), span)


async def judge_summary(context: Context, session: Session, text: str, span: Ref, mode: GuardMode) -> GuardVerdict:
    """The verdict on a summary of `span` that was written just now. `text` is already masked."""
    summary = await _in_place(context, session, text, span, session.events + 1)
    return await anyio.to_thread.run_sync(guard, summary, mode)


async def record_checked(context: Context, session: Session, text: str, span: Ref, verdict: GuardVerdict) -> Compaction:
    """Keep a summary that was passed in to be judged, though it replaced nothing. Another project's is not kept."""
    transcript = await context.transcripts.of(session)
    before = await transcript.tokens()
    after = await anyio.to_thread.run_sync(count_tokens, text)
    record = Compaction(span, f"{CHECKED} ({verdict.mode})", text, before, after, time.time(), verdict=_encode(verdict))
    if not await reach.may_write(context, session):
        return record
    async with context.archive.writing() as db:
        return await record_compaction(db, session, record)


def verdict_of(record: Compaction) -> GuardVerdict | None:
    """None for a compaction that no model wrote."""
    return msgspec.json.decode(record.verdict, type=GuardVerdict) if record.verdict else None


async def judge_event(context: Context, session: Session, event: Event, span: Ref) -> GuardVerdict:
    """The verdict on a client's summary, by the history as it then stood."""
    if not event.text:
        return GuardVerdict("unreadable", "compat")
    summary = await _in_place(context, session, event.text, span, event.place)
    return await anyio.to_thread.run_sync(guard, summary, "compat")


async def _in_place(context: Context, session: Session, text: str, span: Ref, place: int) -> JudgedSummary:
    """The summary with the history before `place`, which is all that its writer could have seen."""
    db = await context.archive.reading()
    history = history_until(await load_history(context, session), place - 1)
    sizes = {session.handle: session.events}
    handles = dict.fromkeys(ref.session for ref in pointers_in(text, session.handle).values())
    others = await reach.readable_handles(context, [each for each in handles if each not in sizes][:_MOST_SESSIONS])
    sizes |= {handle: other.events for handle, other in others.items()}
    return JudgedSummary(
        text, span, history, sizes, [session.project, *await log_paths(db, session)], await held_seqs(db, session)
    )


def _encode(verdict: GuardVerdict) -> bytes:
    return msgspec.json.encode(verdict)

"""Replaces an archived session or a message list: runs the mode, probes the result and records it."""

import time
from collections.abc import Sequence

import anyio.to_thread
import msgspec

from unabridged.archive.ingest.supplied import save_lists
from unabridged.archive.store.compactions import record_compaction
from unabridged.compaction.messages.conversation import Conversation, Entry, json_tokens
from unabridged.compaction.messages.cuts import LEAST_CARD, choose_tail
from unabridged.compaction.messages.from_events import as_text, conversation_of
from unabridged.compaction.messages.manifest import NO_CHANGE
from unabridged.compaction.trims import Remembered, with_markers
from unabridged.events import MARK, Compaction, Ref, Session
from unabridged.replies import REPLY_BYTES
from unabridged.sessions.cards import make_card
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history, trimmed_history
from unabridged.text.shown import shown
from unabridged.text.tokens import count_tokens
from unabridged.threads import both
from unabridged.tools.compact.modes import FallBackError, Job, Mode, Result, run_mode
from unabridged.tools.compact.reply import CompactReply, VerdictLine
from unabridged.tools.probe.probing import probe_before_return


async def card_of_session(
    context: Context, session: Session, budget: int | None, requirement: str, preview: bool
) -> CompactReply:
    transcript = await context.transcripts.of(session)
    before, card = await both(transcript.tokens(), make_card(context, session, budget, requirement))
    record = Compaction(Ref(session.handle, 1, session.events), "card", card.text, before, card.tokens)
    await probe_before_return(context, session, record, card.anchors)
    return await _recorded(context, session, record, preview)


async def make_job(
    context: Context, session: Session, entries: Sequence[Entry], budget: int | None, requirement: str, operations: str
) -> Job:
    if entries:  # The list itself shows what earlier trims left.
        history = await load_history(context, session)
        conversation = Conversation(entries, history.events, json_tokens)
    else:
        history, removals = await trimmed_history(context, session)
        conversation = await anyio.to_thread.run_sync(
            conversation_of, with_markers(history.events, removals), session.handle
        )
    return Job(context, session, conversation, history.anchors, budget, requirement, operations)


async def compact_session(job: Job, mode: Mode, preview: bool) -> CompactReply:
    """A mode other than `card`, on an archived session."""
    context, session, before = job.context, job.session, job.conversation
    head = _head(mode, session)
    head_tokens = count_tokens(head + "\n")
    asked, job.budget = job.budget, job.budget and max(1, job.budget - head_tokens)
    try:
        result = Result(before) if _fits_already(job, mode) else await run_mode(job, mode)
    except FallBackError as error:
        reply = await card_of_session(context, session, asked, job.requirement, preview)
        reply.reason = _fell_back(mode, error)
        return reply
    is_smaller = result.conversation.tokens < before.tokens
    reply = await _finish(job, mode, result, preview) if is_smaller else _unchanged(job, mode, _why_not(job, result))
    reply.text = f"{head}\n{as_text(result.conversation if is_smaller else before, session.handle)}"
    reply.tokens_before += head_tokens
    reply.tokens_after += head_tokens
    if not asked and not context.caller.structured and len(reply.text.encode()) > REPLY_BYTES // 2:
        reply.text = ""
        again = f'operations="{NO_CHANGE}" and ' if mode == "trim" and not preview else ""
        job.notices.append(f"The text is long. To see it, call again with {again}budget={reply.tokens_after + 200}.")
    return reply


async def compact_messages(job: Job, mode: Mode, preview: bool) -> CompactReply:
    before, reason = job.conversation, None
    result: Result | None = Result(before) if _fits_already(job, mode) else None
    if result is None and mode != "card":
        try:
            result = await run_mode(job, mode)
        except FallBackError as error:
            mode, reason = "card", _fell_back(mode, error)
    try:
        result = result or await _card_and_tail(job)
    except FallBackError as error:
        result, reason = Result(before), f"The input comes back: {error}."
    if result.conversation.tokens < before.tokens:
        reply, after = await _finish(job, mode, result, preview), result.conversation
        reply.reason = reason
        async with job.context.archive.writing() as db:
            await save_lists(db, job.session, [[slot for _, slot in each.entries] for each in (before, after)])
    else:
        reply, after = _unchanged(job, mode, reason or _why_not(job, result)), before
    reply.messages = [message for message, _ in after.entries]
    reply.refs, reply.returned_refs = ([slot.ref and str(slot.ref) for _, slot in c.entries] for c in (before, after))
    return reply


async def _card_and_tail(job: Job) -> Result:
    conversation, budget = job.conversation, job.budget or job.context.settings.budget
    start, kept = choose_tail(conversation, budget)
    replaced = conversation.covered(0, start)
    if kept + LEAST_CARD > budget or replaced is None:
        raise FallBackError(
            f"its pinned messages (system messages, and calls that await results) have {kept:,} tokens, "
            f"a card needs {LEAST_CARD} more, and the budget is {budget:,}"
        )
    room = int(0.92 * (min(budget, conversation.tokens - 1) - kept))  # As JSON, a card's quotes and lines take more.
    while room >= LEAST_CARD // 2:
        card = await make_card(job.context, job.session, room, job.requirement, until=replaced)
        result = conversation.replace_span(0, start, card.text)
        if result.tokens <= budget:
            return Result(result, card.text, replaced, anchors=card.anchors)
        room -= result.tokens - budget
    raise FallBackError("a card would be no smaller")


def _fits_already(job: Job, mode: Mode) -> bool:
    """A list that fits is left alone, so that the prompt cache lasts from one compaction to the next."""
    budget = job.budget or (job.context.settings.budget if mode == "card" else 0)
    return mode in ("card", "prune") and job.conversation.tokens <= budget


def _why_not(job: Job, result: Result) -> str:
    if result.conversation is job.conversation:
        return f"The input comes back: its {job.conversation.tokens:,} tokens are within the budget."
    return f"The input comes back: the result would be no smaller, at {result.conversation.tokens:,} tokens."


def _fell_back(mode: Mode, error: FallBackError) -> str:
    return f"Fell back from {mode} to card: {error}."


def _head(mode: Mode, session: Session) -> str:
    return f"{MARK}{mode} {Ref(session.handle, 1, session.events)}"


def _unchanged(job: Job, mode: Mode, reason: str) -> CompactReply:
    size = job.conversation.tokens
    return CompactReply(
        session=job.session.handle, mode=mode, text="", moved=None, tokens_before=size, tokens_after=size, reason=reason
    )


async def _finish(job: Job, mode: Mode, result: Result, preview: bool) -> CompactReply:
    session, replaced = job.session, result.replaced
    span = replaced if replaced and replaced.session == session.handle else Ref(session.handle, 1, session.events)
    text = result.text if span is replaced else "\n".join([_head(mode, session), *_own_texts(result.conversation)])
    record = Compaction(span, mode, shown(text), job.conversation.tokens, result.conversation.tokens)
    record.verdict = msgspec.json.encode(result.verdict) if result.verdict else None
    record.detail = msgspec.json.encode(Remembered(session.events, result.removals))
    await probe_before_return(job.context, session, record, result.anchors)
    reply = await _recorded(job.context, session, record, preview)
    reply.text, reply.verdicts = result.text, [VerdictLine.of(*each) for each in result.scores.items()]
    if result.verdict:
        reply.status, reply.reasons = result.verdict.status, result.verdict.reasons
    return reply


def _own_texts(conversation: Conversation) -> list[str]:
    return [message["content"] for message, slot in conversation.entries if slot.ours]


async def _recorded(context: Context, session: Session, record: Compaction, preview: bool) -> CompactReply:
    if not preview:
        record.time = time.time()
        async with context.archive.writing() as db:
            record = await record_compaction(db, session, record)
    return CompactReply(
        session=session.handle,
        mode=record.mode,
        text=record.text,
        moved=str(record.ref if session.events or not session.parent else Ref(session.parent, 1, session.parent_seq)),
        tokens_before=record.tokens_before,
        tokens_after=record.tokens_after,
        compaction=record.number or None,
    )

"""Checks a compaction, records it and gives its receipt."""

import time
from collections.abc import Sequence

import msgspec

from unabridged.archive.store.compactions import record_compaction
from unabridged.compaction.messages.conversation import Conversation
from unabridged.compaction.trims import StoredRemovals
from unabridged.events import MARK, Compaction, Ref, Session
from unabridged.text.shown import shown
from unabridged.tools.compact.modes import ModeResult
from unabridged.tools.compact.reply import CompactReply, VerdictLine
from unabridged.tools.compact.request import CompactCall, CompactMode
from unabridged.tools.probe.probing import probe_before_return


def head_of(mode: CompactMode, session: Session) -> str:
    return f"{MARK}{mode} {Ref(session.handle, 1, session.events)}"


async def settle(call: CompactCall, before: Conversation, result: ModeResult) -> CompactReply:
    """Record a result that is smaller. Otherwise the reply has no `moved`, and says why."""
    session, after, replaced = call.session, result.conversation, result.replaced
    if after.tokens >= before.tokens:
        size = before.tokens
        reply = CompactReply(
            session=session.handle, mode=result.mode, text="", moved=None, tokens_before=size, tokens_after=size
        )
        reply.reason = f"The input comes back: the result would be no smaller, at {after.tokens:,} tokens."
        return result.told_in(reply)
    span = replaced if replaced and replaced.session == session.handle else Ref(session.handle, 1, session.events)
    ours = (message["content"] for message, slot in after.entries if slot.ours)
    text = result.text if span is replaced else "\n".join([head_of(result.mode, session), *ours])
    compaction = Compaction(span, result.mode, shown(text), before.tokens, after.tokens)
    compaction.verdict = msgspec.json.encode(result.verdict) if result.verdict else None
    compaction.detail = msgspec.json.encode(StoredRemovals(session.events, list(result.removals)))
    reply = await record(call, compaction, result.anchors)
    reply.text, reply.verdicts = result.text, [VerdictLine.of(*each) for each in result.scores.items()]
    if result.verdict:
        reply.status, reply.reasons = result.verdict.status, result.verdict.reasons
    return result.told_in(reply)


async def record(call: CompactCall, compaction: Compaction, anchors: Sequence[tuple[str, Ref]]) -> CompactReply:
    """Check its range and pointers and, unless it is a preview, store it."""
    context, request, session, _ = call
    await probe_before_return(context, session, compaction, anchors)
    if not request.preview:
        compaction.time = time.time()
        async with context.archive.writing() as db:
            compaction = await record_compaction(db, session, compaction)
    inherited = session.parent and not session.events and Ref(session.parent, 1, session.parent_seq)
    return CompactReply(
        session=session.handle,
        mode=compaction.mode,
        text=compaction.text,
        moved=str(inherited or compaction.ref),
        tokens_before=compaction.tokens_before,
        tokens_after=compaction.tokens_after,
        compaction=compaction.number or None,
    )

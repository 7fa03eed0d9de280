"""Compacts an archived session into text."""

import anyio.to_thread

from unabridged.compaction.messages.from_events import as_text, conversation_of
from unabridged.compaction.messages.manifest import NO_CHANGE
from unabridged.compaction.trims import with_markers
from unabridged.events import Compaction, Ref
from unabridged.replies import REPLY_BYTES
from unabridged.sessions.cards import make_card
from unabridged.sessions.history import trimmed_history
from unabridged.text.tokens import count_tokens
from unabridged.threads import both
from unabridged.tools.compact.modes import BudgetedConversation, ModeResult, run_mode
from unabridged.tools.compact.recording import head_of, record, settle
from unabridged.tools.compact.reply import CompactReply
from unabridged.tools.compact.request import CompactCall

_BUDGET_MARGIN = 200  # Tokens that a second call may need beyond the first.


async def compact_session(call: CompactCall) -> CompactReply:
    context, request, session, _ = call
    if request.mode == "card":
        return await _card(call)
    history, removals = await trimmed_history(context, session)
    before = await anyio.to_thread.run_sync(conversation_of, with_markers(history.events, removals), session.handle)
    head = head_of(request.mode, session)
    head_tokens = count_tokens(head + "\n")
    budget = request.budget and max(1, request.budget - head_tokens)
    if request.mode == "prune" and before.tokens <= (budget or 0):
        result = ModeResult.within_budget(request.mode, before)
    else:
        result = await run_mode(call, BudgetedConversation(before, budget))
    if result.mode == "card":
        return result.told_in(await _card(call))
    reply = await settle(call, before, result)
    reply.text = f"{head}\n{as_text(result.conversation if reply.moved else before, session.handle)}"
    reply.tokens_before += head_tokens
    reply.tokens_after += head_tokens
    if not request.budget and not context.caller.structured and len(reply.text.encode()) > REPLY_BYTES // 2:
        again = f'operations="{NO_CHANGE}" and ' if request.mode == "trim" and not request.preview else ""
        needed, reply.text = reply.tokens_after + _BUDGET_MARGIN, ""
        reply.notices.append(f"The text is long. To see it, call again with {again}budget={needed}.")
    return reply


async def _card(call: CompactCall) -> CompactReply:
    context, request, session, pending = call
    writing = make_card(context, session, request.budget, request.requirement, pending=pending)
    before, card = await both(_tokens_of(call), writing)
    compaction = Compaction(Ref(session.handle, 1, session.events), "card", card.text, before, card.tokens)
    reply = await record(call, compaction, card.anchors)
    reply.explanation = card.explanation() if request.explain else None
    return reply


async def _tokens_of(call: CompactCall) -> int:
    context, _, session, _ = call
    return await (await context.transcripts.of(session)).tokens() if session.events else 0

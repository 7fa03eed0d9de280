"""Compacts a program's message list into a list that its API accepts."""

from unabridged.archive.ingest.supplied import load_lists, save_lists
from unabridged.compaction.messages.conversation import Conversation, json_tokens
from unabridged.compaction.messages.cuts import FAIR_CARD, LEAST_CARD, choose_tail
from unabridged.compaction.messages.threads import Lists, ThreadState, prefix_of, with_prefix
from unabridged.compaction.messages.validity import made_valid, must_wait
from unabridged.events import Ref
from unabridged.sessions.cards import make_card
from unabridged.sessions.history import load_history
from unabridged.tools.compact.modes import BudgetedConversation, ModeResult, run_mode
from unabridged.tools.compact.recording import settle
from unabridged.tools.compact.reply import CompactReply
from unabridged.tools.compact.request import CompactCall
from unabridged.tools.compact.supplied import SuppliedList

# We cannot know the window of a program that gives no limit, so its list gets less than a session's card does.
DEFAULT_BUDGET = 3000
_TRIGGER_SHARE = 0.2  # The budget, where only a trigger is given.
_CARD_SHARE = 0.25  # Of the budget, for a card beside messages that are over it by themselves.
_AS_JSON = 0.92  # A card's quotes and line breaks take more tokens once they are escaped.
_MOST_ORPHANS = 5
_WAITING = "Claude's thinking must stay intact until its calls have results. Send the list again with them"


async def compact_list(call: CompactCall, supplied: SuppliedList) -> CompactReply:
    sent = Conversation(supplied.entries, [], json_tokens)
    thread, trigger = supplied.thread, _trigger(call)
    before = with_prefix(thread, sent, trigger) if thread and sent.tokens > trigger else sent
    result = await _shrink(call, before)
    reply = await settle(call, before, result)
    after = result.conversation if reply.moved else before
    if reply.moved:
        await _remember(call, thread, sent, after)
    elif before is not sent:
        reply.tokens_before = sent.tokens
        reply.reason = f"The last compaction is used again. {reply.reason}"
    reply.messages = [message for message, _ in after.entries]
    reply.refs, reply.returned_refs = ([slot.ref and str(slot.ref) for _, slot in c.entries] for c in (sent, after))
    reply.origins = _origins(sent, after)
    reply.notices += [
        f"messages[{orphan.at}] holds a result with no call in the list (id {orphan.part.call_id[:60]!r})."
        for orphan in sent.orphans[-_MOST_ORPHANS:]
    ]
    return reply


def _card_budget(call: CompactCall) -> int:
    request = call.request
    from_trigger = request.trigger and max(1, int(_TRIGGER_SHARE * request.trigger))
    return request.budget or from_trigger or call.context.settings.budget or DEFAULT_BUDGET


def _trigger(call: CompactCall) -> int:
    """A list of at most this size is left alone, so that the prompt cache lasts from one compaction to the next."""
    request = call.request
    limits = {"card": _card_budget(call), "prune": request.budget or 0}
    return request.trigger or limits.get(request.mode, 0)


async def _shrink(call: CompactCall, before: Conversation) -> ModeResult:
    context, request, session, _ = call
    if before.tokens <= _trigger(call):
        return ModeResult.within_budget(request.mode, before, "trigger" if request.trigger else "budget")
    if must_wait(before):
        return ModeResult.refused(request.mode, before, _WAITING)
    history = await load_history(context, session)  # The list itself shows what earlier trims left.
    before, result = Conversation(before.entries, history.events, json_tokens), ModeResult("card", before)
    if request.mode != "card":
        budget = _card_budget(call) if request.trigger else request.budget
        result = await run_mode(call, BudgetedConversation(before, budget))
    if result.mode == "card":
        result = result.followed_by(await _card_and_tail(call, before))
    return result._replace(conversation=made_valid(before, result.conversation))


async def _card_and_tail(call: CompactCall, before: Conversation) -> ModeResult:
    context, request, session, pending = call
    budget = _card_budget(call)
    start, kept, prompts = choose_tail(before, budget)
    pinned = sum(before.entries[at].slot.tokens for at in before.lasting)
    if pinned + LEAST_CARD > budget and not request.trigger:
        sizes = f"have {pinned:,} tokens, a card needs {LEAST_CARD} more, and the budget is {budget:,}"
        return ModeResult.refused("card", before, f"its pinned messages (system messages and opaque items) {sizes}")
    replaced = before.covered(0, start)
    if replaced is None:
        return ModeResult.refused("card", before, f"the model has yet to see it, and all {kept:,} tokens must stay")
    limit = budget if kept + LEAST_CARD <= budget else _limit_beyond(budget, kept, request.trigger)
    room = int(_AS_JSON * (min(limit, before.tokens - 1) - kept))
    while room >= LEAST_CARD // 2:
        card = await make_card(context, session, room, request.requirement, until=replaced, pending=pending)
        after = before.replace_span(0, start, card.text, prompts)
        if after.tokens <= limit:
            reason = _over_budget(kept, budget) if after.tokens > budget else ""
            return ModeResult("card", after, reason, text=card.text, replaced=replaced, anchors=card.anchors)
        room -= after.tokens - limit
    return ModeResult.refused("card", before, f"a card would be no smaller. {_over_budget(kept, budget)}".rstrip(". "))


def _limit_beyond(budget: int, kept: int, trigger: int | None) -> int:
    """The size to aim at when what must stay leaves no room for a card."""
    limit = kept + max(FAIR_CARD, int(_CARD_SHARE * budget))
    return min(limit, trigger) if trigger and kept + LEAST_CARD <= trigger else limit


def _over_budget(kept: int, budget: int) -> str:
    stays = f"{kept:,} tokens must stay whole (what the model has not seen, system messages and opaque items)"
    return f"The list is over the budget of {budget:,}: {stays}." if kept + LEAST_CARD > budget else ""


async def _remember(call: CompactCall, thread: ThreadState | None, sent: Conversation, after: Conversation) -> None:
    """Store what was returned, to know it in the next list."""
    context, request, session, _ = call
    if thread and request.preview:
        return
    async with context.archive.writing() as db:
        if thread:
            lists = await load_lists(db, session)  # Another call may have moved the thread on meanwhile.
            lists = lists.with_prefix(prefix_of(thread, sent, after))
        else:
            lists = Lists(sent.slots, after.slots)
        await save_lists(db, session, lists)


def _origins(sent: Conversation, after: Conversation) -> list[int | None]:
    same = {id(message): at for at, (message, _) in enumerate(sent.entries)}
    edited: dict[Ref | None, int] = {slot.ref: at for at, (_, slot) in enumerate(sent.entries) if slot.ref}
    return [same.get(id(message), None if slot.ours else edited.get(slot.ref)) for message, slot in after.entries]

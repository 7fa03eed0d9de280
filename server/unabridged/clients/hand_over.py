"""Writes what takes the place of a host's summary: the card, and how many of the newest messages stay."""

import time
from pathlib import Path

import anyio.to_thread

from unabridged.archive.read.integrity import verify_range
from unabridged.archive.store.compactions import record_compaction
from unabridged.clients.archiving import WITHOUT_ARCHIVE, archive_messages, catch_up, in_any_archive, in_archive
from unabridged.clients.host import HandOver, HookCall, HostConversation
from unabridged.clients.kept import count_kept, is_mid_turn
from unabridged.clients.verbatim import last_step_lines, plan_lines, skill_lines
from unabridged.compaction.card.write import Card
from unabridged.errors import BadInputError, NotFoundError
from unabridged.events import OPENING, Compaction, Event, Kind, Outcome, Ref, Session, pair_calls
from unabridged.sessions.cards import DEFAULT_BUDGET, make_card
from unabridged.sessions.context import Context
from unabridged.sessions.history import load_history
from unabridged.text.tokens import count_total
from unabridged.threads import both

GO_ON = "This came in the middle of a turn. Go on with the work from where it stands, without a recap or a question."
_LOCK_WAIT = 10.0  # A summariser takes far longer.
_WINDOW_SHARE = 0.125  # The most of a small context that a card may take.
_WRITTEN = (Kind.REPLY, Kind.CALL)
_SPOKEN = (*_WRITTEN, Kind.PROMPT, Kind.RESULT)


def hand_over(conversation: HostConversation, call: HookCall) -> tuple[HandOver, int]:
    """Also gives the tokens that no summariser had to read."""
    keep = count_kept(conversation.messages, call.window)

    async def work(context: Context) -> tuple[HandOver, int]:
        if conversation.log:
            session = (await catch_up(context, conversation.log)).session
        elif replaced := conversation.records[: len(conversation.records) - keep]:
            session = await archive_messages(context, replaced, call.project)
        else:
            raise BadInputError("the host gave neither a log nor any message to replace")
        events = (await load_history(context, session)).events
        _need_the_start(events)
        carded = _up_to(events, conversation.ends_at) if conversation.ends_at else events
        is_working = is_mid_turn(conversation.messages)
        if is_working and conversation.log:  # The last step stays as it is, so the card need not quote it.
            carded = carded[: _last_step(carded)]
        text, tokens = await _recorded_card(context, session, call, _cut(events, carded))
        skills = skill_lines(carded, session.handle) if conversation.restates_skills else []
        text = "\n".join([with_notice(text, GO_ON) if is_working else text, *skills, *plan_lines(conversation.plan)])
        return HandOver(text, keep, session.handle), tokens

    return in_archive(work, _LOCK_WAIT)


def fill_window(log: Path, call: HookCall) -> tuple[HandOver, int, str]:
    """For a host that keeps no message and has no summary to fall back on. The third value is any trouble."""

    async def work(context: Context) -> tuple[HandOver, int]:
        session = (await catch_up(context, log)).session
        events = (await load_history(context, session)).events
        start = _last_step(events)
        text, tokens = await _recorded_card(context, session, call, _cut(events, events[:start]))
        if step := events[start:]:
            was_stopped = any(event.detail.outcome in (Outcome.INTERRUPTED, Outcome.REJECTED) for event in step)
            text = text if was_stopped else with_notice(text, GO_ON)
            text = "\n".join([text, *last_step_lines(step, session.handle)])
        return HandOver(text, 0, session.handle), tokens

    (result, tokens), trouble = in_any_archive(work, _LOCK_WAIT)
    return result._replace(text=with_notice(result.text, WITHOUT_ARCHIVE)) if trouble else result, tokens, trouble


def with_notice(card: str, notice: str) -> str:
    """It goes in the card's head: whatever follows a card in a user's message is read as the user's words."""
    head, heading, rest = card.partition("\n## ")
    return f"{head}\n{notice}{heading}{rest}"


def _need_the_start(events: list[Event]) -> None:
    """A card is never made from an earlier one, so a history that opens with a card would lose all that it says."""
    first = next((event for event in events if event.kind in _SPOKEN or OPENING.match(event.text)), None)
    opening = OPENING.match(first.text) if first and first.kind not in _SPOKEN else None
    if opening and opening["session"] and all(event.session != opening["session"] for event in events):
        raise NotFoundError(f"the conversation goes on from {opening['session']}, whose events are not in its history")


def _up_to(events: list[Event], newest: float) -> list[Event]:
    later = (at for at, event in enumerate(events) if event.kind in _SPOKEN and (event.time or 0) > newest)
    if not (start := events[: next(later, len(events))]):
        raise BadInputError("the log does not hold the start of this conversation")
    return start


def _last_step(events: list[Event]) -> int:
    """Where the calls begin whose results the model has not seen. With no such result, the end."""
    wrote = max((at for at, event in enumerate(events) if event.kind in _WRITTEN), default=len(events))
    unseen = {event.ref for event in events[wrote + 1 :] if event.kind is Kind.RESULT}
    calls = {step.call.ref for step in pair_calls(events) if step.result and step.result.ref in unseen}
    return next((at for at, event in enumerate(events) if at and event.ref in calls), len(events))


def _cut(events: list[Event], carded: list[Event]) -> Ref | None:
    return Ref(carded[-1].session, 1, carded[-1].place) if len(carded) < len(events) else None


async def _fitting_card(context: Context, session: Session, call: HookCall, until: Ref | None) -> Card:
    budget = context.settings.budget or DEFAULT_BUDGET
    budget = min(budget, int(call.window * _WINDOW_SHARE) or budget)
    while True:
        card = await make_card(context, session, budget, call.requirement, until=until)
        size = len(with_notice(card.text, GO_ON).encode("utf-16-le", "surrogatepass")) // 2  # As JavaScript counts.
        if not call.most_characters or size <= call.most_characters:
            return card
        if not (budget := int(0.98 * min(budget, card.tokens) * call.most_characters / size)):
            raise BadInputError(f"no card fits in the {call.most_characters:,} characters that the host allows")


async def _recorded_card(context: Context, session: Session, call: HookCall, until: Ref | None) -> tuple[str, int]:
    """The card, and the tokens that it replaces. Nothing is replaced unless all of it can be read back."""
    writing = _fitting_card(context, session, call, until)
    before, card = await both(_tokens_in_context(context, session, call), writing)
    await verify_range(await context.archive.reading(), session, 1, session.events)
    span = Ref(session.handle, 1, until.last if until and until.session == session.handle else session.events)
    async with context.archive.writing() as db:
        await record_compaction(db, session, Compaction(span, "card", card.text, before, card.tokens, time.time()))
    return card.text, before


async def _tokens_in_context(context: Context, session: Session, call: HookCall) -> int:
    """As the host states them, or else those of the events since the compaction before this one."""
    if call.tokens:
        return call.tokens
    events = (await context.transcripts.of(session)).events
    work = max((at for at, event in enumerate(events) if event.kind in _WRITTEN), default=0)
    start = max((at for at in range(work) if _opens_window(events[at])), default=0)
    return await anyio.to_thread.run_sync(count_total, [event.text for event in events[start:]])


def _opens_window(event: Event) -> bool:
    return event.kind is Kind.SUMMARY or (event.kind is not Kind.RESULT and bool(OPENING.match(event.text)))

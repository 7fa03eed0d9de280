"""Prune, trim and summary on a conversation. Where one cannot do it, its result asks for a card."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import anyio.to_thread

from unabridged.audit.salvage import salvage_note
from unabridged.audit.verdict import Verdict
from unabridged.compaction.card.lines import quote
from unabridged.compaction.messages.conversation import Conversation
from unabridged.compaction.messages.cuts import KEPT_TURNS, middle_of
from unabridged.compaction.messages.judge import Judge
from unabridged.compaction.messages.manifest import read_manifest
from unabridged.compaction.messages.prune import (
    LEAST_SAVING,
    Candidate,
    Scores,
    find_candidates,
    pinned_messages,
    prune,
)
from unabridged.compaction.messages.trim import trim
from unabridged.compaction.trims import Removal
from unabridged.errors import BadInputError
from unabridged.events import MARK, Ref
from unabridged.models.directed import lines_left_out, model_operations, model_summary
from unabridged.models.jev import judge_with_jev
from unabridged.models.usage import ModelError, Usage
from unabridged.sessions.summaries import judge_summary
from unabridged.text.shown import shown
from unabridged.text.words import key_words
from unabridged.tools.compact.reply import CompactReply
from unabridged.tools.compact.request import Compacting, Mode

_PRUNE_TARGET = 0.5  # Of the tokens. Pruning deep makes the next prune, and its cold cache read, come late.
_LEAST_MODEL_SAVING = 0.1


class Room(NamedTuple):
    """A conversation, and the most tokens that may be left of it."""

    conversation: Conversation
    budget: int | None

    def fits(self, result: Conversation, least_saving: float) -> bool:
        return result.tokens <= min(self.budget or result.tokens, (1 - least_saving) * self.conversation.tokens)

    def too_large(self, result: Conversation) -> str:
        is_over = self.budget and result.tokens > self.budget
        limit = f"the budget is {self.budget:,}" if is_over else "that saves too little"
        return f"it left {result.tokens:,} of {self.conversation.tokens:,} tokens, and {limit}"


class Result(NamedTuple):
    mode: Mode
    conversation: Conversation
    reason: str = ""  # Why it is not what was asked for.
    notices: Sequence[str] = ()
    model_tokens: int = 0
    text: str = ""  # The card or summary, where there is one.
    replaced: Ref | None = None  # What that stands for.
    anchors: Sequence[tuple[str, Ref]] = ()  # That a card lists.
    scores: Mapping[Candidate, Scores] = {}
    removals: Sequence[Removal] = ()
    verdict: Verdict | None = None

    @classmethod
    def refused(cls, mode: Mode, conversation: Conversation, cause: str) -> Self:
        return cls(mode, conversation, f"The input comes back: {cause}.")

    @classmethod
    def within_budget(cls, mode: Mode, conversation: Conversation, limit: str = "budget") -> Self:
        return cls.refused(mode, conversation, f"its {conversation.tokens:,} tokens are within the {limit}")

    def followed_by(self, card: "Result") -> "Result":
        """The card that was made in place of this, with what this has to tell."""
        reason = f"{self.reason} {card.reason}".strip()
        return card._replace(reason=reason, notices=self.notices, model_tokens=self.model_tokens)

    def told_in(self, reply: CompactReply) -> CompactReply:
        told = {"reason": self.reason or reply.reason, "notices": [*self.notices], "model_tokens": self.model_tokens}
        return reply.model_copy(update=told)


async def run_mode(compacting: Compacting, room: Room) -> Result:
    mode, usage = compacting.request.mode, Usage()
    try:
        if mode == "prune":
            result = await _prune(compacting, room, usage)
        else:
            result = await (_trim if mode == "trim" else _summary)(compacting, room, usage)
    except ModelError as error:
        result = _fall_back(mode, room, str(error))
    return result._replace(model_tokens=usage.tokens)


def _fall_back(mode: Mode, room: Room, cause: str) -> Result:
    return Result("card", room.conversation, f"Fell back from {mode} to card: {cause}.")


async def _prune(compacting: Compacting, room: Room, usage: Usage) -> Result:
    (conversation, budget), settings, requirement = room, compacting.context.settings, compacting.request.requirement
    pinned = sum(conversation.entries[at].slot.tokens for at in pinned_messages(conversation))
    if budget and pinned > budget:
        cause = f"its pinned messages alone have {pinned:,} tokens, and the budget is {budget:,}"
        return _fall_back("prune", room, cause)
    new, every = (find_candidates(conversation, again=again) for again in (False, True))
    notices = []
    if settings.judge == "jev" and new:
        try:
            scores = await judge_with_jev(settings, usage, conversation, new, requirement)
            if room.fits(pruned := prune(conversation, scores), LEAST_SAVING):
                return Result("prune", pruned, scores=scores)
            notices.append(f"Code judged in place of Jev: {room.too_large(pruned)}.")
        except ModelError as error:
            notices.append(f"Code judged in place of Jev: {error}.")
    for candidates in [new, every] if len(every) > len(new) else [new]:
        result = await anyio.to_thread.run_sync(_prune_by_code, room, candidates, requirement)
        if room.fits(result.conversation, LEAST_SAVING):
            return result._replace(notices=notices)
    return _fall_back("prune", room, room.too_large(result.conversation))._replace(notices=notices)


def _prune_by_code(room: Room, candidates: list[Candidate], requirement: str) -> Result:
    """The judge only estimates sizes, so where it misses it is given less room."""
    conversation, budget = room
    ceiling = int((1 - LEAST_SAVING) * conversation.tokens)
    goal = target = min(budget, ceiling) if budget else int(_PRUNE_TARGET * conversation.tokens)
    judge = Judge(conversation, candidates, key_words(requirement))
    for attempt in range(1, 5):
        scores = judge.scores(target)
        if room.fits(pruned := prune(conversation, scores), LEAST_SAVING):
            break
        target = target - attempt * (pruned.tokens - goal + goal // 50) if attempt < 3 else 0
    return Result("prune", pruned, scores=scores)


async def _trim(compacting: Compacting, room: Room, usage: Usage) -> Result:
    (context, request, session, _), conversation = compacting, room.conversation
    if request.operations:
        operations = read_manifest(request.operations, session.handle)
        trimmed = trim(conversation, operations, request.requirement, "the agent")
        if room.budget and trimmed.conversation.tokens > room.budget:
            raise BadInputError(f"Nothing was trimmed: {room.too_large(trimmed.conversation)}. Remove more.")
    else:
        operations = await model_operations(context.settings, usage, conversation, session.handle, request.requirement)
        try:
            trimmed = trim(conversation, operations, request.requirement, "a model")
        except BadInputError as error:
            raise ModelError(f"the model's answer is malformed: {error}") from None
        if not room.fits(trimmed.conversation, _LEAST_MODEL_SAVING if operations else 0):
            return _fall_back("trim", room, room.too_large(trimmed.conversation))
    return Result("trim", trimmed.conversation, notices=trimmed.notices, removals=trimmed.removals)


async def _summary(compacting: Compacting, room: Room, usage: Usage) -> Result:
    (context, request, session, _), conversation = compacting, room.conversation
    middle = middle_of(conversation)
    span = middle and conversation.covered(*middle)
    if not middle or not span:
        return _fall_back("summary", room, f"nothing lies between the first and the last {KEPT_TURNS} user turns")
    events, notices = conversation.events_between(*middle), []
    summary = await model_summary(context.settings, usage, events, session.handle, request.requirement)
    verdict = await judge_summary(context, session, summary, span, "enforce")
    lines = [f"{MARK}summary of {span}, written by a model. In full: read_event, search."]
    lines += [f"Requirement: {quote(shown(request.requirement))}"] if request.requirement else []
    lines.append(summary)
    if left_out := lines_left_out(summary, events):
        lines.append("The user's lines that it left out:")
        lines += [f"{ref.seen_from(session.handle)} {line}" for ref, line in left_out]
        notices.append(f"The model left out {len(left_out)} of the user's lines, and code put them back.")
    text = "\n".join(filter(None, [*lines, salvage_note(verdict, span)]))
    if not room.fits(summarised := conversation.replace_span(*middle, text), _LEAST_MODEL_SAVING):
        return _fall_back("summary", room, room.too_large(summarised))
    return Result("summary", summarised, notices=notices, text=text, replaced=span, verdict=verdict)

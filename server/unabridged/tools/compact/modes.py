"""Prune, trim and summary on a conversation. Where one cannot do it, its result asks for a card."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import anyio.to_thread

from unabridged.audit.salvage import salvage_note
from unabridged.audit.verdict import GuardVerdict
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
from unabridged.models.usage import ModelError, ModelUsage
from unabridged.sessions.summaries import judge_summary
from unabridged.text.shown import shown
from unabridged.text.words import key_words
from unabridged.tools.compact.reply import CompactReply
from unabridged.tools.compact.request import CompactCall, CompactMode

_PRUNE_TARGET = 0.5  # Of the tokens. Pruning deep makes the next prune, and its cold cache read, come late.
_LEAST_MODEL_SAVING = 0.1


class BudgetedConversation(NamedTuple):
    """A conversation, and the most tokens that may be left of it."""

    conversation: Conversation
    budget: int | None

    def fits(self, result: Conversation, least_saving: float) -> bool:
        return result.tokens <= min(self.budget or result.tokens, (1 - least_saving) * self.conversation.tokens)

    def too_large(self, result: Conversation) -> str:
        is_over = self.budget and result.tokens > self.budget
        limit = f"the budget is {self.budget:,}" if is_over else "that saves too little"
        return f"it left {result.tokens:,} of {self.conversation.tokens:,} tokens, and {limit}"


class ModeResult(NamedTuple):
    mode: CompactMode
    conversation: Conversation
    reason: str = ""  # Why it is not what was asked for.
    notices: Sequence[str] = ()
    model_tokens: int = 0
    text: str = ""  # The card or summary, where there is one.
    replaced: Ref | None = None  # What that stands for.
    anchors: Sequence[tuple[str, Ref]] = ()  # That a card lists.
    scores: Mapping[Candidate, Scores] = {}
    removals: Sequence[Removal] = ()
    verdict: GuardVerdict | None = None

    @classmethod
    def refused(cls, mode: CompactMode, conversation: Conversation, cause: str) -> Self:
        return cls(mode, conversation, f"The input comes back: {cause}.")

    @classmethod
    def within_budget(cls, mode: CompactMode, conversation: Conversation, limit: str = "budget") -> Self:
        return cls.refused(mode, conversation, f"its {conversation.tokens:,} tokens are within the {limit}")

    def followed_by(self, card: "ModeResult") -> "ModeResult":
        """The card that was made in place of this, with what this has to tell."""
        reason = f"{self.reason} {card.reason}".strip()
        return card._replace(reason=reason, notices=self.notices, model_tokens=self.model_tokens)

    def told_in(self, reply: CompactReply) -> CompactReply:
        told = {"reason": self.reason or reply.reason, "notices": [*self.notices], "model_tokens": self.model_tokens}
        return reply.model_copy(update=told)


async def run_mode(call: CompactCall, budgeted: BudgetedConversation) -> ModeResult:
    mode, usage = call.request.mode, ModelUsage()
    try:
        if mode == "prune":
            result = await _prune(call, budgeted, usage)
        else:
            result = await (_trim if mode == "trim" else _summary)(call, budgeted, usage)
    except ModelError as error:
        result = _fall_back(mode, budgeted, str(error))
    return result._replace(model_tokens=usage.tokens)


def _fall_back(mode: CompactMode, budgeted: BudgetedConversation, cause: str) -> ModeResult:
    return ModeResult("card", budgeted.conversation, f"Fell back from {mode} to card: {cause}.")


async def _prune(call: CompactCall, budgeted: BudgetedConversation, usage: ModelUsage) -> ModeResult:
    (conversation, budget), settings, requirement = budgeted, call.context.settings, call.request.requirement
    pinned = sum(conversation.entries[at].slot.tokens for at in pinned_messages(conversation))
    if budget and pinned > budget:
        cause = f"its pinned messages alone have {pinned:,} tokens, and the budget is {budget:,}"
        return _fall_back("prune", budgeted, cause)
    new, every = (find_candidates(conversation, again=again) for again in (False, True))
    notices = []
    if settings.judge == "jev" and new:
        try:
            scores = await judge_with_jev(settings, usage, conversation, new, requirement)
            if budgeted.fits(pruned := prune(conversation, scores), LEAST_SAVING):
                return ModeResult("prune", pruned, scores=scores)
            notices.append(f"Code judged in place of Jev: {budgeted.too_large(pruned)}.")
        except ModelError as error:
            notices.append(f"Code judged in place of Jev: {error}.")
    for candidates in [new, every] if len(every) > len(new) else [new]:
        result = await anyio.to_thread.run_sync(_prune_by_code, budgeted, candidates, requirement)
        if budgeted.fits(result.conversation, LEAST_SAVING):
            return result._replace(notices=notices)
    return _fall_back("prune", budgeted, budgeted.too_large(result.conversation))._replace(notices=notices)


def _prune_by_code(budgeted: BudgetedConversation, candidates: list[Candidate], requirement: str) -> ModeResult:
    """The judge only estimates sizes, so where it misses it is given less room."""
    conversation, budget = budgeted
    ceiling = int((1 - LEAST_SAVING) * conversation.tokens)
    goal = target = min(budget, ceiling) if budget else int(_PRUNE_TARGET * conversation.tokens)
    judge = Judge(conversation, candidates, key_words(requirement))
    for attempt in range(1, 5):
        scores = judge.scores(target)
        if budgeted.fits(pruned := prune(conversation, scores), LEAST_SAVING):
            break
        target = target - attempt * (pruned.tokens - goal + goal // 50) if attempt < 3 else 0
    return ModeResult("prune", pruned, scores=scores)


async def _trim(call: CompactCall, budgeted: BudgetedConversation, usage: ModelUsage) -> ModeResult:
    (context, request, session, _), conversation = call, budgeted.conversation
    if request.operations:
        operations = read_manifest(request.operations, session.handle)
        trimmed = trim(conversation, operations, request.requirement, "the agent")
        if budgeted.budget and trimmed.conversation.tokens > budgeted.budget:
            raise BadInputError(f"Nothing was trimmed: {budgeted.too_large(trimmed.conversation)}. Remove more.")
    else:
        operations = await model_operations(context.settings, usage, conversation, session.handle, request.requirement)
        try:
            trimmed = trim(conversation, operations, request.requirement, "a model")
        except BadInputError as error:
            raise ModelError(f"the model's answer is malformed: {error}") from None
        if not budgeted.fits(trimmed.conversation, _LEAST_MODEL_SAVING if operations else 0):
            return _fall_back("trim", budgeted, budgeted.too_large(trimmed.conversation))
    return ModeResult("trim", trimmed.conversation, notices=trimmed.notices, removals=trimmed.removals)


async def _summary(call: CompactCall, budgeted: BudgetedConversation, usage: ModelUsage) -> ModeResult:
    (context, request, session, _), conversation = call, budgeted.conversation
    middle = middle_of(conversation)
    span = middle and conversation.covered(*middle)
    if not middle or not span:
        return _fall_back("summary", budgeted, f"nothing lies between the first and the last {KEPT_TURNS} user turns")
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
    if not budgeted.fits(summarised := conversation.replace_span(*middle, text), _LEAST_MODEL_SAVING):
        return _fall_back("summary", budgeted, budgeted.too_large(summarised))
    return ModeResult("summary", summarised, notices=notices, text=text, replaced=span, verdict=verdict)

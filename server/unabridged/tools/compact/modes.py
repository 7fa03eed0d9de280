"""The modes of `compact` on a conversation, and how each falls back to a card."""

from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import anyio.to_thread

from unabridged.audit.salvage import salvage_note
from unabridged.audit.verdict import Verdict
from unabridged.compaction.card.lines import quote
from unabridged.compaction.card.passages import key_words
from unabridged.compaction.messages.conversation import Conversation
from unabridged.compaction.messages.cuts import KEPT_TURNS, middle_of
from unabridged.compaction.messages.judge import judge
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
from unabridged.events import MARK, Anchor, Ref, Session
from unabridged.models.directed import lines_left_out, model_operations, model_summary
from unabridged.models.jev import judge_with_jev
from unabridged.models.usage import ModelError, Usage
from unabridged.sessions.context import Context
from unabridged.sessions.summaries import judge_summary
from unabridged.text.shown import shown

Mode = Literal["card", "prune", "trim", "summary"]

_PRUNE_TARGET = 0.5  # Of the tokens. Pruning deep makes the next prune, and its cold cache read, come late.
_LEAST_MODEL_SAVING = 0.1


@dataclass
class Job:
    """One call's request, and what its receipt will say."""

    context: Context
    session: Session
    conversation: Conversation
    anchors: list[Anchor]
    budget: int | None
    requirement: str
    operations: str
    usage: Usage = field(default_factory=Usage)
    notices: list[str] = field(default_factory=list)

    def fits(self, result: Conversation, least_saving: float) -> bool:
        return result.tokens <= min(self.budget or result.tokens, (1 - least_saving) * self.conversation.tokens)

    def too_large(self, result: Conversation) -> str:
        limit = (
            f"the budget is {self.budget:,}" if self.budget and result.tokens > self.budget else "that saves too little"
        )
        return f"it left {result.tokens:,} of {self.conversation.tokens:,} tokens, and {limit}"


@dataclass
class Result:
    conversation: Conversation
    text: str = ""  # The card or summary, where there is one.
    replaced: Ref | None = None  # What that stands for.
    scores: dict[Candidate, Scores] = field(default_factory=dict)
    removals: list[Removal] = field(default_factory=list)
    verdict: Verdict | None = None
    anchors: list[tuple[str, Ref]] = field(default_factory=list)  # That a card lists.


class FallBackError(Exception):
    """This mode cannot do it, for the reason given, so a card is made."""


async def run_mode(job: Job, mode: Mode) -> Result:
    try:
        return await {"prune": _prune, "trim": _trim, "summary": _summary}[mode](job)
    except ModelError as error:
        raise FallBackError(str(error)) from None


async def _prune(job: Job) -> Result:
    conversation = job.conversation
    pinned = sum(conversation.entries[at].slot.tokens for at in pinned_messages(conversation))
    if job.budget and pinned > job.budget:
        raise FallBackError(f"its pinned messages alone have {pinned:,} tokens, and the budget is {job.budget:,}")
    new, every = (find_candidates(conversation, again=again) for again in (False, True))
    if job.context.settings.judge == "jev" and new:
        try:
            scores = await judge_with_jev(job.context.settings, job.usage, conversation, new, job.requirement)
            if job.fits(pruned := prune(conversation, scores), LEAST_SAVING):
                return Result(pruned, scores=scores)
            job.notices.append(f"Code judged in place of Jev: {job.too_large(pruned)}.")
        except ModelError as error:
            job.notices.append(f"Code judged in place of Jev: {error}.")
    for candidates in [new, every] if len(every) > len(new) else [new]:
        result = await anyio.to_thread.run_sync(_prune_by_code, job, candidates)
        if job.fits(result.conversation, LEAST_SAVING):
            return result
    raise FallBackError(job.too_large(result.conversation))


def _prune_by_code(job: Job, candidates: list[Candidate]) -> Result:
    """The judge only estimates sizes, so where it misses it is given less room."""
    conversation = job.conversation
    ceiling = int((1 - LEAST_SAVING) * conversation.tokens)
    goal = target = min(job.budget, ceiling) if job.budget else int(_PRUNE_TARGET * conversation.tokens)
    score = partial(judge, conversation, job.anchors, candidates, asked=key_words(job.requirement))
    for attempt in range(1, 5):
        scores = score(target=target)
        if job.fits(pruned := prune(conversation, scores), LEAST_SAVING):
            break
        target = target - attempt * (pruned.tokens - goal + goal // 50) if attempt < 3 else 0
    return Result(pruned, scores=scores)


async def _trim(job: Job) -> Result:
    conversation, handle = job.conversation, job.session.handle
    if job.operations:
        trimmed = trim(conversation, read_manifest(job.operations, handle), job.requirement, "the agent")
        if job.budget and trimmed.conversation.tokens > job.budget:
            raise BadInputError(f"Nothing was trimmed: {job.too_large(trimmed.conversation)}. Remove more.")
    else:
        operations = await model_operations(job.context.settings, job.usage, conversation, handle, job.requirement)
        try:
            trimmed = trim(conversation, operations, job.requirement, "a model")
        except BadInputError as error:
            raise ModelError(f"the model's answer is malformed: {error}") from None
        if not job.fits(trimmed.conversation, _LEAST_MODEL_SAVING if operations else 0):
            raise FallBackError(job.too_large(trimmed.conversation))
    job.notices += trimmed.notices
    return Result(trimmed.conversation, removals=trimmed.removals)


async def _summary(job: Job) -> Result:
    conversation, handle = job.conversation, job.session.handle
    middle = middle_of(conversation)
    span = middle and conversation.covered(*middle)
    if not middle or not span:
        raise FallBackError(f"nothing lies between the first and the last {KEPT_TURNS} user turns")
    events = conversation.events_between(*middle)
    summary = await model_summary(job.context.settings, job.usage, events, handle, job.requirement)
    verdict = await judge_summary(job.context, job.session, summary, span, "enforce")
    lines = [f"{MARK}summary of {span}, written by a model. In full: read_event, search."]
    lines += [f"Requirement: {quote(shown(job.requirement))}"] if job.requirement else []
    lines.append(summary)
    if left_out := lines_left_out(summary, events):
        lines += ["The user's lines that it left out:", *(f"{ref.seen_from(handle)} {line}" for ref, line in left_out)]
        job.notices.append(f"The model left out {len(left_out)} of the user's lines, and code put them back.")
    text = "\n".join(filter(None, [*lines, salvage_note(verdict, span)]))
    if not job.fits(summarised := conversation.replace_span(*middle, text), _LEAST_MODEL_SAVING):
        raise FallBackError(job.too_large(summarised))
    return Result(summarised, text, span, verdict=verdict)

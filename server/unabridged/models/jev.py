"""Jev as the judge of a prune: two yes-or-no questions about each call."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from unabridged.compaction.messages.conversation import Conversation
from unabridged.compaction.messages.prune import Candidate, Scores
from unabridged.events import Event, Kind
from unabridged.models.usage import ModelError, ModelUsage, in_parallel
from unabridged.settings import Settings
from unabridged.text.screen import shorten
from unabridged.text.shown import shown
from unabridged.text.tokens import count_tokens

STATE_TOKENS = 25_000
REQUEST_TOKENS = 30_000
_QUESTION_OVERHEAD = 25  # Tokens of JSON around each question, and of the request itself.


async def judge_with_jev(
    settings: Settings, usage: ModelUsage, conversation: Conversation, candidates: Sequence[Candidate], requirement: str
) -> dict[Candidate, Scores]:
    if not os.environ.get("TYPESAFE_API_KEY"):
        raise ModelError("Jev's key is missing (TYPESAFE_API_KEY)")
    try:
        import typesafe_sdk as sdk
    except ImportError:
        raise ModelError("the `typesafe-sdk` package is missing; install unabridged[jev]") from None
    state = _state([event for item in conversation.items for event in item.events], shown(requirement))

    async def ask(batch: dict[str, str]) -> dict[str, float]:
        with _as_model_error(sdk.TypeSafeError):
            reply = await client.system_one(state, {name: sdk.Noul(instructions=text) for name, text in batch.items()})
        usage.tokens += (reply.usage.input_tokens or 0) + (reply.usage.output_tokens or 0)
        answers = {name: answer.noul for name, answer in reply.nouls.items() if 0 <= answer.noul <= 1}
        if batch.keys() - answers.keys():
            raise ModelError("Jev's answer is malformed")
        return answers

    with _as_model_error(sdk.TypeSafeError):
        retry = sdk.RetryPolicy(max_retries=1)
        client = sdk.AsyncTypeSafeClient(
            base_url=settings.judge_url or None, timeout=settings.model_timeout, retry=retry
        )
    async with client:
        batches = list(_batches(candidates, REQUEST_TOKENS - _sent_tokens(state)))
        answers = {k: v for each in await in_parallel(ask, batches, settings.model_timeout) for k, v in each.items()}
    return {each: Scores(answers[f"call{n}"], answers[f"result{n}"], "Jev") for n, each in enumerate(candidates)}


@contextmanager
def _as_model_error(sdk_error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except sdk_error as error:
        raise ModelError(f"Jev failed: {error}") from None


def _state(events: Sequence[Event], requirement: str) -> str:
    """The conversation, with every event shortened alike until it fits, and failing that its newest part."""
    head = [f"What must be kept: {shorten(requirement, 2000)}"] if requirement else []
    for length in (2000, 600, 200, 80):
        lines = [_line(event, length * 3 if event.kind is Kind.PROMPT else length) for event in events]
        if _sent_tokens(state := "\n".join(head + lines)) <= STATE_TOKENS:
            return state
    while (tokens := _sent_tokens(state := "\n".join(head + lines))) > STATE_TOKENS:
        del lines[1 : 2 + int(len(lines) * (1 - STATE_TOKENS / tokens))]
    return state


def _line(event: Event, length: int) -> str:
    return f"#{event.seq} {event.who} ({len(event.text)} chars): {shorten(event.text, length)}"


def _batches(candidates: Sequence[Candidate], room: int) -> Iterator[dict[str, str]]:
    batch: dict[str, str] = {}
    left = room - _QUESTION_OVERHEAD
    for number, (call, result) in enumerate(candidates):
        named = _line(call.events[0], 120)
        questions = {
            f"call{number}": f"For the work that remains, does it still matter that this call was made? {named}",
            f"result{number}": f"Is the full text of result #{result.ref.first} still needed? Its call: {named}",
        }
        size = sum(_sent_tokens(text) + _QUESTION_OVERHEAD for text in questions.values())
        if size > left and batch:
            yield batch
            batch, left = {}, room - _QUESTION_OVERHEAD
        batch |= questions
        left -= size
    if batch:
        yield batch


def _sent_tokens(text: str) -> int:
    return count_tokens(json.dumps(text, ensure_ascii=False))

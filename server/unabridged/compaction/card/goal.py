"""The person's words: prompts, answers and refusals, with what a bare reply answered."""

import re
from collections.abc import Iterator

from unabridged.compaction.card.lines import ESSENTIAL, Line, Offer, Section, quote, statement
from unabridged.compaction.card.passages import Passage, split_passages
from unabridged.compaction.card.story import Story
from unabridged.compaction.work.rules import is_rule
from unabridged.events import Act, Event, Kind, Outcome

_WHOLE = 700  # Characters. A longer prompt is also offered passage by passage.
_RULE_WORTH = 24.0
_CORRECTION = re.compile(
    r"\b(?:no|not|actually|instead|rather|wrong|revert|undo|remove|skip|too (?:much|many)|should)\b|n['’]t\b"
    r"|不对|不對|不是|改成|改为|改為|其实|其實|应该|應該|違う|ではなく|じゃなく|やっぱり|代わりに"
)
_SPECIFIC = re.compile(r"\d|[a-z][A-Z_]|\w[./]\w|`")


def goal_lines(story: Story) -> Iterator[Line]:
    prompts = _distinct_prompts(story)
    for at in prompts:
        event = story.events[at]
        if at == story.prompts[-1]:
            yield _spoken(Line(Section.GOAL, -2, story.lead(event, f"{event.who}, latest")), event.text, ESSENTIAL)
        else:
            worth = 20 if at == prompts[0] else 8 + 10 * story.recency(at, 40)
            yield _spoken(Line(Section.GOAL, at, story.lead(event)), event.text, worth)
    yield from _answers(story)
    yield from _opening_summary(story)


def _distinct_prompts(story: Story) -> list[int]:
    """All but those that were typed again later, perhaps with more added."""
    kept: list[int] = []
    seen: set[str] = set()
    for at in reversed(story.prompts):
        text = story.events[at].text.strip()
        retyped = bool(kept) and kept[-1] - at <= 3 and story.events[kept[-1]].text.startswith(text.rstrip("?.! "))
        if text not in seen and not retyped:
            kept.append(at)
        seen.add(text)
    return kept[::-1]


def _spoken(line: Line, text: str, worth: float) -> Line:
    """Offer what the person said: whole if it is short, and its rules in any case."""
    passages = split_passages(text)
    line.parts = [passage.text for passage in passages]
    rules = [number for number, passage in enumerate(passages) if passage.prose and is_rule(passage.text)]
    line.offers += [Offer(_RULE_WORTH / (1 + rank / 4), (number,)) for rank, number in enumerate(rules)]
    if len(text) <= _WHOLE:
        line.offers.append(Offer(worth * _substance(text, worth, bool(rules)), range(len(passages))))
    line.offers += _by_passage(passages, worth * (1.0 if len(text) > _WHOLE else 0.3))
    return line


def _substance(text: str, worth: float, has_rule: bool) -> float:
    if worth >= ESSENTIAL:
        return 1.0
    size = min(1.0, len(text.encode(errors="replace")) / 32)
    if has_rule or _CORRECTION.search(text.lower()):
        return 1.5 * size
    return size * (1.2 if _SPECIFIC.search(text) else 1.0)


def _by_passage(passages: list[Passage], worth: float) -> list[Offer]:
    """A long prompt says what it wants at its start and its end. What was pasted into it is left to the pointer."""
    prose = [number for number, passage in enumerate(passages) if passage.prose]
    offers = [Offer(worth * 0.5, (0,))] if passages and prose[:1] != [0] else []
    for rank, number in enumerate(prose):
        share = 1.0 if rank == 0 else 0.7 if rank == len(prose) - 1 else 0.45 / (1 + rank / 10)
        offers.append(Offer(min(worth * share, 40 * share if rank else worth), (number,)))
    return offers


def _answers(story: Story) -> Iterator[Line]:
    """What the person said through a tool: an answer to its question, or a refusal."""
    for action in story.actions:
        if action.result is None:
            continue
        worth = 9 + 12 * story.recency(action.at, 40)
        said = action.result.detail.said
        speaker = "user" if action.result.user_words else action.result.who
        if action.outcome is Outcome.REJECTED:
            lead = f"{story.pointer(action.result)} {speaker} refused {_attempt(action.call)}, which never ran"
            if said:
                yield _spoken(Line(Section.DECISIONS, action.at, f"{lead}, saying:"), said, 1.3 * worth)
            else:
                yield statement(Section.DECISIONS, action.at, lead, 0.7 * worth)
        elif said:
            asked = f" {quote(action.call.text, 100)}" if action.call.text[:30] not in said else ""
            lead = story.lead(action.result, f"{speaker} answered{asked}")
            yield _spoken(Line(Section.GOAL, action.at, lead), said, 1.3 * worth)


def _attempt(call: Event) -> str:
    if call.detail.act is Act.PLAN:
        return "the plan"
    if call.detail.act is Act.EDIT and call.detail.paths:
        return f"an edit of {quote(call.detail.paths[0].rpartition('/')[2], 60)}"
    return quote(call.detail.command, 150) if call.detail.command else f"{call.who} {quote(call.text, 80)}"


def _opening_summary(story: Story) -> Iterator[Line]:
    """A log that starts with a client's summary has no other record of what came before."""
    for at in story.where(Kind.SUMMARY)[:1]:
        if not any(action.at < at for action in story.actions) and not any(prompt < at for prompt in story.prompts):
            passages = split_passages(story.events[at].text)
            offers = [Offer(9 * passage.weight / (1 + n / 12), (n,)) for n, passage in enumerate(passages)]
            yield Line(Section.GOAL, at, story.lead(story.events[at]), [passage.text for passage in passages], offers)

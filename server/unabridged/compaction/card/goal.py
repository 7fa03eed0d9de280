"""The person's words: prompts, answers and refusals, with what a bare reply answered."""

from collections import Counter
from collections.abc import Iterable, Iterator

from unabridged.compaction.card.lines import ESSENTIAL, Line, Offer, Section, quote, statement
from unabridged.compaction.card.passages import Passage, split_passages
from unabridged.compaction.card.paths import file_name
from unabridged.compaction.card.story import Story
from unabridged.events import Act, Event, Kind, Outcome
from unabridged.facts.rules import is_rule
from unabridged.text.sentences import Cues, byte_length

_WHOLE = 700  # Characters. A longer prompt is also offered passage by passage.
_RULE_WORTH = 24.0
_LATEST = -2  # Its place: before all other prompts.
_CORRECTION = Cues(
    "no not don't doesn't isn't actually instead rather wrong revert undo remove skip too",
    "不对 不對 不是 改成 改为 改為 其实 其實 違う ではなく じゃなく やっぱり 代わりに",
)


def goal_lines(story: Story) -> Iterator[Line]:
    prompts = _distinct_prompts(story)
    times = Counter(story.events[at].text for at in story.prompts)
    rules: set[str] = set()
    for at in reversed(prompts):
        event = story.events[at]
        if at == prompts[-1]:
            label = f"{event.who}, {'last before the turns below' if story.goes_on else 'latest'}"
            line, worth = Line(Section.GOAL, _LATEST, story.lead(event, label)), ESSENTIAL
        else:
            line = Line(Section.GOAL, at, story.lead(event))
            worth = 20 if at == prompts[0] else 8 + 10 * story.recency(at, 40)
            worth /= 1 + (times[event.text] - 1) / 4  # What is typed again and again is routine, unless it is a rule.
        yield _spoken(line, event.text, worth, rules)
    yield from _answers(story)
    yield from _opening_summary(story)


def unquoted_prompts(story: Story, shown: Iterable[Line]) -> str:
    """A line that owns up to the prompts left out, if any were."""
    places = {line.place for line in shown if line.section is Section.GOAL}
    left = [story.pointer(story.events[at]) for at in _distinct_prompts(story)[:-1] if at not in places]
    if len(left) > 3:
        return f"Not quoted: {len(left)} prompts from {left[0]} to {left[-1]}"
    return f"Not quoted: {' '.join(left)}" if left else ""


def _distinct_prompts(story: Story) -> list[int]:
    """All but those that were typed again later, perhaps with more added."""
    kept: list[int] = []
    seen: set[str] = set()
    for at in reversed(story.prompts):
        text = story.events[at].text.strip()
        unanswered = bool(kept) and all(
            event.kind is Kind.INJECTED for event in story.events[at + 1 : min(at + 5, kept[-1])]
        )
        if text not in seen and not (unanswered and story.events[kept[-1]].text.startswith(text.rstrip("?.! "))):
            kept.append(at)
        seen.add(text)
    return kept[::-1]


def _spoken(line: Line, text: str, worth: float, offered: set[str]) -> Line:
    """Offer what the person said: whole if it is short, and in any case its rules, unless already `offered`."""
    passages = split_passages(text)
    line.parts = [passage.text for passage in passages]
    binding = {number for number, passage in enumerate(passages) if passage.prose and is_rule(passage.text)}
    # The items of a list under "Never:" are rules too.
    rules = [passage for passage in passages if not binding.isdisjoint(passage.parts) and passage.text not in offered]
    offered.update(rule.text for rule in rules)
    # The longer the prompt, the likelier that its rules were pasted rather than typed.
    rule_worth = _RULE_WORTH * (0.5 if len(text) > 10 * _WHOLE else 1)
    line.offers += [Offer(rule_worth / (1 + rank / 8), rule.parts) for rank, rule in enumerate(rules)]
    if len(text) > _WHOLE:
        line.offers += _by_passage(passages, worth)
    else:
        whole = worth if worth >= ESSENTIAL else worth * _substance(text, passages)
        line.offers.append(Offer(max(whole, 0.7 * rule_worth if rules else 0), range(len(passages))))
        line.offers += _by_passage(passages, 0.3 * worth)
    return line


def _substance(text: str, passages: list[Passage]) -> float:
    """Corrections and particulars outlast chatter."""
    size = min(1.0, byte_length(text) / 32)
    corrects = _CORRECTION.found_in(text.lower())
    return size * (1.4 if corrects else 1.0) * (1.3 if any(passage.specific for passage in passages) else 1.0)


def _by_passage(passages: list[Passage], worth: float) -> list[Offer]:
    """A long prompt says what it wants at its start and its end. What was pasted into it is left to the pointer."""
    prose = [passage for passage in passages if passage.prose]
    offers = [Offer(worth * 0.5, (0,))] if passages and not passages[0].prose else []
    for rank, passage in enumerate(prose):
        share = 0.7 if rank == len(prose) - 1 else (0.5 if passage.specific else 0.4) / (1 + rank / 10)
        size = min(1.0, byte_length(passage.text) / 24)
        offers.append(Offer(size * (min(worth, 40) * share if rank else worth), passage.parts))
    return offers


def _answers(story: Story) -> Iterator[Line]:
    """What the person said through a tool: an answer to its question, or a refusal."""
    for action in story.actions:
        if action.result is None:
            continue
        worth = 9 + 12 * story.recency(action.at, 40)
        said = action.result.detail.said
        speaker = "user (supplied by the agent)" if action.result.detail.voice else "user"
        if action.outcome is Outcome.REJECTED:
            lead = f"{story.pointer(action.result)} {speaker} refused {_attempt(action.call)}, which never ran"
            if said:
                yield _spoken(Line(Section.DECISIONS, action.at, f"{lead}, saying:"), said, 1.3 * worth, set())
            else:
                yield statement(Section.DECISIONS, action.at, lead, 0.7 * worth)
        elif said:
            asked = f" {quote(action.call.text, 100)}" if action.call.text[:30] not in said else ""
            lead = story.lead(action.result, f"{speaker} answered{asked}")
            yield _spoken(Line(Section.GOAL, action.at, lead), said, 1.3 * worth, set())


def _attempt(call: Event) -> str:
    if call.detail.act is Act.PLAN:
        return "the plan"
    if call.detail.act is Act.EDIT and call.detail.paths:
        return f"an edit of {quote(file_name(call.detail.paths[0]), 60)}"
    return quote(call.detail.command, 150) if call.detail.command else f"{call.who} {quote(call.text, 80)}"


def _opening_summary(story: Story) -> Iterator[Line]:
    """A log that starts with a client's summary has no other record of what came before."""
    for at in story.where(Kind.SUMMARY)[:1]:
        if not any(action.at < at for action in story.actions) and not any(prompt < at for prompt in story.prompts):
            passages = split_passages(story.events[at].text)
            offers = [Offer(9 * passage.weight / (1 + n / 12), passage.parts) for n, passage in enumerate(passages)]
            yield Line(Section.GOAL, at, story.lead(story.events[at]), [passage.text for passage in passages], offers)

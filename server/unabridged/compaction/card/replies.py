"""The agent's words: how turns ended, what it found on the way, plans and subagents' reports."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from unabridged.compaction.card.lines import Line, Offer, Section
from unabridged.compaction.card.passages import Passage, key_words, split_passages
from unabridged.compaction.card.story import Story
from unabridged.events import Act, Event, Kind, Outcome
from unabridged.text.sentences import byte_length

_BARE_PROMPT = 90  # Bytes. A prompt this short leans on what it answers.
_ASSENT = 20  # And one this short answers the reply's last words, question or not.
_MOST_PASSAGES = 40
_NUMBER = re.compile(r"(?<![0-9A-Za-z.])\d+(?![0-9A-Za-z]|\.\d)")
_ITEM_NUMBER = re.compile(r"[\W_]{0,8}(?:[A-Za-z]+ )?(\d{1,2})\b")


def reply_lines(story: Story, most: int) -> Iterator[Line]:
    """Lines from at most `most` turn endings and as many other replies, the newest of each."""
    replies = story.where(Kind.REPLY)
    # What the agent says again and again is a formula, not news.
    times = Counter(story.events[at].text for at in replies)
    replies = [at for at in replies if times[story.events[at].text] < 3]
    endings = [at for at in replies if _ends_turn(story, at)]
    for rank, at in enumerate(reversed(endings[-most:])):
        yield _ending(story, at, rank)
    # What was said since the last commit or prompt is the work in hand.
    settled = max([*story.prompts[-1:], *(commit.action.at for commit in story.commits[-1:]), 0])
    for at in sorted(set(replies) - set(endings))[-2 * most :]:
        worth = 1.6 + 9 * story.recency(at, 12) + (4 if at > settled else 0)
        yield _by_passage(Section.STATE, at, story.lead(story.events[at]), split_passages(story.events[at].text), worth)
    yield from _plans_and_reports(story)


def _ends_turn(story: Story, at: int) -> bool:
    for following in range(at + 1, len(story.events)):
        event = story.events[following]
        if event.kind in (Kind.CALL, Kind.REPLY, Kind.PROMPT) and not event.detail.echo:
            return event.kind is Kind.PROMPT
    return True


def _ending(story: Story, at: int, rank: int) -> Line:
    event = story.events[at]
    passages = split_passages(event.text)
    following = bisect_right(story.prompts, at)
    if following == len(story.prompts):
        label = event.who if story.goes_on else f"{event.who}, last reply"
        return _by_passage(Section.STATE, at, story.lead(event, label), passages, 18)
    prompt = story.events[story.prompts[following]]
    leans = byte_length(prompt.text[:_BARE_PROMPT]) < _BARE_PROMPT and not prompt.text.rstrip().endswith(("?", "？"))
    # After "go ahead" or "fix them all", this reply is the task in hand.
    in_hand = leans and following == len(story.prompts) - 1
    worth = 16 if in_hand else (3.5 + 9 / (1 + rank / 2)) * _stake(story, at)
    line = _by_passage(Section.DECISIONS, at, story.lead(event), passages, worth)
    if leans and (answered := _answered(passages, prompt, 40 if in_hand else 5 + 8 * story.recency(at, 40))):
        line.offers += answered
        line.lead = story.lead(event, f"{event.who}, answered by {story.pointer(prompt)}")
    return line


def _stake(story: Story, at: int) -> float:
    """A turn that changed files ends with an account of work done, which outlasts talk."""
    turn = bisect_right(story.prompts, at)
    start = story.prompts[turn - 1] if turn else 0
    return 1.25 if any(event.detail.act is Act.EDIT for event in story.events[start:at]) else 1.0


def _answered(passages: list[Passage], prompt: Event, worth: float) -> list[Offer]:
    """The passages that a short prompt refers to: the closing question, and items that it names or numbers."""
    closing = [number for number, passage in enumerate(passages) if passage.asks and number >= len(passages) - 3]
    if not closing and byte_length(prompt.text) < _ASSENT:
        closing = [number for number, passage in enumerate(passages[-2:], max(0, len(passages) - 2)) if passage.prose]
    offers = [Offer(worth, (number,)) for number in closing[-1:]]
    numbers, words = set(_NUMBER.findall(prompt.text)), key_words(prompt.text)
    for passage in passages:
        item = _ITEM_NUMBER.match(passage.text)
        if (item and item[1] in numbers) or any(len(word) > 3 and word in passage.text for word in numbers):
            offers.append(Offer(worth * 0.7, passage.parts))
        elif len(words) >= 2 and len(words & key_words(passage.text)) >= 2:
            offers.append(Offer(min(worth, 12) * 0.5 * passage.weight, passage.parts))
    return offers


def _by_passage(section: Section, at: int, lead: str, passages: list[Passage], worth: float) -> Line:
    """A reply says most in its opening and its close. Each further passage adds less."""
    weights = [passage.weight for passage in passages]
    telling = [number for number, weight in enumerate(weights) if weight >= 0.6]
    for number in telling[:1]:
        weights[number] *= 1.6
    for number in telling[1:][-1:]:
        weights[number] *= 1.25
    best = sorted(range(len(passages)), key=lambda number: -weights[number])
    offers = [
        Offer(worth * weights[number] / 1.6 / (1 + rank / 6), _with_sequel(passages, number))
        for rank, number in enumerate(best[:_MOST_PASSAGES])
    ]
    return Line(section, at, lead, [passage.text for passage in passages], offers)


def _with_sequel(passages: list[Passage], number: int) -> tuple[int, ...]:
    """A line such as "The cause is clear:" says nothing without the next."""
    passage = passages[number]
    if passage.opens and not passage.text.startswith("#"):
        for sequel in passages[number + 1 : number + 5]:
            # A table's header and ruler say no more than the line before them.
            is_frame = sequel.text.startswith("|") and (sequel.opens or not sequel.text.strip("|-: "))
            if not is_frame and (sequel.prose or len(sequel.text) > 16):
                return (*passage.parts, *sequel.parts)
    return passage.parts


def _plans_and_reports(story: Story) -> Iterator[Line]:
    plans = [action for action in story.actions if action.act is Act.PLAN and action.outcome is not Outcome.REJECTED]
    for action in plans[-1:]:
        label = "agent's plan, approved" if action.succeeded else "agent's plan, no approval seen"
        worth = 5 + 12 * story.recency(action.at, 60)
        lead = story.lead(action.call, label)
        yield _by_passage(Section.DECISIONS, action.at, lead, split_passages(action.call.text), worth)
    for action in [action for action in story.actions if action.act is Act.DELEGATE and action.succeeded][-4:]:
        if action.result:
            lead, worth = story.lead(action.result, "subagent's report"), 1 + 5 * story.recency(action.at, 30)
            yield _by_passage(Section.STATE, action.at, lead, split_passages(action.result.text[:4000]), worth)

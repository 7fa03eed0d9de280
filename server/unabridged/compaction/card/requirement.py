"""Passages that match what this compaction was told to keep."""

import math
from collections.abc import Iterator

from unabridged.compaction.card.lines import ESSENTIAL, Line, Offer, Section, quote, statement
from unabridged.compaction.card.passages import key_words, split_passages
from unabridged.compaction.card.story import Story
from unabridged.events import Kind

_TRUST = {Kind.PROMPT: 1.3, Kind.REPLY: 1.2, Kind.RESULT: 1.0, Kind.CALL: 0.9}
_AROUND = 400  # Characters on each side of a match.
_MOST_WORDS = 24


def requirement_lines(story: Story, requirement: str, most: int) -> Iterator[Line]:
    if not requirement.strip():
        return
    texts = {at: story.events[at].text.lower() for kind in _TRUST for at in story.where(kind)}
    words = sorted(key_words(requirement) or set(requirement.lower().split()))[:_MOST_WORDS]
    holders = {word: [at for at, text in texts.items() if word in text] for word in words}
    rarity = {word: math.log(1 + len(texts) / len(found)) for word, found in holders.items() if found}
    scores: dict[int, float] = {}
    for word, weight in rarity.items():
        for at in holders[word]:
            scores[at] = scores.get(at, 0) + weight * _TRUST[story.events[at].kind]
    best = sorted(scores, key=lambda at: (-scores[at], -at))[: 3 * most]
    matches = sorted((_match(story, at, texts[at], rarity) for at in best), key=lambda match: -match[0])
    matches = list({line.show(line.offers[0].parts).partition('"')[2]: (s, line) for s, line in matches}.values())
    found = "" if matches else " (no passage matches)"
    yield statement(Section.GOAL, -5, f"Asked to keep: {quote(requirement, 200)}{found}", 4 * ESSENTIAL)
    yield from (line for score, line in matches[:most] if score >= 0.5 * matches[0][0])


def _match(story: Story, at: int, lower: str, rarity: dict[str, float]) -> tuple[float, Line]:
    """The passage of one event that matches best, looked for around its rarest word."""
    event = story.events[at]
    found = lower.find(max((word for word in rarity if word in lower), key=rarity.__getitem__))
    start, end = max(0, found - _AROUND), found + _AROUND
    parts = [passage.text for passage in split_passages(event.text[start:end])] or [""]
    scores = [sum(weight for word, weight in rarity.items() if word in part.lower()) for part in parts]
    best = scores.index(max(scores))
    # Empty parts stand for the text outside the window, so that the quote shows its cuts.
    before, after = [""] * (start > 0), [""] * (end < len(event.text))
    offer = Offer(1.5 * ESSENTIAL, (best + len(before),))
    line = Line(Section.GOAL, -4 + at / len(story.events), story.lead(event), before + parts + after, [offer])
    return scores[best] * _TRUST[event.kind], line

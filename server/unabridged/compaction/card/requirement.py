"""Passages that match what this compaction was told to keep."""

import math
import re

from unabridged.compaction.card.documents import readable
from unabridged.compaction.card.draft import Draft
from unabridged.compaction.card.lines import Quotation, Section, quote
from unabridged.compaction.passages import split_passages
from unabridged.events import Event, Kind
from unabridged.text.words import key_words

_SEARCHED = (Kind.PROMPT, Kind.REPLY, Kind.RESULT, Kind.CALL)
# They say how to keep, not what.
_ASKING = frozenset("keep focus preserve retain remember details detail info information everything all".split())  # noqa: SIM905
_AROUND = 400  # Characters on each side of a match.
_MOST_WORDS = 24
_LONGEST_REQUIREMENT = 200
_TOKENS_A_MATCH = 200  # Of the budget.
_SHORT_WORD = 4  # A word this short must stand alone; a longer one may start another.
_GOOD_ENOUGH = 0.5  # Of the best match's score.
_FIRST = -10.0  # Its place: before the prompts.


def add_requirement(draft: Draft, requirement: str) -> None:
    if not requirement.strip():
        return
    texts = {at: e.text.lower() for at, e in enumerate(draft.events) if e.kind in _SEARCHED and not e.detail.echo}
    words = sorted(key_words(requirement) - _ASKING or set(requirement.lower().split()))[:_MOST_WORDS]
    rarity: dict[re.Pattern[str], float] = {}
    scores: dict[int, float] = {}
    for word in words:
        pattern = _pattern(word)
        holders = [at for at, text in texts.items() if word in text and pattern.search(text)]
        for at in holders:
            rarity[pattern] = math.log(1 + len(texts) / len(holders))
            scores[at] = scores.get(at, 0) + rarity[pattern]
    found = "" if scores else " (no passage matches)"
    heading = f"Asked to keep: {quote(requirement, _LONGEST_REQUIREMENT)}{found}"
    draft.reserve("asked to keep", draft.statement(Section.GOAL, _FIRST, heading))
    most = 1 + draft.budget // _TOKENS_A_MATCH
    best = sorted(scores, key=lambda at: (-scores[at], -at))[: 3 * most]
    matches = sorted((match for at in best for match in _matches(draft, draft.events[at], rarity)), key=lambda m: -m[0])
    distinct = {line.passages[number].text: (score, line, number) for score, line, number in reversed(matches)}
    for score, line, number in sorted(distinct.values(), key=lambda match: -match[0])[:most]:
        if score and score >= _GOOD_ENOUGH * matches[0][0]:
            draft.reserve("asked to keep", line, line.passages[number].unit)


def _pattern(word: str) -> re.Pattern[str]:
    start, end = (r"(?<![a-z])", r"s?(?![a-z])") if word.isascii() else ("", "")
    return re.compile(start + re.escape(word) + (end if len(word) <= _SHORT_WORD else ""))


def _matches(draft: Draft, event: Event, rarity: dict[re.Pattern[str], float]) -> list[tuple[float, Quotation, int]]:
    """Each passage of an event with its score. Of a tool's text, only those around the rarest word."""
    if event.kind in (Kind.PROMPT, Kind.REPLY):
        line = draft.quotation(event, Section.GOAL)
    else:
        text = readable(draft, event)
        found = next(
            filter(None, (each.search(text.lower()) for each in sorted(rarity, key=lambda p: -rarity[p]))), None
        )
        start, end = (max(0, found.start() - _AROUND), found.end() + _AROUND) if found else (0, 0)
        window = "… " * (start > 0) + text[start:end] + " …" * (end < len(text))
        lead = f"{draft.pointer(event)} {event.who}"
        line = Quotation(Section.GOAL, _FIRST + draft.index(event) / len(draft.events), lead, split_passages(window))
        draft.add(line)
    return [
        (sum(weight for pattern, weight in rarity.items() if pattern.search(passage.text.lower())), line, number)
        for number, passage in enumerate(line.passages)
    ]

"""The agent's words: how turns ended, and what it found on the way."""

import re
from bisect import bisect_right
from collections import Counter

from unabridged.compaction import weights
from unabridged.compaction.card.draft import Draft
from unabridged.compaction.card.lines import Quotation, Section
from unabridged.compaction.features import doublings, terms_in
from unabridged.events import Act, Event, Kind
from unabridged.facts.types import Request
from unabridged.text.sentences import byte_length

_NUMBER = re.compile(r"(?<![\w.])\d{1,2}(?!\w|\.\d)")
_ITEM_NUMBER = re.compile(r"[\W_]{0,8}(?:[A-Za-z]+ )?(\d{1,2})\b")
_TURNS_BACK = 3  # How far a list may stand from the prompt that names its items.
_SHARED_TERMS = 2
_FORMULA = 3  # What the agent has said this often is no news.


def add_replies(draft: Draft) -> None:
    requests = draft.facts.requests
    replies = [event for event in draft.events if event.kind is Kind.REPLY and event.text and not event.detail.echo]
    endings = [request.ending for request in requests if request.ending]
    ended = {event.ref for event in endings}
    others = [event for event in replies if event.ref not in ended]
    times = Counter(event.text for event in replies)
    answered = {request.answers.ref: request for request in requests if request.answers}
    starts = [request.at for request in requests]
    edits = [action.at for action in draft.facts.actions if action.act is Act.EDIT]
    for event in [*endings[-draft.most_texts :], *others[-2 * draft.most_texts :]]:
        if times[event.text] >= _FORMULA and event is not replies[-1]:
            continue
        at = draft.index(event)
        label = f"{event.who}, answered by {draft.pointer(answered[event.ref].event)}" if event.ref in answered else ""
        line = draft.quotation(event, Section.STATE if draft.in_current_turn(at) else Section.DECISIONS, label)
        features = {**draft.age(at), "repeats": doublings(times[event.text] - 1)}
        features["turns since"] = doublings(len(starts) - bisect_right(starts, at))
        if event.ref in ended:
            turn_start = starts[max(0, bisect_right(starts, at) - 1)]
            features |= {"after work": 1} if bisect_right(edits, at) > bisect_right(edits, turn_start) else {}
            features |= {"turn ending": 1} | ({"last ending": 1} if event is endings[-1] else {})
            draft.offer_passages(line, features, ignoring=("guess",))
        elif event is replies[-1] and draft.is_under_way:
            draft.offer_passages(line, features | {"mid-turn": 1, "last words": 1}, ignoring=_still_meant(draft, at))
        else:
            turn = "current turn" if draft.is_under_way else "last turn"
            features |= {"mid-turn": 1, turn if draft.in_current_turn(at) else "earlier turn": 1}
            features |= {"before an edit": 1} if at + 1 in edits else {}
            draft.offer_passages(line, features)
    for number in range(max(0, len(requests) - draft.most_texts), len(requests)):
        _add_referents(draft, requests[number], requests[max(0, number - _TURNS_BACK) : number])


def _still_meant(draft: Draft, at: int) -> tuple[str, ...]:
    """Nothing has disproved the newest guess. What the agent announced is news until it has begun to do it."""
    has_begun = any(action.at > at and not action.only_reads for action in draft.facts.actions)
    return ("guess",) if has_begun else ("guess", "narration")


def _add_referents(draft: Draft, request: Request, earlier: list[Request]) -> None:
    """What a short prompt is about: the question that it answers, and the items that it names or numbers."""
    text = request.event.text
    endings: list[Event] = [each.ending for each in reversed(earlier) if each.ending]
    lines = [draft.quotations[event.ref] for event in endings if event.ref in draft.quotations]
    if not lines or byte_length(text[: weights.BARE_PROMPT]) >= weights.BARE_PROMPT:
        return
    features = {"referred to": 1, **draft.age(request.at)} | ({"latest": 1} if request is draft.task else {})
    if request is draft.task and draft.is_under_way:
        draft.offer_passages(lines[0], {"turn ending": 1, "last ending": 1, "leaned on": 1}, ignoring=("guess",))
    if request.answers and (asked := draft.quotations.get(request.answers.ref)) and asked.passages:
        questions = [each for each in asked.passages if each.text.rstrip(" *").endswith(("?", "？"))]
        draft.offer(asked, features, (questions or asked.passages)[-1].unit)
    numbers = set(_NUMBER.findall(text))
    for line in lines if numbers else ():
        if _offer_items(draft, line, numbers, features):
            break
    for passage in lines[0].passages if request.answers else ():
        if not passage.introduces and len(terms_in(text) & terms_in(passage.text)) >= _SHARED_TERMS:
            draft.offer(lines[0], {"referred to": 1, "rank": 1, **draft.age(request.at)}, passage.unit)


def _offer_items(draft: Draft, line: Quotation, numbers: set[str], features: dict[str, float]) -> bool:
    items = [
        passage
        for passage in line.passages
        if passage.starts_line and (item := _ITEM_NUMBER.match(passage.text)) and item[1] in numbers
    ]
    for passage in items:
        draft.offer(line, features, passage.unit)
    return bool(items)

"""Near matches, ranked by the words that they and their neighbours share with a question.

Words are weighed within the scope. SQLite's own BM25 weighs them over the whole archive, which is
slower the more it holds, and lets one project's words decide another's ranking.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from unabridged.archive.read.lookup import all_of, events_between, holders, speakers, term
from unabridged.events import Event, Kind
from unabridged.search.area import SearchArea
from unabridged.search.hits import Hits, Snippet, cut_snippet
from unabridged.search.question import SearchQuestion, read_question

_MOST_HOLDERS = 3000  # Of one word in one session, newest first.
_LEAST_HOLDERS = 500  # Where there are many sessions.
_SHORTLIST = 100
_SNIPPET_SOURCE = 256 << 10  # How much of an event is looked through for its best passage.
_PASSAGE = 160
_SNIPPET, _LEAST_AROUND = 220, 30  # Bytes.
_READ_FOR_PHRASES, _PHRASE_SOURCE = 25, 20_000  # Events, and bytes of each.
_PHRASE_MATTERS = 0.15
_RARITY_MATTERS = 0.8  # An exponent. Under 1, one odd word does not outweigh several that are to the point.
_LENGTH_MATTERS = 0.25  # BM25's b.
# The share of a word's weight that goes to the events around it. An answer seldom repeats its question's words.
_REACH = ((0, 1.0), (1, 0.6), (-1, 0.5), (2, 0.35), (-2, 0.2))
_USERS_WORDS = 1.8
_KINDS = {Kind.REASONING: 0.8, Kind.CALL: 0.7, Kind.RESULT: 0.7, Kind.INJECTED: 0.5}


async def add_near(area: SearchArea, query: str, hits: Hits) -> None:
    question = read_question(query, await speakers(area.db, area.extents[0]))
    if not question.words:
        return
    weights, scores = await _score(area, question, _REACH[:1] if hits else _REACH)
    count = max(_SHORTLIST, 2 * hits.wanted)
    shortlist = filter(area.holds, heapq.nlargest(count, scores, key=lambda each: (scores[each], each)))
    events = await area.events(shortlist)
    scores = {each: scores[each] * _standing(events[each].event, question) for each in events}
    ranked = sorted(events, key=lambda each: -scores[each])
    if len(question.words) > 1:
        best = {each: events[each] for each in ranked[:_READ_FOR_PHRASES]}
        for event_id, count in zip(best, _count_phrases(question, await area.read(best, _PHRASE_SOURCE)), strict=True):
            scores[event_id] *= 1 + _PHRASE_MATTERS * count
        ranked.sort(key=lambda each: -scores[each])
    for at in range(0, len(ranked), hits.wanted):
        chosen = {each: events[each] for each in ranked[at : at + hits.wanted] if events[each].size}
        texts = await area.read(chosen, _SNIPPET_SOURCE)
        hits.add(
            area.match(event_id, stored, _best_passage(text, weights), exact=False)
            for (event_id, stored), text in zip(chosen.items(), texts, strict=True)
        )
        if hits.enough:
            return


async def _score(
    area: SearchArea, question: SearchQuestion, reach: Sequence[tuple[int, float]]
) -> tuple[dict[str, float], dict[int, float]]:
    """The weight of each word, and the score of each event that holds one or stands beside one that does."""
    total = sum(len(extent.ids) for extent in area.extents)
    usual = 1 + area.size / sum(extent.events for extent in area.extents)
    found = await _holders(area, question)
    rarity = [math.log(1 + (total - len(each) + 0.5) / (len(each) + 0.5)) ** _RARITY_MATTERS for each in found]
    shares: defaultdict[int, float] = defaultdict(float)
    for sizes, weight in zip(found, rarity, strict=True):
        best: dict[int, float] = {}
        for event_id, size in sizes.items():
            own = weight / (1 + _LENGTH_MATTERS * (min(size / usual, 8) - 1))
            for step, share in reach:
                if best.get(event_id + step, 0) < own * share:
                    best[event_id + step] = own * share
        for event_id, score in best.items():
            shares[event_id] += score
    if question.period and (dated := await events_between(area.db, area.extents, *question.period)):
        weight = math.log(1 + total / len(dated))
        for event_id in dated:
            shares[event_id] += weight
    return dict(zip(question.words, rarity, strict=True)), shares


async def _holders(area: SearchArea, question: SearchQuestion) -> list[dict[int, int]]:
    asked = list(map(term, question.words))
    most = max(_LEAST_HOLDERS, _MOST_HOLDERS // len(area.extents))
    found = await holders(area.db, asked, area.extents, area.only, most)
    if len(asked) > 1 and any(len(each) >= most for each in found):
        # An old event that has every word must not be lost behind newer ones that have a few.
        (complete,) = await holders(area.db, [all_of(asked)], area.extents, area.only, _SHORTLIST)
        found = [each | complete for each in found]
    return found


def _count_phrases(question: SearchQuestion, texts: list[bytes]) -> list[int]:
    """For each text, how many pairs of the question's neighbouring words are neighbours in it too, or all but."""
    roots = [re.escape(_root(word)) for word in question.words]
    phrases = [
        re.compile(first + rb"\w{0,20}\W{1,20}(?:\w{1,40}\W{1,20})?" + second) for first, second in pairwise(roots)
    ]
    return [sum(bool(phrase.search(text)) for phrase in phrases) for text in map(bytes.lower, texts)]


def _standing(event: Event, question: SearchQuestion) -> float:
    """What people and agents say answers more questions than what tools print."""
    if question.speakers:
        return 2 if event.name in question.speakers else 1
    if event.kind is question.kind:
        return 3
    is_the_users = (event.kind is Kind.PROMPT and not event.name) or event.detail.said
    return _USERS_WORDS if is_the_users else _KINDS.get(event.kind, 1)


def _best_passage(text: bytes, weights: dict[str, float]) -> Snippet:
    """The passage that holds the most of the question."""
    lower = text.lower()
    places = sorted((match.start(), word) for word in weights for match in re.finditer(re.escape(_root(word)), lower))[
        :400
    ]
    window: Counter[str] = Counter()
    best, span, first = 0.0, (0, _PASSAGE // 2), 0
    for at, word in places:
        window[word] += 1
        while places[first][0] < at - _PASSAGE:
            window[places[first][1]] -= 1
            first += 1
        if (score := sum(weights[each] for each, count in window.items() if count)) > best:
            best, span = score, (places[first][0], at + len(word))
    return cut_snippet(text, *span, around=max(_LEAST_AROUND, (_SNIPPET - span[1] + span[0]) // 2))


def _root(word: str) -> bytes:
    """Near enough to its stem to find the word's other forms."""
    return re.sub(r"(?<=[a-z]{4})(?:ation|ing|ed|es|s|e|y)$", "", word).encode()

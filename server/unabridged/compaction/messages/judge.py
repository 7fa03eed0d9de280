"""The default judge of a prune: it offers each call, and then its whole result, to the selector."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unabridged.compaction import weights
from unabridged.compaction.features import doublings, names_in, spelling, term_values
from unabridged.compaction.messages.conversation import Conversation, PlacedPart
from unabridged.compaction.messages.prune import THRESHOLD, Candidate, Scores, dropped_note, truncated
from unabridged.compaction.select import Offer, Piece, Selection
from unabridged.events import Act, History, Ref
from unabridged.facts.actions import Action
from unabridged.facts.gather import find_facts
from unabridged.facts.types import Facts
from unabridged.text.tokens import count_tokens

_MARKER_TOKENS = 22  # A marker's refs, and its share of the message that holds it.
_MOST_FAVOURED = 12  # Names that a truncated result still shows.
_MOST_NAMED = 3  # In a reason.
_LONGEST_NAME = 60
_READ_FOR_NAMES = 20_000  # Characters of one event.
_WHOLE_ERRORS = 2  # The newest open errors keep all their output.
_KEPT_COMMITS = 5
_LEAST_PART = 60  # Characters that a part of a message takes beside its text.


class _Ruling(NamedTuple):
    """What the facts alone decide about a step."""

    reason: str
    pieces: int  # That are reserved: 1 is the call with a truncated result, 2 all of it. With 0 it is dropped.


class _Cost(NamedTuple):
    """The tokens that a step takes under each verdict."""

    drop: int
    truncate: int
    keep: int


class Judge:
    """All that does not depend on the room is worked out once, so that asking again with less is cheap."""

    def __init__(self, conversation: Conversation, candidates: Sequence[Candidate], asked: set[str]) -> None:
        """`asked` are the requirement's words."""
        events = list(conversation.history)
        self._facts = facts = find_facts(History(events[-1].session if events else "", events))
        self._values = term_values(events)
        self._actions = {action.call.ref: action for action in facts.actions}
        self._edits = {path: change.action for change in facts.changes for path in change.action.call.detail.paths}
        rulings = dict(_rulings(facts))
        self._rulings = {each: _if_asked(each, asked) or rulings.get(each.call.events[0].ref) for each in candidates}
        costs = {each: _cost(conversation, each) for each in candidates}
        self._least = conversation.tokens - sum(cost.keep - cost.drop for cost in costs.values())
        judged = {item for each in candidates for item in each}
        staying = [_names(item) for item in conversation.items if item not in judged and item.events]
        self._staying = frozenset[str]().union(*staying)
        self._offers = {each: self._offers_of(each, cost) for each, cost in costs.items()}

    def scores(self, target: int) -> dict[Candidate, Scores]:
        """Scores under which the conversation comes to about `target` tokens."""
        selection = Selection(
            self._values,
            lambda piece: int(piece.size),
            said_again=weights.PRUNE_SAID_AGAIN,
            nothing_new=weights.PRUNE_NOTHING_NEW,
        )
        selection.count_as_kept(self._staying)
        rulings = self._rulings
        reserved = [
            self._offers[each][ruling.pieces - 1] for each, ruling in rulings.items() if ruling and ruling.pieces
        ]
        selection.reserve(reserved, math.inf)
        open_offers = [offer for each, r in rulings.items() if not r or r.pieces for offer in self._offers[each]]
        selection.compete(open_offers, target - self._least, least_score=0)
        scores = {each.offer: each.score for each in (*selection.passed_over, *selection.chosen)}
        cutoff = min((each.score for each in selection.chosen if each.score < math.inf), default=1.0)
        return {each: self._scores(each, selection, scores, cutoff) for each in rulings}

    def _offers_of(self, step: Candidate, cost: _Cost) -> tuple[Offer, Offer]:
        called, returned = _names(step.call), _names(step.result)
        favoured = sorted(sorted(returned - called - self._staying), key=self._values, reverse=True)[:_MOST_FAVOURED]
        short = Piece(max(1, cost.truncate - cost.drop), called | frozenset(favoured), "\n".join(favoured))
        rest = Piece(cost.keep - cost.truncate, returned - short.terms)
        features: dict[str, float] = {}
        if action := self._actions.get(step.call.events[0].ref):
            features["age"] = doublings(len(self._facts.history.events) - action.at, weights.PRUNE_AGE_UNIT)
            features |= {"read": 1} if action.act is Act.READ else {}
        stale = {"file since changed": 1} if action and self._is_stale(action) else {}
        return Offer((short,), features), Offer((short, rest), {**features, **stale, "whole result": 1})

    def _is_stale(self, action: Action) -> bool:
        paths = action.call.detail.paths if action.act is Act.READ else ()
        return any(self._edits.get(path, action).at > action.at for path in paths)

    def _scores(self, step: Candidate, selection: Selection, scores: dict[Offer, float], cutoff: float) -> Scores:
        short, whole = self._offers[step]
        ruling, favoured = self._rulings[step], tuple(map(spelling, short.pieces[0].text.split()))
        is_whole = selection.holds(whole) or (selection.holds(short) and not whole.pieces[1].size)
        call = _on_scale(scores.get(short) or scores.get(whole, 0), cutoff, is_kept=selection.holds(short))
        result = _on_scale(scores.get(whole, 0), cutoff, is_kept=is_whole)
        if ruling:
            reason = ruling.reason
        elif "file since changed" in whole.features and not is_whole:
            reason = "its file has since been changed"
        elif selection.holds(short):
            named = ", ".join(name[:_LONGEST_NAME] for name in favoured[:_MOST_NAMED])
            reason = f"holds names still in use: {named}" if named else "recent, or small"
        else:
            reason = "others hold more for their size"
        return Scores(call, result, reason, favoured)


def _on_scale(score: float, cutoff: float, *, is_kept: bool) -> float:
    """The selector's score from 0 to 1, where a half is that of the last offer that had room."""
    scaled = 1.0 if math.isinf(score) else round(score / (score + cutoff), 2)
    return max(scaled, THRESHOLD) if is_kept else min(scaled, THRESHOLD - 0.01)  # A good one may not have fitted.


def _names(item: PlacedPart) -> frozenset[str]:
    """Bare numbers are left out, since most only count a file's lines."""
    names = names_in(item.events[0].text[:_READ_FOR_NAMES])
    return frozenset(name for name in names if not spelling(name).isdigit())


def _rulings(facts: Facts) -> Iterator[tuple[Ref, _Ruling]]:
    """Later ones override earlier ones."""
    last_alike = {_likeness(action): action for action in facts.actions if action.succeeded}
    for action in facts.actions:
        is_repeated = last_alike.get(_likeness(action), action).at > action.at
        if is_repeated and action.act in (Act.READ, Act.SEARCH, Act.SET_TODOS):
            yield action.call.ref, _Ruling("superseded by a later call", 0)
        elif action.act in (Act.PLAN, Act.SET_TODOS):
            yield action.call.ref, _Ruling("a plan", 1)
    standing = [check for check in facts.checks if check.covered_by is None]
    unsettled = [failure.action for failure in facts.failures if failure.settled_by is None]
    errors = sorted({*unsettled, *(c.action for c in standing if c.passed is False)}, key=lambda action: action.at)
    for actions, ruling in (
        ([each.action for each in facts.failures], _Ruling("an error that was since put right", 0)),
        ([each.action for each in facts.checks], _Ruling("a check that was since run again", 0)),
        ([each.action for each in standing], _Ruling("the last run of a check", 1)),
        ([each.action for each in facts.posts], _Ruling("a post", 1)),
        ([each.action for each in facts.jobs], _Ruling("a running job", 1)),
        ([each.action for each in facts.commits[-_KEPT_COMMITS:]], _Ruling("a commit", 1)),
        (errors, _Ruling("an error that is still open", 1)),
        (errors[-_WHOLE_ERRORS:], _Ruling("an error that is still open", 2)),
        (
            [each for each in facts.actions if each.result and each.result.detail.said],
            _Ruling("holds the user's words", 2),
        ),
    ):
        yield from ((action.call.ref, ruling) for action in actions)


def _likeness(action: Action) -> tuple[str, str]:
    return action.call.name, "" if action.act is Act.SET_TODOS else action.call.text


def _if_asked(candidate: Candidate, asked: set[str]) -> _Ruling | None:
    text = (candidate.call.events[0].text + candidate.result.events[0].text).lower() if asked else ""
    is_asked = asked and 2 * sum(word in text for word in asked) > len(asked)
    return _Ruling("matches the requirement", 2) if is_asked else None


def _cost(conversation: Conversation, candidate: Candidate) -> _Cost:
    call, result = (_share(conversation, item) for item in candidate)
    short = truncated(candidate.result) if candidate.result.part.editable else None
    left = min(result, count_tokens(short) + 2 * _MARKER_TOKENS) if short else result
    stays = any(item.part.signed for item in conversation.turn_of[candidate.call])
    drop = call + min(left, 2 * _MARKER_TOKENS) if stays else count_tokens(dropped_note(candidate)) + _MARKER_TOKENS
    return _Cost(drop, call + left, call + result)


def _share(conversation: Conversation, item: PlacedPart) -> int:
    """An item's part of its message's tokens, going by length."""
    entry = conversation.entries[item.at]
    if len(entry.slot.parts) == 1:
        return entry.slot.tokens
    sizes = {each: _LEAST_PART + sum(len(e.text) for e in each.events) for each in conversation.items_at[item.at]}
    return entry.slot.tokens * sizes[item] // sum(sizes.values())

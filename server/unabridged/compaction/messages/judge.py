"""The default judge of a prune. Rules settle the plain cases; the rest compete by the names that only they hold."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from unabridged.compaction.card.ranking import Name, rank_anchors
from unabridged.compaction.card.story import Story
from unabridged.compaction.messages.conversation import Conversation, Item
from unabridged.compaction.messages.prune import THRESHOLD, Candidate, Scores, dropped_note, truncated
from unabridged.events import Act, Anchor, Outcome, Ref
from unabridged.facts.actions import Action, changed_files
from unabridged.facts.checks import find_checks, latest_checks, open_errors
from unabridged.text.tokens import count_tokens

_MARKER_TOKENS = 22  # A marker's refs, and its share of the message that holds it.
_MOST_FAVOURED = 12
_FRESHNESS = 0.25  # What the newest step is worth beside its names.
_REWRITTEN = 0.6  # What is left of a read's worth once its file has changed.


class _Cost(NamedTuple):
    """The tokens that a step takes under each verdict."""

    drop: int
    truncate: int
    keep: int


def judge(
    conversation: Conversation, anchors: Sequence[Anchor], candidates: Sequence[Candidate], target: int, asked: set[str]
) -> dict[Candidate, Scores]:
    """Scores under which the conversation comes to about `target` tokens. `asked` are the requirement's words."""
    story = Story(conversation.history, "")
    actions = {action.call.ref: action for action in story.actions}
    rules = dict(_rules(story))
    costs = {each: _cost(conversation, each) for each in candidates}
    scores = {each: _if_asked(each, asked) or rules.get(each.call.events[0].ref) for each in candidates}
    settled = {each: score for each, score in scores.items() if score}
    room = target - conversation.tokens
    room += sum(
        cost.keep - getattr(cost, settled[each].verdict if each in settled else "drop") for each, cost in costs.items()
    )
    contest = _Contest(story, rank_anchors(story, anchors), actions)
    going = {item for each in candidates for item in each if each not in settled or settled[each].verdict == "drop"}
    going |= {each.result for each, score in settled.items() if score.verdict == "truncate"}
    for item in conversation.items:
        if item not in going and (
            not item.events or item.ref.first not in conversation.entries[item.at].slot.shortened
        ):
            contest.cover(item)
    open_steps = {
        each: cost for each, cost in costs.items() if each not in settled or settled[each].verdict == "truncate"
    }
    judged = settled | contest.run(open_steps, settled, room)
    return {each: judged[each] for each in candidates}


def _rules(story: Story) -> Iterator[tuple[Ref, Scores]]:
    """Later rules override earlier ones."""
    actions = story.actions
    checks = find_checks(actions)
    latest = latest_checks(checks)
    unfixed = {*open_errors(actions), *(check.action for check in latest if check.passed is False)}
    last_alike = {_likeness(action): action for action in actions if action.succeeded}
    for action in actions:
        if (
            action.act in (Act.READ, Act.SEARCH, Act.SET_TODOS)
            and last_alike.get(_likeness(action), action).at > action.at
        ):
            yield action.call.ref, Scores(0.1, 0.0, "superseded by a later call")
        elif action.outcome is Outcome.FAILED and action not in unfixed:
            yield action.call.ref, Scores(0.3, 0.1, "an error that was since fixed or left behind")
        elif action.act in (Act.PLAN, Act.SET_TODOS, Act.POST) or action.outcome is Outcome.RUNNING:
            yield action.call.ref, Scores(0.8, 0.3, "a plan, post or running job")
    for check in checks:
        yield check.action.call.ref, Scores(0.8, 0.3, "the last run of a check") if check in latest else _RERUN
    for commit in story.commits[-5:]:
        yield commit.action.call.ref, Scores(0.8, 0.2, "a commit")
    for age, action in enumerate(sorted(unfixed, key=lambda action: -action.at)):
        yield action.call.ref, Scores(0.9, 0.9 if age < 2 else 0.4, "an error that is still open")
    for action in actions:
        if action.result and action.result.detail.said:
            yield action.call.ref, Scores(1.0, 1.0, "holds the user's words")


_RERUN = Scores(0.2, 0.1, "a check that was since run again")


def _likeness(action: Action) -> tuple[str, str]:
    return action.call.name, "" if action.act is Act.SET_TODOS else action.call.text


def _if_asked(candidate: Candidate, asked: set[str]) -> Scores | None:
    text = (candidate.call.events[0].text + candidate.result.events[0].text).lower() if asked else ""
    is_asked = asked and 2 * sum(word in text for word in asked) > len(asked)
    return Scores(0.9, 0.9, "matches the requirement") if is_asked else None


def _cost(conversation: Conversation, candidate: Candidate) -> _Cost:
    call, result = (_share(conversation, item) for item in candidate)
    short = truncated(candidate.result) if candidate.result.part.editable else None
    left = min(result, count_tokens(short) + _MARKER_TOKENS + 20) if short else result
    stays = any(item.part.signed for item in conversation.turn_of[candidate.call])
    drop = call + min(left, 2 * _MARKER_TOKENS) if stays else count_tokens(dropped_note(candidate)) + _MARKER_TOKENS
    return _Cost(drop, call + left, call + result)


def _share(conversation: Conversation, item: Item) -> int:
    """An item's part of its message's tokens, going by length."""
    entry = conversation.entries[item.at]
    if len(entry.slot.parts) == 1:
        return entry.slot.tokens
    sizes = {each: 60 + sum(len(event.text) for event in each.events) for each in conversation.items_at[item.at]}
    return entry.slot.tokens * sizes[item] // sum(sizes.values())


class _Contest:
    """Spends tokens on whichever call or result adds the likeliest names that nothing kept holds yet."""

    def __init__(self, story: Story, names: Sequence[Name], actions: dict[Ref, Action]) -> None:
        self._names: dict[Ref, list[Name]] = defaultdict(list)
        for name in names:
            for at in name.places:
                self._names[story.events[at].ref].append(name)
        self._covered: set[str] = set()
        self._story, self._actions, self._edits = story, actions, changed_files(story.actions)

    def cover(self, item: Item) -> None:
        self._covered.update(name.value for event in item.events for name in self._names[event.ref])

    def run(
        self, costs: dict[Candidate, _Cost], settled: dict[Candidate, Scores], room: int
    ) -> dict[Candidate, Scores]:
        steps = list(costs)
        scores = {each: settled.get(each) or Scores(0.0, 0.0, "no name that only it holds is in use") for each in steps}
        bids = [(-float("inf"), number, whole) for number in range(len(steps)) for whole in (False, True)]
        passed_over = []
        while bids:
            _, number, whole = heapq.heappop(bids)
            step, cost = steps[number], costs[steps[number]]
            if scores[step].verdict == "keep" or (scores[step].verdict == "truncate" and not whole):
                continue
            extra = (cost.keep if whole else cost.truncate) - getattr(cost, scores[step].verdict)
            favoured = self._favoured(step)
            new = self._new_names(step) if whole else [*self._new_names([step.call]), *favoured]
            worth = self._worth(step, new, whole) / max(extra, 1)
            if bids and -worth > bids[0][0]:  # Others have since covered some of its names.
                heapq.heappush(bids, (-worth, number, whole))
            elif extra > max(room, 0):
                passed_over.append((step, whole, worth))
            else:
                room -= extra
                self._covered.update(name.value for name in new)
                scores[step] = _raised(scores[step], whole, THRESHOLD + _squashed(worth), self._reason(new))
                scores[step] = scores[step]._replace(favoured=tuple(name.value for name in favoured))
        for step, whole, worth in passed_over:
            scores[step] = _raised(scores[step], whole, _squashed(worth), self._why_not(step, scores[step]))
        return scores

    def _new_names(self, items: Sequence[Item]) -> list[Name]:
        held = {name.value: name for item in items for name in self._names[item.events[0].ref]}
        return [name for value, name in held.items() if value not in self._covered]

    def _favoured(self, step: Candidate) -> list[Name]:
        """The likeliest names that only the result holds, for as long as a truncated one has room."""
        called = {name.value for name in self._names[step.call.events[0].ref]}
        names = (name for name in self._names[step.result.events[0].ref] if name.value not in called)
        return list(islice((name for name in names if name.value not in self._covered), _MOST_FAVOURED))

    def _worth(self, step: Candidate, new: list[Name], whole: bool) -> float:
        action = self._actions.get(step.call.events[0].ref)
        worth = sum(math.sqrt(name.need) for name in new) + (
            _FRESHNESS * self._story.recency(action.at, 12) if action else 0
        )
        return worth * (_REWRITTEN if whole and self._is_stale(step) else 1)

    def _is_stale(self, step: Candidate) -> bool:
        action = self._actions.get(step.call.events[0].ref)
        if action is None or action.act is not Act.READ:
            return False
        return any(self._edits.get(path, action).at > action.at for path in action.call.detail.paths)

    def _reason(self, new: list[Name]) -> str:
        best = heapq.nlargest(3, new, key=lambda name: name.need)
        return (
            f"holds names still in use: {', '.join(name.value[:60] for name in best)}" if best else "recent, or small"
        )

    def _why_not(self, step: Candidate, score: Scores) -> str:
        return "its file has since been changed" if self._is_stale(step) else score.reason


def _squashed(worth: float) -> float:
    """Worth for each token, as a share of half the scale."""
    return round(0.49 * worth / (worth + 0.005), 2)


def _raised(old: Scores, whole: bool, score: float, reason: str) -> Scores:
    return Scores(max(old.call, score), max(old.result, score) if whole else old.result, reason, old.favoured)

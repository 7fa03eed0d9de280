"""Split a session into chapters that follow the work: at prompts, commits and changes of to-do."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unabridged.compaction.features import wording
from unabridged.events import Chapter, Event, History, Kind, Ref, TodoStatus, pair_calls
from unabridged.facts.gather import find_facts
from unabridged.facts.types import Facts
from unabridged.text.screen import shorten
from unabridged.text.sentences import byte_length, split_sentences

# Lengths in events. Past each, a weaker reason is enough to start a new chapter.
_FOR_PROMPT = 6
_FOR_MILESTONE = 16
_FOR_REPLY = 60
_FOR_ANY_STEP = 90
_WRAP_UP = 6  # What follows a milestone stays with it if the turn ends this soon.
_TELLING = 24  # Bytes. A shorter prompt, such as "go on", makes a poor title.
_TITLE = 80
_FIRST_REPLIES = 3  # The first of these that is no guess may be the title: a guess may have been disproved.


def split_chapters(events: Sequence[Event]) -> list[Chapter]:
    """One session's chapters. They cover every event, and all but the last stay put as the session grows."""
    return chapters_of(find_facts(History(events[0].session, list(events)))) if events else []


def chapters_of(facts: Facts) -> list[Chapter]:
    """As `split_chapters`, for a caller that has the facts already. Each of their sessions has its own chapters."""
    events = facts.history.events
    commits = {commit.action.at: commit.subject for commit in facts.commits}
    todos = dict(_todos_begun(facts))
    seams = {at for at in range(1, len(events)) if events[at].session != events[at - 1].session}
    starts = sorted({*_starts(events, after=set(commits), before=set(todos)), *seams})
    chapters = []
    for number, (start, end) in enumerate(pairwise([*starts, len(events)]), 1):
        span = Ref(events[start].session, events[start].place, events[end - 1].place)
        marks = [("commit", commits[at]) for at in range(start, end) if commits.get(at)]
        marks += [("to-do", todos[at]) for at in range(start, end) if at in todos]
        label, title = _title(events[start:end], marks)
        chapters.append(Chapter(number, span, title, label))
    return chapters


def _todos_begun(facts: Facts) -> Iterator[tuple[int, str]]:
    active: list[str] = []
    for todos in facts.todo_lists:
        before, active = active, [todo.text for todo in todos.todos if todo.status is TodoStatus.ACTIVE and todo.text]
        if begun := [text for text in active if text not in before]:
            yield todos.action.at, begun[0]


def _starts(events: Sequence[Event], after: set[int], before: set[int]) -> Iterator[int]:
    index = {id(event): at for at, event in enumerate(events)}
    answers = {index[id(step.call)]: index[id(step.result)] for step in pair_calls(events) if step.result}
    prompts = [at for at, event in enumerate(events) if event.kind is Kind.PROMPT] + [len(events)]
    start, busy_until, milestone, worked = 0, -1, False, False
    if events:
        yield 0
    for at, event in enumerate(events):
        length = at - start
        if event.kind is Kind.PROMPT:
            due = length >= _FOR_PROMPT and worked
        elif prompts[bisect_left(prompts, at)] - at <= _WRAP_UP:
            due = False
        elif milestone or at in before:
            due = length >= _FOR_MILESTONE
        else:
            due = length >= (_FOR_REPLY if event.kind is Kind.REPLY else _FOR_ANY_STEP)
        if at > busy_until and event.kind is not Kind.RESULT:
            milestone = False
            if due:
                start, worked = at, False
                yield at
        milestone |= at in after
        worked |= event.kind is not Kind.INJECTED
        busy_until = max(busy_until, answers.get(at, -1))


def _title(events: Sequence[Event], marks: list[tuple[str, str]]) -> tuple[str, str]:
    spoken = [event for event in events if event.text and not event.text.isspace() and not event.detail.echo]
    prompts = [(event.who, event.text) for event in spoken if event.kind is Kind.PROMPT]
    telling = [(who, text) for who, text in prompts if byte_length(text[:_TELLING]) >= _TELLING]
    replies = [(event.who, _opening(event.text)) for event in spoken if event.kind is Kind.REPLY]
    replies = [(who, text) for who, text in replies[:_FIRST_REPLIES] if "guess" not in wording(text)]
    others = [(event.who, event.text) for event in sorted(spoken, key=lambda event: event.kind is not Kind.CALL)[:1]]
    label, text = (telling or marks or replies or prompts or others or [(events[0].who, "")])[0]
    return label, shorten(text, _TITLE)


def _opening(text: str) -> str:
    """The first sentence that says something, past any "Done." or "Perfect!"."""
    sentences = split_sentences(" ".join(text[:400].split()))
    return next((sentence for sentence in sentences if byte_length(sentence) >= _TELLING), text)

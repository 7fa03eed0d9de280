"""What the facts say of the events: where chapters begin, what the user said, and what failed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unabridged.compaction.chapters import chapters_of
from unabridged.events import Chapter, Event, Kind, Outcome, Ref
from unabridged.facts.types import Facts

_TROUBLE = (Outcome.FAILED, Outcome.REJECTED, Outcome.INTERRUPTED)


class Highlights(NamedTuple):
    chapters: list[tuple[Chapter, Event]]  # Each with its first event.
    said: set[Ref]
    failed: set[Ref]


def find_highlights(facts: Facts, events: Sequence[Event]) -> Highlights:
    """`events` may have more than the live ones of which the facts speak. Those are judged by their own detail."""
    actions = [check.action for check in facts.checks if check.passed is False]
    actions += [failure.action for failure in facts.failures]
    failed = {(action.result or action.call).ref for action in actions if not action.by_subagent}
    firsts = {(event.session, event.place): event for event in reversed(facts.history.events)}
    return Highlights(
        chapters=[(chapter, firsts[chapter.ref[:2]]) for chapter in chapters_of(facts)],
        said={event.ref for event in events if event.user_words and not event.detail.echo} | set(_skills(facts)),
        failed={event.ref for event in events if event.detail.outcome in _TROUBLE} | failed,
    )


def _skills(facts: Facts) -> Iterator[Ref]:
    """The instructions that a prompt called up. Those that come after the agent has acted were its own choice."""
    events = facts.history.events
    for request in facts.requests:
        at = request.at + 1
        while request.instructions and at < len(events) and events[at].kind is Kind.INJECTED:
            if events[at] in request.instructions:
                yield events[at].ref
            at += 1

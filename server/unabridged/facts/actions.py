"""Calls with how they ended. The other modules here read these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from unabridged.events import Act, Event, Kind, Outcome, pair_calls
from unabridged.facts.shell import Command, split_commands

_END = 3000


@dataclass(eq=False)
class Action:
    """A call and its result. For a background job, the result is the event that ended it."""

    call: Event
    result: Event | None
    at: int  # The call's index among the events. Unlike a seq, it also orders ancestors' events.

    @property
    def act(self) -> Act | None:
        return self.call.detail.act

    @property
    def outcome(self) -> Outcome | None:
        return self.result.detail.outcome if self.result else None

    @property
    def finished(self) -> bool:
        """It ran to its end, well or badly."""
        return self.result is not None and self.outcome in (None, Outcome.FAILED)

    @property
    def succeeded(self) -> bool:
        return self.result is not None and self.outcome is None

    @property
    def commands(self) -> list[Command]:
        return split_commands(self.call.detail.command) if self.act is Act.RUN else []

    @cached_property
    def output(self) -> str:
        """Both ends of the result, which is where programs say how things went."""
        text = self.result.text if self.result else ""
        if len(text) <= 2 * _END:
            return text
        return text[:_END].rpartition("\n")[0] + "\n" + text[-_END:].partition("\n")[2]


def find_actions(events: Sequence[Event]) -> list[Action]:
    """Every call but those of our own tools, in order."""
    results = {id(step.call): step.result for step in pair_calls(events)}
    actions: list[Action] = []
    running: dict[str, Action] = {}
    for at, event in enumerate(events):
        if event.kind is Kind.CALL and not event.detail.echo:
            action = Action(event, results[id(event)], at)
            actions.append(action)
            if action.result and action.outcome is Outcome.RUNNING and action.act is not Act.POLL:
                running[action.result.detail.job] = action
        elif event.detail.job in running and event.detail.job and event.detail.outcome is not Outcome.RUNNING:
            running.pop(event.detail.job).result = event
    return actions


def find_jobs(actions: Iterable[Action]) -> list[Action]:
    """What was started in the background, with no end seen."""
    return [action for action in actions if action.outcome is Outcome.RUNNING and action.act is not Act.POLL]


def changed_files(actions: Sequence[Action]) -> dict[str, Action]:
    """Each file that an edit tool changed, with its last edit, oldest first."""
    files: dict[str, Action] = {}
    unrecorded = len(actions) > 3 and not any(action.result for action in actions)  # Some clients log no results.
    for action in actions:
        if action.act is Act.EDIT and (action.succeeded or unrecorded):
            for path in action.call.detail.paths:
                files.pop(path, None)
                files[path] = action
    return files

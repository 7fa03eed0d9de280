"""Calls with how they ended. The other modules here read these."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from unabridged.events import Act, Event, History, Kind, Outcome, Ref, pair_calls
from unabridged.facts.command_lines import CHANGES_FOLDER, read_command_line
from unabridged.facts.endings import CommandEnding, find_endings
from unabridged.facts.output import both_ends
from unabridged.facts.paths import file_name, is_absolute, is_within, resolve
from unabridged.facts.shell import Command, Effect
from unabridged.logs.outcomes import program_output

_END = 6000  # Characters that are kept at each end of an output.


@dataclass(eq=False)
class Action:
    """A call and its result. For a background job, the result is the event that ended it."""

    call: Event
    result: Event | None
    at: int  # The call's index among the events. Unlike a seq, it also orders ancestors' events.
    by_subagent: bool = False
    order: int = 0  # Its place among all the actions. Subagents' actions can share one `at`.
    folder: str = ""  # Where it began, if the log says.
    is_elsewhere: bool = False  # That is not the session's working folder as it now stands.
    reports: list[Event] = field(default_factory=list)  # For a background job, each event that told of it.

    @property
    def act(self) -> Act | None:
        return self.call.detail.act

    @property
    def outcome(self) -> Outcome | None:
        return self.result.detail.outcome if self.result else None

    @property
    def exit_code(self) -> int | None:
        stated = (event.detail.exit_code for event in (self.result, *self.reports[::-1]) if event)
        return next((code for code in stated if code is not None), None)

    @property
    def finished(self) -> bool:
        """It ran to its end, well or badly."""
        return self.result is not None and self.outcome in (None, Outcome.FAILED)

    @property
    def succeeded(self) -> bool:
        return self.result is not None and self.outcome is None

    @cached_property
    def commands(self) -> list[Command]:
        return list(read_command_line(self.call.detail.command).commands) if self.act is Act.RUN else []

    @cached_property
    def only_reads(self) -> bool:
        """It is known to have changed nothing."""
        if self.act is Act.RUN:
            return all(command.effect is Effect.READS for command in self.commands)
        return self.act in (Act.READ, Act.SEARCH, Act.FETCH)

    @cached_property
    def output(self) -> str:
        """Both ends of what the program or tool wrote, without what the client put round it."""
        events = self.reports or ([self.result] if self.result else [])
        return both_ends("\n".join(filter(None, (program_output(event.text) for event in events))), _END)

    @cached_property
    def endings(self) -> list[CommandEnding]:
        """One for each command."""
        if self.finished:
            failed = self.outcome is Outcome.FAILED
            return find_endings(self.commands, self.output, failed=failed, exit_code=self.exit_code)
        return [CommandEnding.SKIPPED if self.outcome is Outcome.REJECTED else CommandEnding.DOUBTFUL] * len(
            self.commands
        )

    def ended(self) -> Iterator[tuple[Command, CommandEnding]]:
        """The commands that ran, or may have."""
        return (pair for pair in zip(self.commands, self.endings, strict=True) if pair[1] is not CommandEnding.SKIPPED)

    def source_of(self, lines: Sequence[str]) -> Event:
        """The event that holds these lines of its output. A job's output comes in several."""
        holders = (event for event in reversed(self.reports) if lines and lines[-1].removesuffix("…") in event.text)
        return next(holders, self.result or self.call)

    def folder_of(self, command: Command) -> str:
        return resolve(self.folder, command.folder) if command.folder else self.folder


def find_actions(events: Sequence[Event], subagents: Mapping[Ref, History] | None = None) -> list[Action]:
    """Every whole call but those of our own tools, in order, with those of the subagents that they started."""
    actions, folder = _all_actions(events, subagents or {}, "")
    for order, action in enumerate(actions):
        action.order, action.is_elsewhere = order, action.folder != folder
    return actions


def _all_actions(events: Sequence[Event], subagents: Mapping[Ref, History], folder: str) -> tuple[list[Action], str]:
    """Also gives the working folder at the end."""
    actions, folder = _own_actions(events, folder)
    briefs = [action for action in actions if action.call.ref in subagents] if subagents else []
    times = list(accumulate((event.time or 0 for event in events), max)) if briefs else []
    for brief in briefs:
        child = subagents[brief.call.ref]
        for action in _all_actions(child.events, child.subagents, brief.folder)[0]:
            # A subagent in the background works while its parent does, so the clock decides which came first.
            by_clock = bisect_left(times, action.call.time) - 1 if action.call.time and times[-1] else 0
            action.at, action.by_subagent = max(brief.at, by_clock), True
            actions.append(action)
    if briefs:
        actions.sort(key=lambda action: (action.at, action.by_subagent, action.call.time or 0))
    return actions, folder


def _own_actions(events: Sequence[Event], folder: str) -> tuple[list[Action], str]:
    results = {id(step.call): step.result for step in pair_calls(events)}
    actions: list[Action] = []
    jobs = _Jobs()
    queued: list[Action] = []  # Commands that were sent together take turns in one shell.
    for at, event in enumerate(events):
        detail = event.detail
        if detail.mode and detail.mode.folder:
            folder = resolve("", detail.mode.folder)
            for later in queued[1:]:  # The first has moved the shell, so these begin where it ended.
                later.folder = folder
        if event.kind is not Kind.CALL:
            queued = [action for action in queued if results[id(action.call)] is not event]
            if detail.job or detail.other_jobs:
                jobs.hear(event)
        elif not detail.echo and detail.outcome is not Outcome.INTERRUPTED:
            began = resolve(folder, detail.folder) if detail.folder else folder
            action = Action(event, results[id(event)], at, folder=began)
            actions.append(action)
            jobs.note(action)
            queued += [action] if action.act is Act.RUN and action.result and not detail.folder else []
            if _only_moves(action):
                folder = resolve(began, action.commands[0].operands[-1])
            folder = folder_found(action) or folder
    return actions, folder


def folder_found(action: Action) -> str:
    """The folder that a lone `pwd` shows, if that is wholly apart from the one which the log gave."""
    detail = action.call.detail
    if detail.command.strip() != "pwd" or detail.folder or not action.folder or not action.succeeded:
        return ""
    shown = action.output.strip()
    if "\n" in shown or not is_absolute(shown):
        return ""
    shown, known = resolve("", shown), action.folder
    # Through a link, or in another shell's spelling, a folder mostly keeps its last name.
    is_same = file_name(shown).lower() == file_name(known).lower()
    return "" if is_same or is_within(shown, known) or is_within(known, shown) else shown


def _only_moves(action: Action) -> bool:
    """A line with nothing but a `cd` makes sense only in a shell that lasts from call to call."""
    if not action.call.detail.command.startswith(("cd ", "Set-Location ")) or not action.succeeded:
        return False
    commands = action.commands
    return len(commands) == 1 and commands[0].program in CHANGES_FOLDER and bool(commands[0].operands)


class _Jobs:
    """Joins what is later heard of a background job to the call that started it."""

    def __init__(self) -> None:
        self._started: dict[str, Action] = {}
        self._starts: dict[int, Action] = {}  # By the result that names the job.
        self._resumed: dict[str, list[Action]] = {}  # Earlier calls for a subagent that was briefed again.

    def note(self, action: Action) -> None:
        if action.result is None or action.act is Act.POLL:
            return
        if action.outcome is Outcome.RUNNING:
            self._starts[id(action.result)] = action
        elif self._started and action.succeeded and (job := self._output_read_by(action)) and job.finished:
            job.reports.append(action.result)

    def hear(self, event: Event) -> None:
        if started := self._starts.pop(id(event), None):
            if (earlier := self._started.get(event.detail.job)) and earlier.outcome is Outcome.RUNNING:
                self._resumed.setdefault(event.detail.job, []).append(earlier)
            self._started[event.detail.job] = started
        for job in (event.detail.job, *event.detail.other_jobs):
            action = self._started.get(job)
            # After its end, a client answers a look at a job with an error of its own.
            if action and (action.outcome is Outcome.RUNNING or event.detail.outcome is not Outcome.INTERRUPTED):
                if event.detail.outcome is Outcome.RUNNING and event.detail.job not in self._started:
                    self._started[event.detail.job] = self._started.pop(job)  # It runs on under a new id.
                action.reports.append(event)
                if action.outcome is Outcome.RUNNING and event.detail.outcome is not Outcome.RUNNING:
                    action.result = event
                    for earlier in self._resumed.pop(job, ()):
                        earlier.result = event

    def _output_read_by(self, action: Action) -> Action | None:
        """Some clients keep a job's output in a file that is named after it."""
        paths = list(action.call.detail.paths) if action.act is Act.READ else []
        if ".output" in action.call.detail.command and [each.program for each in action.commands] in (
            ["cat"],
            ["tail"],
        ):
            paths = action.commands[0].operands[-1:]
        names = [resolve("", path).rpartition("/")[2] for path in paths if path.endswith(".output")]
        return self._started.get(names[0].removesuffix(".output")) if names else None

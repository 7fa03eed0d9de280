"""What was started in the background, with no end seen."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from unabridged.events import Act, Event, Kind, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.endings import CommandEnding
from unabridged.facts.quoting import quoted_command
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import Job

_NUMBER = re.compile(r"\b\d{3,7}\b")
_STOPPERS = frozenset({"kill", "pkill", "killall", "wait"})
_CTRL_C = re.compile(r"\x03|\\(?:u0003|x03)")


def find_jobs(actions: Sequence[Action]) -> list[Job]:
    jobs: list[tuple[Job, Command | None]] = []  # With its command, if the shell's `&` started it.
    processes: dict[str, str] = {}  # The line that `ps` gave for each process id.
    for action in actions:
        processes |= _listed_processes(action)
        if action.act is Act.POLL and action.result and _CTRL_C.search(action.call.text):
            jobs = [(_interrupted(job, action), start) for job, start in jobs]
        elif action.result and action.outcome is Outcome.RUNNING and action.act is not Act.POLL:
            last = (action.reports or [action.result])[-1]
            jobs = [each for each in jobs if each[0].id != last.detail.job]
            jobs.append((Job(action, last.detail.job, last, quoted_command(action)), None))
        elif action.finished and not action.only_reads:
            for command, ending in action.ended():
                if command.program in _STOPPERS and ending is not CommandEnding.FAILED and not command.has("-0"):
                    jobs = [
                        (job if _spares(command, job, processes) else _doubted(job, action, command), start)
                        for job, start in jobs
                        if not (start and _stops(action, command, job.action, start))
                    ]
                elif (
                    _is_detached(command, ending) and action.result and not any(job.action is action for job, _ in jobs)
                ):
                    jobs.append((Job(action, "", action.result, quoted_command(action, [command])), command))
    return [job for job, _ in jobs]


def ended_among(taken_back: Sequence[Event], job: Job) -> bool:
    """Whether a later turn that was taken back saw the job end. A rewind does not start it again."""
    heard = job.last_heard
    news = [
        event
        for event in (taken_back if job.id else ())
        if job.id in (event.detail.job, *event.detail.other_jobs) and event.kind is not Kind.CALL
        if event.session == heard.session and event.place > heard.place
    ]
    return any(event.detail.outcome is not Outcome.RUNNING for event in news)


def _is_detached(command: Command, ending: CommandEnding) -> bool:
    return command.in_background and command.effect is not Effect.READS and ending is CommandEnding.RAN


def _listed_processes(action: Action) -> dict[str, str]:
    if not any(command.program in ("ps", "pgrep") for command in action.commands):
        return {}
    return {pid[0]: line for line in action.output.splitlines() if (pid := _NUMBER.search(line)) and " " in line}


def _spares(stopper: Command, job: Job, processes: dict[str, str]) -> bool:
    """It kills only processes that were listed, and none of them is like the job."""
    if stopper.program != "kill" or not stopper.operands or any(pid not in processes for pid in stopper.operands):
        return False
    last_words = [each.words[-1] for each in job.action.commands if each.effect is not Effect.READS]
    return not any(word in processes[pid] for pid in stopper.operands for word in last_words)


def _interrupted(job: Job, poll: Action) -> Job:
    is_sent = job.id and job.id == poll.call.detail.job and poll.outcome is not Outcome.REJECTED
    return replace(job, perhaps_ended_by=poll) if is_sent else job


def _doubted(job: Job, action: Action, stopper: Command) -> Job:
    """A client tells of the end of its own jobs only when it is next asked, and of the shell's never."""
    may_stop = job.command and stopper.program != "wait" and not job.perhaps_ended_by
    return replace(job, perhaps_ended_by=action) if may_stop else job


def _stops(action: Action, stopper: Command, start: Action, job: Command) -> bool:
    if stopper.program in ("pkill", "killall"):
        return any(pattern and pattern in job.text for pattern in stopper.operands)
    if action is start:
        return True
    # It names the job by its process id, or by its port through `lsof`.
    numbers = _NUMBER.findall(action.call.detail.command[slice(*stopper.span)])
    return not set(numbers).isdisjoint(_NUMBER.findall(f"{start.output} {start.call.detail.command}"))

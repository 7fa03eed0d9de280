"""What was started in the background, with no end seen."""

import re
from collections.abc import Sequence

from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.endings import Ending
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import Job

_NUMBER = re.compile(r"\b\d{3,7}\b")
_STOPPERS = frozenset({"kill", "pkill", "killall", "wait"})


def find_jobs(actions: Sequence[Action]) -> list[Job]:
    jobs: list[Job] = []
    detached: dict[Action, Command] = {}  # By the shell's `&`, so that the client knows nothing of them.
    for action in actions:
        if action.result and action.outcome is Outcome.RUNNING and action.act is not Act.POLL:
            last = (action.reports or [action.result])[-1]
            jobs.append(Job(action, last.detail.job, last))
        elif action.act is Act.RUN and action.finished:
            for command, ending in action.ended() if detached or "&" in action.call.detail.command else ():
                if command.in_background and command.effect is not Effect.READS and ending is Ending.RAN:
                    detached.setdefault(action, command)
                elif command.program in _STOPPERS and ending is not Ending.FAILED:
                    detached = {
                        start: job for start, job in detached.items() if not _stops(action, command, start, job)
                    }
    jobs += [Job(action, "", action.result) for action in detached if action.result]
    return sorted(jobs, key=lambda job: job.action.order)


def _stops(action: Action, stopper: Command, start: Action, job: Command) -> bool:
    if stopper.has("-0"):  # That only asks whether it runs.
        return False
    if stopper.program in ("pkill", "killall"):
        return any(pattern and pattern in job.text for pattern in stopper.operands)
    if action is start:
        return True
    # It names the job by its process id, or by its port through `lsof`.
    numbers = _NUMBER.findall(action.call.detail.command[slice(*stopper.span)])
    return not set(numbers).isdisjoint(_NUMBER.findall(f"{start.output} {job.text}"))

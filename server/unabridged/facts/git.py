"""Commits, pushes and the branch, read from what git printed: an exit status is often another command's."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from unabridged.events import Event
from unabridged.facts.actions import Action
from unabridged.facts.shell import Command

_COMMITTED = re.compile(
    r"^\[(?P<branch>detached HEAD|\S+)(?: \([^)\n]+\))? (?P<sha>[0-9a-f]{7,40})\] (?P<subject>.*)", re.MULTILINE
)
_PUSHED = re.compile(r"^ *(?:[+*] )?(?:[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}|\[new \w+\]) +\S+ -> \S+", re.MULTILINE)
_REFUSED = re.compile(r"^(?:fatal:|error:|nothing (?:added )?to commit|no changes added| ! \[)", re.MULTILINE)
_BRANCH = re.compile(r"^(?:On branch |Switched to (?:a new )?branch ')([^\s']+)", re.MULTILINE)
_SHORT_STATUS = re.compile(r"^## (\S+?)(?:\.\.\.\S+.*)?$", re.MULTILINE)
_COMMITTING = ("git commit", "git merge", "git cherry-pick", "git revert", "git rebase")


class Commit(Struct, frozen=True):
    action: Action
    sha: str  # Empty when git's own line was not shown; the subject then comes from the command.
    subject: str
    branch: str


class Push(Struct, frozen=True):
    action: Action
    line: str  # Git's own line on what moved, if it was shown.


def git_commands(action: Action, *verbs: str) -> list[Command]:
    if "git" not in action.call.detail.command:
        return []
    return [command for command in action.commands if command.verb in verbs]


def find_commits(actions: Iterable[Action]) -> list[Commit]:
    commits = []
    for action in actions:
        if not action.finished or not git_commands(action, *_COMMITTING):
            continue
        if shown := list(_COMMITTED.finditer(action.output)):
            commits += [Commit(action, line["sha"], line["subject"].strip(), line["branch"]) for line in shown]
        elif _went_quietly(action):
            for command in git_commands(action, "git commit"):
                if "--dry-run" not in command.words:
                    subject = command.option("-m", "-am", "-qm", "--message").strip().partition("\n")[0]
                    commits.append(Commit(action, "", subject, ""))
    return commits


def find_pushes(actions: Iterable[Action]) -> list[Push]:
    pushes = []
    for action in actions:
        if action.finished and "push" in action.call.detail.command and any(map(_pushes, action.commands)):
            lines = _PUSHED.findall(action.output)
            if lines or _went_quietly(action):
                pushes.append(Push(action, lines[-1].strip() if lines else ""))
    return pushes


def find_branch(actions: Sequence[Action]) -> tuple[str, Event] | None:
    """The branch that git named last, and the result in which it did."""
    for action in reversed(actions):
        if action.result and git_commands(action, "git status", "git checkout", "git switch", *_COMMITTING):
            names = _BRANCH.findall(action.output) or [line["branch"] for line in _COMMITTED.finditer(action.output)]
            if not names and any({"-sb", "-b", "--branch"} & set(c.words) for c in git_commands(action, "git status")):
                names = _SHORT_STATUS.findall(action.output)[:1]
            if names:
                return names[-1], action.result
    return None


def _pushes(command: Command) -> bool:
    wanted = command.verb == "git push" or (command.program == "gh" and "--push" in command.words)
    return wanted and "--dry-run" not in command.words


def _went_quietly(action: Action) -> bool:
    return action.succeeded and not _REFUSED.search(action.output)

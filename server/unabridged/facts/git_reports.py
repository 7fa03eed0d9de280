"""What git's reading commands show of a repository, which also tells of what others did to it."""

import re

from msgspec import Struct

from unabridged.facts import git
from unabridged.facts.actions import Action
from unabridged.facts.shell import Command, Effect

_STAGED_SHORT = re.compile(r"^[AMRD]  (?:.+ -> )?(\S.*)", re.MULTILINE)
_STAGED_LONG = re.compile(r"^Changes to be committed:\n((?:[ \t].*\n?)+)", re.MULTILINE)
_LONG_ENTRY = re.compile(r"^\s+(?:new file|modified|deleted|renamed): +(?:.+ -> )?(\S.*)", re.MULTILINE)
_HEAD = re.compile(r"(?:commit )?([0-9a-f]{7,40})\b")
_FILE_IN_COMMIT = re.compile(r"^ ?(\S+) +\| +(?:\d|Bin)|^diff --git a/(\S+)", re.MULTILINE)
_PAST_REVISION = re.compile(r"HEAD[~^]\d*|[0-9a-f]{7,40}[~^]?\d*")
_PLAIN_STATUS = frozenset({"-s", "--short", "-sb", "-b", "--branch", "--porcelain", "-u", "-uall"})
_PLAIN_LOG = re.compile(r"-\d+|-n|\d+|HEAD|--(?:oneline|stat|decorate|format=%[Hh].*)", re.DOTALL)
_LONGEST_WHOLE = 5000  # Characters. A client may have cut a longer output.


class GitReport(Struct, frozen=True):
    staged: tuple[str, ...] = ()  # From the command's folder.
    lists_all_changes: bool = False  # A file that its output does not name has no change left.
    head: str = ""  # The newest commit's hash.
    committed: tuple[str, ...] = ()  # The ends of the paths of files in a commit that it shows.


def report_of(action: Action, at: int) -> GitReport:
    command = action.commands[at]
    if command.is_captured or not action.succeeded or not git.ran_cleanly(action, at):
        return GitReport()
    if command.verb == "git status":
        # With a second status on the line, the output cannot be told apart.
        return (
            _status(action, command) if sum(each.verb == command.verb for each in action.commands) == 1 else GitReport()
        )
    if command.verb not in ("git log", "git show", "git diff"):
        return GitReport()
    is_first = all(each.program == "cd" for each in action.commands[:at])
    is_of_head = command.verb != "git diff" and all(map(_PLAIN_LOG.fullmatch, command.words[2:]))
    head = _HEAD.match(action.output) if is_first and is_of_head and not command.filters else None
    return GitReport(head=head[1][:7] if head else "", committed=_committed(action, command))


def _status(action: Action, command: Command) -> GitReport:
    output = action.output
    entries = [path for block in _STAGED_LONG.findall(output) for path in _LONG_ENTRY.findall(block)]
    is_whole = not command.filters and _PLAIN_STATUS.issuperset(command.words[2:]) and len(output) < _LONGEST_WHOLE
    # An empty output counts only if the log states that the command worked.
    is_heard = action.exit_code == 0 or "On branch" in output
    return GitReport((*_STAGED_SHORT.findall(output), *entries), is_whole and is_heard)


def _committed(action: Action, command: Command) -> tuple[str, ...]:
    revisions = [word for word in command.operands[1:] if word == "HEAD" or _PAST_REVISION.fullmatch(word)]
    # A diff against the working tree, here or elsewhere on the line, shows what is not committed.
    diffs = sum(each.verb == "git diff" for each in action.commands)
    if command.effect is not Effect.READS or diffs > (command.verb == "git diff" and len(revisions) == 2):
        return ()
    return tuple("/" + (stat or patch).removeprefix(".../") for stat, patch in _FILE_IN_COMMIT.findall(action.output))

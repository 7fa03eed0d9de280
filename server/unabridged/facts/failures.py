"""Calls that failed, checks aside. Each stays open until the same thing has worked."""

import re
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct

from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.changes import touched_by_command
from unabridged.facts.coverage import CheckScope, scope_of
from unabridged.facts.endings import CommandEnding
from unabridged.facts.output import diagnose, error_lines, output_lines
from unabridged.facts.paths import resolve
from unabridged.facts.quoting import quoted_command
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import Check, Commit, Failure, Push

# A retry often adds or drops one of these, and still does the same thing.
_INSISTING = re.compile(
    r"-[fyvqp]+|--(?:force|yes|verbose|quiet|debug|legacy-peer-deps|no-cache|no-verify)|-lock=false"
)
_REMOTE_READERS = frozenset({"gh", "glab", "curl"})  # Unlike a search that finds nothing, these fail for a reason.
_ANSWERS_BY_STATUS = frozenset({"kill", "pkill", "killall"})  # They exit with 1 when there is nothing to stop.
_CONCLUDED_BY_COMMIT = ("git merge", "git pull", "git cherry-pick", "git revert")
_TOLD_ACTS = (None, Act.POST, Act.FETCH, Act.DELEGATE)
_BRANCH_PUSHED = re.compile(r"current branch (\S+) has no upstream|(?<!\S)(\S+) -> ")
_MISUSE = re.compile(
    r"(?i)usage:|(?:unknown|unexpected|unrecognized|invalid|missing|required) (?:\w+ )?(?:flag|option|argument"
    r"|field|param)"
    r"|validation (?:error|failed)|pathspec|paths are ignored|syntax error|no such column|HTTP 404|no matches found"
)
_LEAST_ALIKE = 0.5  # The share of a failed call's words that its correction has too.
_NEARLY_SAME = 0.75  # The share that it needs if the failure was no slip.
_STOPPED_BY_HAND = 130  # The exit code after Ctrl-C.
_TIMEOUT = re.compile(r"--(?:timeout|max-time)[= ]\S+")
_MISUSE_WITHIN = 600  # Characters.
_WORD = re.compile(r"\w+")


class _OpenFailure(Struct):
    action: Action
    commands: list[Command]  # One of which failed.
    wanted: set[Hashable]  # What has yet to work.
    settled_by: Action | None = None
    retried_by: Action | None = None
    is_slip: bool = False  # The call itself was at fault, so that another of its kind is likely its correction.


def find_failures(
    actions: Sequence[Action], checks: Iterable[Check], commits: Iterable[Commit], pushes: Iterable[Push]
) -> list[Failure]:
    verdicts: dict[Action, set[bool | None]] = {}
    for check in checks:
        verdicts.setdefault(check.action, set()).add(check.passed)
    proven = {(commit.action, "git commit") for commit in commits} | {(push.action, "git push") for push in pushes}
    found: list[_OpenFailure] = []
    waiting: dict[str, list[_OpenFailure]] = {}  # By the program, tool or file that was tried.
    for action in actions:
        if not action.finished:
            continue
        for name, deed in _worked(action, verdicts.get(action, set()), proven) if waiting else ():
            if name in waiting:
                waiting[name] = [each for each in waiting[name] if not _settles(action, deed, each)]
        if False not in verdicts.get(action, ()) and (failure := _failure(action, proven)):
            failure.is_slip = _is_slip(failure)
            found.append(failure)
            for name in {_name(each) for each in failure.commands} or set(_tool_names(action)):
                waiting.setdefault(name, []).append(failure)
    return [
        Failure(
            each.action,
            quoted_command(each.action, each.commands),
            diagnose(each.action.output),
            each.settled_by,
            each.retried_by,
        )
        for each in found
    ]


def _failure(action: Action, proven: set[tuple[Action, str]]) -> _OpenFailure | None:
    if action.act is Act.RUN:
        done = [at for at, each in enumerate(action.commands) if (action, each.verb) in proven]
        cleared = [action.commands[need] for at in done for need in (at, *action.commands[at].needs)]
        commands = [each for each in _suspects(action) if each not in cleared]
        commands = [each for each in commands if _has_conflict(action, each)] or commands
        return _OpenFailure(action, commands, {_deed(action, each) for each in commands}) if commands else None
    if action.outcome is Outcome.FAILED and (action.act is Act.EDIT or action.act in _TOLD_ACTS):
        return _OpenFailure(action, [], {_tool_deed(action, name) for name in _tool_names(action)})
    return None


def _is_inline(command: Command) -> bool:
    """It runs a script or query that was typed for the occasion."""
    is_given = command.stdin or command.has("-c", "-e") or command.program == "sqlite3"
    return bool(is_given) and command.program not in ("git", "gh") and not scope_of(command, "")


def _is_slip(failure: _OpenFailure) -> bool:
    is_throwaway = any(_is_inline(each) or each.effect is Effect.READS for each in failure.commands)
    is_commit = any(each.verb in ("git commit", "git push") for each in failure.commands[:1])
    # The client's own tools, unlike a server's, do nothing outside the session.
    is_clients_own = (
        failure.action.act is None and failure.action.call.name.isalpha() and failure.action.call.name[0].isupper()
    )
    misused = _MISUSE.search(failure.action.output, 0, _MISUSE_WITHIN) is not None
    return not is_commit and (is_throwaway or misused or is_clients_own or failure.action.act is Act.FETCH)


def _suspects(action: Action) -> list[Command]:
    """The commands that failed, or of which one did."""
    working = [(command, ending) for command, ending in action.ended() if _matters(command)]
    # What fails inside `$(…)` leaves the command around it to run.
    working = [pair for pair in working if not _is_substituted(action, pair[0])]
    if not working or action.exit_code == _STOPPED_BY_HAND:
        return []
    if failed := [command for command, ending in working if ending is CommandEnding.FAILED]:
        return failed
    if action.outcome is Outcome.FAILED and CommandEnding.FAILED not in action.endings:
        suspects = [
            each for each, ending in action.ended() if each.may_fail_line and ending is not CommandEnding.WORKED
        ]
        # A search at the end of the line may be all that failed.
        is_certain = all(_matters(each) or each.program in ("cd", "echo", "tail", "head") for each in suspects)
        if is_certain or error_lines(output_lines(action.output)):
            return [each for each in suspects if _matters(each)]
    # A pipe or a `;` hides the exit code, but not an error with which the output ends.
    command, ending = working[-1]
    if (
        ending is CommandEnding.RAN
        and len(working) == 1
        and command.effect is not Effect.READS
        and _ends_badly(action, command)
    ):
        return [] if scope_of(command, action.folder_of(command)) else [command]
    return []


def _is_substituted(action: Action, command: Command) -> bool:
    outers = (each for each in action.commands if each.span == command.span and each is not command)
    return command.is_captured and any(command.text in each.text and each.program != "set" for each in outers)


def _ends_badly(action: Action, command: Command) -> bool:
    if any(each.span[0] >= command.span[1] for each in action.commands):
        return False
    lines = output_lines(action.output)
    if command.program == "git":
        return any(line.startswith(("fatal:", "error:", "CONFLICT ")) for line in lines)
    return "Traceback (most recent call last):" in lines and bool(error_lines(lines[-1:]))


def _matters(command: Command) -> bool:
    if command.effect is Effect.READS:
        return command.program in _REMOTE_READERS
    return command.program not in _ANSWERS_BY_STATUS


def _worked(
    action: Action, verdicts: set[bool | None], proven: set[tuple[Action, str]]
) -> Iterable[tuple[str, Hashable]]:
    """The name and the deed of each thing that an action is seen to have done well."""
    if action.act is not Act.RUN:
        yield from ((name, _tool_deed(action, name)) for name in _tool_names(action) if action.succeeded)
        return
    for command, ending in action.ended():
        yield from ((touch.key, touch.key) for touch in touched_by_command(action, command, ending))
        deed = _deed(action, command)
        if isinstance(deed, CheckScope):
            is_good = verdicts == {True}
        elif command.verb in ("git commit", "git push"):
            is_good = (action, command.verb) in proven
        else:
            is_good = ending is CommandEnding.WORKED and (action.exit_code is not None or not _shows_error(action))
        if ending is CommandEnding.RAN and action.succeeded and not is_good and not _shows_error(action):
            yield _name(command), None  # That settles nothing, but it can be the correction of a slip.
        if is_good:
            yield _name(command), deed
            yield from [("git add", None)] * (command.verb == "git commit")
            for verb in _CONCLUDED_BY_COMMIT if command.verb == "git commit" else ():
                yield verb, (action.folder_of(command), "conflict")
            if command.program == "git" and command.has("--continue", "--abort", "--skip"):
                yield from ((verb, (action.folder_of(command), "conflict")) for verb in (command.verb, "git pull"))


def _shows_error(action: Action) -> bool:
    return bool(error_lines(output_lines(action.output)[-3:]))


def _settles(action: Action, deed: Hashable, failure: _OpenFailure) -> bool:
    if failure.settled_by is None:
        failure.wanted = {wanted for wanted in failure.wanted if not _is_same(deed, wanted)}
        if not failure.wanted:
            failure.settled_by = action
        elif failure.retried_by is None and _is_alike(action, failure):
            failure.retried_by = action
    return failure.settled_by is not None


def _is_alike(retry: Action, failure: _OpenFailure) -> bool:
    """Whether a call is another attempt at the same thing, rather than a look round or other work."""
    failed = failure.action
    if any("--help" in each.words for each in retry.commands) or (retry.only_reads and not failed.only_reads):
        return False
    is_rehearsal = "--dry-run" in retry.call.detail.command and "--dry-run" not in failed.call.detail.command
    if is_rehearsal or [each.verb for each in failure.commands] == ["git push"]:
        return False
    if any(each.verb == "git add" for each in failure.commands):
        return any(each.verb in ("git add", "git commit") for each in retry.commands)
    before, after = (set(_WORD.findall(each.call.detail.command or each.call.text)) for each in (failed, retry))
    before = {word for each in failure.commands for word in _WORD.findall(f"{each.text} {each.stdin}")} or before
    return len(before & after) >= (_LEAST_ALIKE if failure.is_slip else _NEARLY_SAME) * len(before)


def _is_same(deed: Hashable, wanted: Hashable) -> bool:
    if isinstance(deed, CheckScope) and isinstance(wanted, CheckScope):
        return deed.covers(wanted)
    if isinstance(deed, frozenset) and isinstance(wanted, frozenset):  # A later call may add to what it names.
        return wanted <= deed
    return deed == wanted


def _name(command: Command) -> str:
    scope = scope_of(command, "")
    return (
        scope.runner.rpartition("/")[2]
        if scope
        else command.verb
        if command.program in ("git", "gh")
        else command.program
    )


def _deed(action: Action, command: Command) -> Hashable:
    """What must be the same in a retry."""
    folder = action.folder_of(command)
    if scope := scope_of(command, folder):
        return scope
    if _has_conflict(action, command):
        return folder, "conflict"
    if command.verb == "git commit":
        return folder, command.verb
    if command.verb == "git push":
        # A bare push names its branch only in its output.
        named = [word for word in command.operands[1:] if word not in ("origin", "HEAD")]
        named += [first or second for first, second in _BRANCH_PUSHED.findall(action.output)]
        is_of_current = not named or (action.succeeded and (len(command.operands) < 3 or command.has("-u")))
        return frozenset([folder, *named, *["HEAD"] * is_of_current])
    words = tuple(word for word in _TIMEOUT.sub("", " ".join(command.words)).split() if not _INSISTING.fullmatch(word))
    return "" if command.program == "curl" else folder, words, command.stdin, command.telling_settings


def _has_conflict(action: Action, command: Command) -> bool:
    return command.verb in (*_CONCLUDED_BY_COMMIT, "git rebase") and "CONFLICT (" in action.output


def _tool_names(action: Action) -> list[str]:
    paths = action.call.detail.paths if action.act is Act.EDIT else ()
    return [resolve(action.folder, path) for path in paths] or [f"tool {action.call.name}"]


def _tool_deed(action: Action, name: str) -> Hashable:
    return frozenset(_WORD.findall(action.call.text)) if name.startswith("tool ") and action.act in _TOLD_ACTS else name

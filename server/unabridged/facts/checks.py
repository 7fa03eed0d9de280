"""Runs of tests, linters and builds, each with the later run that covers it."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.command_lines import read_command_line
from unabridged.facts.coverage import CheckScope, implied_scopes, scope_of
from unabridged.facts.endings import CommandEnding
from unabridged.facts.quoting import is_stash, quoted_command
from unabridged.facts.shell import Command
from unabridged.facts.types import Check
from unabridged.facts.verdicts import find_verdicts

# How npm, bun and mise say which command a script stands for.
_ANNOUNCED = re.compile(r"\s*(?:> \S+ \S+.*\n> |(?:\[[\w:-]+\] )?\$ )(.+)")
# A loop's variable, or what `xargs` feeds in, means something else on each line. One such as `$HOME` does not.
_VARIES = re.compile(r"\$(?!\{?[A-Z_]{2})")


class _CheckRun(Struct):
    check: Check
    scopes: list[CheckScope]  # Its own, then any others that it ran on the way.
    covered_by: "_CheckRun | None" = None


class _Stash:
    """Whether the work is stashed away, so that a run is of other code."""

    is_on = False

    def follow(self, command: Command) -> None:
        if is_stash(command):
            self.is_on = not {"pop", "apply", "drop", "clear"}.intersection(command.operands)


def find_checks(actions: Iterable[Action]) -> list[Check]:
    """Every run but those that were refused, or are still going."""
    runs: list[_CheckRun] = []
    uncovered: dict[str, list[_CheckRun]] = {}  # By runner.
    stash = _Stash()
    for action in actions:
        for run in _runs(action, stash):
            for scope in run.scopes if run.check.passed is not None else ():
                for earlier in uncovered.get(scope.runner, ()):
                    earlier.covered_by = run if _covers(run, scope, earlier) else None
                uncovered[scope.runner] = [each for each in uncovered.get(scope.runner, ()) if not each.covered_by]
            runs.append(run)
            uncovered.setdefault(run.scopes[0].runner, []).append(run)
    for run in reversed(runs):
        if run.covered_by:
            run.check = replace(run.check, covered_by=run.covered_by.check)
    return [run.check for run in runs]


def _covers(run: _CheckRun, scope: CheckScope, earlier: _CheckRun) -> bool:
    if run.check.command != earlier.check.command and any(map(_VARIES.search, (scope.folder, *scope.targets))):
        return False
    # A run that failed may have stopped before it came to what failed earlier.
    if not run.check.passed and earlier.check.passed is False:
        return scope == earlier.scopes[0]
    return scope.covers(earlier.scopes[0])


def _runs(action: Action, stash: _Stash) -> Iterator[_CheckRun]:
    stash.is_on &= action.act is not Act.EDIT  # The work goes on from here.
    if action.act is not Act.RUN or action.only_reads or action.outcome in (Outcome.REJECTED, Outcome.RUNNING):
        return
    scopes = {}
    for at, command in enumerate(action.commands):
        if action.endings[at] is CommandEnding.SKIPPED:
            continue
        stash.follow(command)
        if not command.in_background and (scope := scope_of(command, action.folder_of(command))):
            scopes[at] = replace(scope, options=scope.options | {"git stash"}) if stash.is_on else scope
    for at, verdict in find_verdicts(action, scopes).items() if scopes else ():
        typed = quoted_command(action, [action.commands[at]])
        check = Check(
            action,
            scopes[at].kind,
            typed,
            verdict.passed,
            verdict.evidence,
            folder=action.folder_of(action.commands[at]),
        )
        announced = _announced(action, scopes[at]) if verdict.passed and len(scopes) == 1 else []
        yield _CheckRun(check, [scopes[at], *announced, *(implied_scopes(scopes[at]) if verdict.passed else ())])


def _announced(action: Action, script: CheckScope) -> list[CheckScope]:
    match = _ANNOUNCED.match(action.output) if script.is_script and not script.options else None
    commands = read_command_line(match[1]).commands if match else ()
    found = (scope_of(each, script.folder) for each in commands if each.success_proves and not each.folder)
    return [scope for scope in found if scope and not scope.is_script]

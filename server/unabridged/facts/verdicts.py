"""The verdict of each check on a command line. A check gets only a verdict that is provably its own."""

import re
from collections.abc import Mapping

from msgspec import Struct

from unabridged.events import Outcome
from unabridged.facts.actions import Action
from unabridged.facts.coverage import CheckScope
from unabridged.facts.endings import CommandEnding
from unabridged.facts.output import diagnose, error_lines, failure_count, output_lines
from unabridged.facts.shell import Command, Effect
from unabridged.facts.summaries import ONE_PACKAGE, TASKS, TESTS, RunnerSummary, read_summaries
from unabridged.facts.types import CheckKind

_KILLED = frozenset({124, 130, 137, 141, 143})  # By a timeout, a signal or a closed pipe, before any verdict.
_KEEPS_THE_END = frozenset({"tail", "tee", "cat", "out-string"})
_KEEPS_LINES = _KEEPS_THE_END | {"head", "grep", "egrep", "rg", "select-string", "select-object", "sort", "uniq"}
_SHOWS_FILES = frozenset({"cat", "tail", "head", "grep", "rg", "sed", "awk", "get-content", "gh", "curl"})
_QUIET_WRITERS = frozenset({"git", "rm", "mkdir", "cp", "mv", "touch", "chmod", "sed", "perl", "kill", "pkill", "cat"})
_TEST_SPEAKERS = frozenset(
    {TESTS, "pytest", "jest", "unittest", "phpunit", "rspec", "bun", "node", "ctest", "go:test", "cargo:test"}
)
_SOURCE_FILE = re.compile(r"\.(?:py|[jt]sx?|go|rs|json|toml)$")
_WARNINGS = re.compile(r"Found \d+ warnings?\.")
_SHOWN_STATUS = re.compile(r"([^$]*)\$\{?\?\}?([^$]*)")
_COVERAGE_ROW = re.compile(r"(?:[^|]*\|){5}")
_LAST_LINES = 12
_HEAD_LINES = 10  # What `head` or `tail` keeps unless told.


class CheckVerdict(Struct, frozen=True):
    passed: bool | None
    evidence: tuple[str, ...] = ()


def find_verdicts(action: Action, scopes: Mapping[int, CheckScope]) -> dict[int, CheckVerdict]:
    """By each check's place among the line's commands. A check that may never have run has no entry."""
    if not action.finished or action.exit_code in _KILLED:
        return {at: CheckVerdict(None) for at in list(scopes)[:1]}
    line = _CommandLineJudge(action, scopes)
    verdicts = {at: line.verdict(at) for at in scopes}
    for at in scopes:  # A check that spoke has run, so all that it waited for went well.
        for need in action.commands[at].needs if line.own[at] else ():
            if need in verdicts and verdicts[need].passed is None and not action.commands[need].filters:
                verdicts[need] = line.clean_exit(need)
    if (
        action.exit_code
        and (culprit := _culprit(action, verdicts)) in verdicts
        and verdicts[culprit].passed is not False
    ):
        verdicts[culprit] = CheckVerdict(False, diagnose(action.output))
    failed = {at for at, verdict in verdicts.items() if verdict.passed is False and not action.commands[at].filters}
    return {
        at: verdict
        for at, verdict in verdicts.items()
        if failed.isdisjoint(action.commands[at].needs)
        and (verdict.passed is not None or line.own[at] or action.endings[at] is not CommandEnding.DOUBTFUL)
    }


def _culprit(action: Action, verdicts: Mapping[int, CheckVerdict]) -> int:
    """The last command that could have failed a line, if all the others are known to have gone well. Otherwise -1."""
    suspects = [
        at
        for at, command in enumerate(action.commands)
        if command.may_fail_line and action.endings[at] is not CommandEnding.WORKED
    ]
    are_cleared = all(at in verdicts and verdicts[at].passed for at in suspects[:-1])
    return suspects[-1] if suspects and are_cleared else -1


class _CommandLineJudge:
    def __init__(self, action: Action, scopes: Mapping[int, CheckScope]) -> None:
        self.action, self.scopes = action, scopes
        self.lines = output_lines(action.output)
        # The commands that could have written anything at all.
        self.others = [at for at, command in enumerate(action.commands) if at not in scopes and self._talks(command)]
        self.own: dict[int, list[RunnerSummary]] = {at: [] for at in scopes}
        shared: dict[tuple[int, ...], list[RunnerSummary]] = {}
        for summary in read_summaries(self.lines) if not self._shows_other_runs() else ():
            if len(owners := self._owners(summary)) == 1:
                self.own[owners[0]].append(summary)
            elif summary.is_final:
                shared.setdefault(tuple(owners), []).append(summary)
        # Where each of several runs wrote its last line, those lines stand in the order of the runs.
        for runs, finals in shared.items():
            is_direct = all(not scopes[at].is_script or TASKS in finals[0].speakers for at in runs)
            if len(runs) == len(finals) and is_direct and len({each.speakers for each in finals}) == 1:
                for at, summary in zip(runs, finals, strict=True):
                    self.own[at].append(summary)

    def verdict(self, at: int) -> CheckVerdict:
        ending, own = self.action.endings[at], self.own[at]
        status = self._shown_status(at)
        if status == 0 or (ending is CommandEnding.WORKED and self.action.exit_code is not None):
            return self.clean_exit(at)
        # Without an exit code, it may be the client that failed, and the check may never have begun.
        stated = ending is CommandEnding.FAILED and (self.action.exit_code or self.action.outcome is not Outcome.FAILED)
        if status or stated or any(summary.passed is False for summary in own):
            return CheckVerdict(False, self._trouble(at))
        errors = error_lines(self.lines) if self._is_alone(at) else []
        good = [summary for summary in own if summary.passed and self._is_last_word(at, summary)]
        # A script may go on to fail after its tests have passed.
        is_suspect = self.action.outcome is Outcome.FAILED and self.action.commands[at].may_fail_line
        is_doubtful = ending is CommandEnding.FAILED or (is_suspect and self.scopes[at].is_script)
        if good and not is_doubtful and not self._was_cut_short(good[-1], errors):
            return CheckVerdict(True, (good[-1].line, *filter(_WARNINGS.fullmatch, self.lines[-2:])))
        # Tests often log errors on purpose. Other checks do not.
        if errors and (self.scopes[at].kind is not CheckKind.TEST or ending is CommandEnding.FAILED):
            return CheckVerdict(False, self._trouble(at))
        # A line that proves too little is still the nearest thing to a verdict.
        return CheckVerdict(None, tuple(summary.line for summary in sorted(own, key=lambda each: not each.passed))[-1:])

    def clean_exit(self, at: int) -> CheckVerdict:
        """For a check that exited with 0. A script can do so although its tests failed, or none ran."""
        own = self.own[at]
        decisive = [summary for summary in own if summary.passed is not None]
        if any(summary.passed is False and summary.is_count for summary in decisive):
            return CheckVerdict(False if not decisive[-1].passed else None, self._trouble(at))
        good = [summary.line for summary in decisive if summary.passed and ONE_PACKAGE not in summary.speakers]
        if not good and self.scopes[at].kind is CheckKind.TEST and len(own) > len(decisive):
            return CheckVerdict(None, (own[-1].line,))
        return CheckVerdict(True, tuple(good[-1:]))

    def _talks(self, command: Command) -> bool:
        if command.is_piped_to or command.is_captured:
            return False
        if command.effect is Effect.READS:
            return command.program in _SHOWS_FILES and not self._shows_own_log(command)
        return command.program not in _QUIET_WRITERS

    def _shows_own_log(self, viewer: Command) -> bool:
        """As `tail` does in `make > log; tail log`."""
        return any(not set(self.action.commands[at].outputs).isdisjoint(viewer.words) for at in self.scopes)

    def _shows_other_runs(self) -> bool:
        """The line prints a file or page that may hold an old run's output."""
        viewers = (self.action.commands[at] for at in self.others)
        return any(each.effect is Effect.READS and not _SOURCE_FILE.search(each.words[-1]) for each in viewers)

    def _is_alone(self, at: int) -> bool:
        """Nothing else on the line could have written an error."""
        commands, endings = self.action.commands, self.action.endings
        rivals = [*self.others, *self.scopes, *(n for n, each in enumerate(commands) if each.program == "git")]
        quiet = all(n == at or endings[n] is CommandEnding.SKIPPED for n in rivals)
        return quiet and all(
            n == at or ending is not CommandEnding.FAILED or commands[n].is_piped_to for n, ending in enumerate(endings)
        )

    def _owners(self, summary: RunnerSummary) -> list[int]:
        """The checks that could have written a line."""
        is_of_tests = not summary.speakers.isdisjoint(_TEST_SPEAKERS)
        owners = []
        for at, scope in self.scopes.items():
            if self._viewers(at) is None:
                continue
            is_test = scope.kind is CheckKind.TEST
            names = {scope.runner.split()[0], scope.runner.replace(" ", ":"), TESTS if is_test else ""}
            by_name = not names.isdisjoint(summary.speakers)
            if (scope.is_script or by_name) and (is_test or not is_of_tests or len(self.scopes) == 1):
                owners.append(at)
        # Any unknown program could be a wrapper of a task runner, or run tests itself.
        unknown = any(
            self.action.commands[at].effect is Effect.UNKNOWN and _may_check(self.action.commands[at], summary)
            for at in self.others
        )
        return [] if unknown else owners

    def _viewers(self, at: int) -> list[Command] | None:
        """The commands that its output passed through on its way to the log. None if it never arrived."""
        command = self.action.commands[at]
        last = (command, *command.filters)[-1]
        if not last.is_captured:
            return list(command.filters)
        later = self.action.commands[at + 1 :]
        viewer = next((each for each in later if not set(last.outputs).isdisjoint(each.words)), None)
        return [*command.filters, viewer, *viewer.filters] if viewer else None

    def _is_last_word(self, at: int, summary: RunnerSummary) -> bool:
        """Whether no failure could hide in what was filtered out."""
        viewers = [each for each in self._viewers(at) or () if not self._let_all_through(each)]
        if ONE_PACKAGE in summary.speakers:
            return not viewers and summary.line == self.lines[-1]
        if all(each.program in _KEEPS_THE_END for each in viewers):
            last = [line for line in self.lines if not _COVERAGE_ROW.match(line)][-_LAST_LINES:]
            # One part's verdict counts only if the run ended with it, and the client did not cut the rest.
            is_whole = summary.line in last and not self.lines[-1].startswith(("...", "…"))
            return is_whole or (summary.is_final and not self.scopes[at].is_script) or TASKS in summary.speakers
        if any(each.program not in _KEEPS_LINES or each.has("-o") for each in viewers):
            return False
        return summary.is_final and (
            not self.scopes[at].is_script or not summary.speakers.isdisjoint({TASKS, "gradle"})
        )

    def _let_all_through(self, viewer: Command) -> bool:
        if viewer.program not in ("head", "tail") or viewer.has("-c") or "+" in viewer.text:
            return False
        most = next((int(word.lstrip("-n")) for word in viewer.words if word.lstrip("-n").isdecimal()), _HEAD_LINES)
        shown = self.action.result.text if self.action.result and len(self.action.reports) < 2 else "\n" * most
        return shown.count("\n") + 2 < most

    def _was_cut_short(self, good: RunnerSummary, errors: list[str]) -> bool:
        later = self.lines[len(self.lines) - self.lines[::-1].index(good.line) :]
        return "KeyboardInterrupt" in self.action.output or not set(errors).isdisjoint(later)

    def _shown_status(self, at: int) -> int | None:
        """The exit code that an `echo $?` just after the check printed."""
        commands = self.action.commands
        echo = commands[at + 1] if at + 1 < len(commands) and not commands[at].filters else None
        if echo is None or echo.program != "echo" or self.action.endings[at] is not CommandEnding.RAN:
            return None
        shape = _SHOWN_STATUS.fullmatch(" ".join(echo.words[1:]))
        if not shape or commands[at].in_background or sum(each.words == echo.words for each in commands) > 1:
            return None
        pattern = re.compile(rf"{re.escape(shape[1])}(\d{{1,3}}){re.escape(shape[2])}")
        codes = [int(match[1]) for match in map(pattern.fullmatch, self.lines) if match]
        return codes[0] if len(codes) == 1 and codes[0] not in _KILLED else None

    def _trouble(self, at: int) -> tuple[str, ...]:
        bad = [summary.line for summary in self.own[at] if summary.passed is False]
        if self._is_alone(at) or (not bad and self.action.endings[at] is CommandEnding.FAILED):
            return diagnose(self.action.output)
        return tuple(dict.fromkeys(bad[:2] + (failure_count(self.own[at]) or bad[-1:])))


def _may_check(command: Command, summary: RunnerSummary) -> bool:
    """Whether an unknown command on the same line could have written a summary."""
    return TASKS in summary.speakers or "test" in command.text

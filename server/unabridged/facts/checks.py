"""Tests, linters and builds with their verdicts, and the errors that nothing has yet put right."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.shell import Command

_FAMILIES = re.compile(
    r"(?:^|[:_.-])(?:"
    r"(?P<test>tests?|pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|nextest|tox|nox|bats|e2e|ci|verify)"
    r"|(?P<lint>lint|checks?|eslint|pylint|flake8|ruff|mypy|pyright|clippy|vet|credo|dialyzer|rubocop|biome"
    r"|shellcheck|typecheck|phpstan|validate|precommit|analyze$)"
    r"|(?P<build>build|compile|tsc|tsgo|make|xcodebuild|javac|rustc|gcc|clang|ninja)"
    r")(?:$|[:_.-])"
)
_NOT_CHECKERS = frozenset({"git", "gh", "rm", "mv", "cp", "mkdir", "touch", "chmod", "curl", "kill", "pkill", "open"})
_NOT_CHECKING = frozenset({"install", "add", "remove", "search", "show", "create", "--help", "--version"})
# Matched against lower-case text.
_BAD_COUNT = re.compile(r"\b[1-9]\d* (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?|issues?:|problems?)(?!\w)")
_GOOD = re.compile(
    r"\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|\b(?:0|no) (?:fail(?:ed|ures)?|errors|issues|problems)\b"
    r"|^(?:--- )?pass\b|^ok\b|checks passed|build succe|compiled succe|built in \d"
)
_TROUBLE = re.compile(
    r"^\W{0,6}(?:FAIL(?:ED|URE)?|ERROR|[Ee]rror|fatal|panic)\b(?![.(_/-])|\berror(?: [A-Z]+\d+|\[\w+\])?:"
    r"|^\W{0,6}[\w.]{0,80}(?:Error|Exception)(?::|$)|^\S{1,200}\.\w+:\d+:\d+: (?!warning|note)|BUILD FAIL|^\*\* \("
    r"|^CONFLICT |command not found|No such file|Permission denied"
)
_STATUS = re.compile(r"(?i)(?:(?:exit code|process exited|wall time|chunk id|original token|output:).{0,40}(?:\n|$))*")
_LONGEST_LINE = 240


class Check(Struct, frozen=True):
    action: Action
    command: str  # The part of the command line that checks, as typed.
    family: str  # test, lint or build
    program: str
    narrowing: int  # How many operands it has. With fewer, a run is taken to cover more.
    passed: bool | None  # None when the output gives no verdict, and no sign of failure.
    diagnostic: tuple[str, ...]  # The lines of output that say so.


def find_checks(actions: Iterable[Action]) -> list[Check]:
    """Every check that ran to its end. The output's verdict outranks the exit status, which a pipe can hide."""
    checks = []
    for action in actions:
        found = [(command, family) for command in action.commands if (family := _family(command))]
        if found and action.finished:
            families = [family for _, family in found]
            typed = _typed(action, found[0][0], found[-1][0])
            family = "test" if "test" in families else families[0]
            last = next(command for command, each in reversed(found) if each == family)
            checks.append(Check(action, typed, family, last.program, len(last.operands), *_verdict(action)))
    return checks


def latest_checks(checks: Sequence[Check]) -> list[Check]:
    """The last run of each check, unless one at least as wide has since gone well."""
    latest: dict[str, Check] = {}
    narrowest_good: dict[str, int] = {}
    for check in reversed(checks):
        # Any runner may cover the same tests, but one linter says nothing about another.
        ground = check.family if check.family == "test" else f"{check.family} {check.program}"
        if check.narrowing < narrowest_good.get(ground, check.narrowing + 1):
            latest.setdefault(check.command, check)
            if check.passed is not False:
                narrowest_good[ground] = check.narrowing
    return list(reversed(latest.values()))


def open_errors(actions: Sequence[Action]) -> list[Action]:
    """Failed commands, edits and posts, checks aside, where nothing like them has succeeded since."""
    errors: list[Action] = []
    tried: set[str] = set()
    for action in reversed(actions):
        if action.finished and (subjects := _subjects(action)):
            if action.outcome is Outcome.FAILED and not subjects <= tried and not any(map(_family, action.commands)):
                errors.append(action)
            tried |= subjects
    return errors[::-1]


def diagnose(output: str) -> tuple[str, ...]:
    """The two or three lines of a failure's output that say most about it."""
    lines = output_lines(output)
    return _trouble(lines) or tuple(lines[-2:] if len(lines) > 6 else lines[:3])


def telling_lines(output: str, most: int, names: Sequence[str]) -> str:
    """At most `most` characters of an output, word for word: trouble and verdict, then `names`, then its start."""
    lines = output_lines(output if len(output) < 40_000 else f"{output[:20_000]}\n{output[-20_000:]}")
    chosen: list[str] = []
    mentions = (_around(output, name, most // (len(names) + 1)) for name in names if name not in "\n".join(chosen))
    for piece in chain(_trouble(lines), _last_good(lines), mentions, lines):
        if most < 12:
            break
        if piece and not any(each in piece for each in chosen):
            chosen.append(piece.removesuffix("…")[:most])
            most -= len(chosen[-1]) + 1
    return "\n".join(sorted(chosen, key=output.find))


def _around(text: str, name: str, length: int) -> str:
    """The name with a little of its line."""
    at, margin = text.find(name), max(0, length - len(name)) // 2
    before, after = text[max(0, at - margin) : at], text[at + len(name) : at + len(name) + margin]
    return (before.rpartition("\n")[2] + name + after.partition("\n")[0]).strip() if at >= 0 else ""


def output_lines(output: str) -> list[str]:
    lines = filter(None, map(str.strip, without_status(output).splitlines()))
    return [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines]


def without_status(output: str) -> str:
    """What a program printed, without the lines before it on how it exited."""
    return _STATUS.sub("", output[:300], count=1) + output[300:]


@lru_cache(maxsize=4096)
def _family(command: Command) -> str:
    if command.only_looks or command.program in _NOT_CHECKERS or _NOT_CHECKING.intersection(command.words[:4]):
        return ""
    for word in (*reversed(command.operands[:3]), command.program):
        if " " not in word and (match := _FAMILIES.search(word[-80:].rpartition("/")[2])):
            return match.lastgroup or ""
    return ""


def _typed(action: Action, first: Command, last: Command) -> str:
    line = action.call.detail.command
    start, end = line.find(first.text), line.rfind(last.text)
    return line[start : end + len(last.text)] if 0 <= start <= end else last.text


def _verdict(action: Action) -> tuple[bool | None, tuple[str, ...]]:
    lines = output_lines(action.output)
    good = _last_good(lines)
    if action.outcome is Outcome.FAILED:
        return False, diagnose(action.output)
    trouble = _trouble(lines)
    # Passing tests often log errors on purpose, so only a failure that the runner itself reports counts then.
    if trouble and (not good or any("FAIL" in line or _BAD_COUNT.search(line.lower()) for line in trouble)):
        return False, trouble
    return (True, good) if good else (None, tuple(lines[-1:]))


def _last_good(lines: list[str]) -> tuple[str, ...]:
    good = [line for line in lines[-12:] if _GOOD.search(line.lower())]
    return tuple(([line for line in good if line.startswith("--- ")] or good)[-1:])


def _trouble(lines: list[str]) -> tuple[str, ...]:
    counts = [line for line in lines[-12:] if _BAD_COUNT.search(line.lower())]
    causes = [line for line in lines if _TROUBLE.search(line) and (" " in line or "\t" in line or len(lines) == 1)]
    return tuple(dict.fromkeys(sorted(causes, key=lambda line: "FAIL" not in line)[:2] + counts[-1:]))


def _subjects(action: Action) -> set[str]:
    """What an action tried, loosely enough that a corrected retry has the same subjects."""
    if action.act is Act.EDIT:
        return set(action.call.detail.paths)
    if action.act in (Act.POST, None):
        return {action.call.name}
    verbs = {command.verb for command in action.commands if not command.only_looks}
    # A commit concludes a merge or rebase that stopped at a conflict.
    return verbs | {"git merge", "git pull", "git rebase"} if "git commit" in verbs and action.succeeded else verbs

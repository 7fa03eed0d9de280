"""The lines in which test runners, linters and build tools give their own verdicts."""

import re
from collections.abc import Sequence

from msgspec import Struct

from unabridged.caching import cached

TESTS = "tests"  # Stands for any test runner, where several word a line alike.
TASKS = "tasks"  # Stands for whatever runs a project's scripts.
ONE_PACKAGE = "package"  # Stands for a runner that tells how each package's script ended, and gives no total.


class RunnerSummary(Struct, frozen=True):
    line: str
    speakers: frozenset[str]  # The programs that write such a line, as `pytest` or `go:test`.
    passed: bool | None  # None where it says that nothing was run.
    is_final: bool  # A run writes it once, and would have named any failure in it.
    is_count: bool


class _SummaryPattern(Struct, frozen=True):
    speakers: str
    pattern: str
    passed: bool | None = True  # A line that counts failures has failed, whatever this says.
    is_final: bool = False


_COUNTS = r"\d+ [a-z]+(?: [a-z]+)?(?:(?:, | \| |; )\d+ [a-z]+(?: [a-z]+)?)*"
_FORMS = (
    _SummaryPattern("pytest", rf"{_COUNTS} in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?$", is_final=True),
    _SummaryPattern("pytest", r"(?:FAILED|ERROR) \S+\.py\b|FAIL Required test coverage|Interrupted: \d+ error", False),
    _SummaryPattern("pytest", r"KeyboardInterrupt|no tests ran", None),
    _SummaryPattern("jest vitest", rf"Test (?:Suites:|Files) +{_COUNTS}", is_final=True),
    _SummaryPattern("jest vitest phpunit", rf"(?:Tests:?|Errors) +{_COUNTS}"),
    _SummaryPattern("jest vitest", r"FAIL +\S", False),
    _SummaryPattern(
        TESTS, r"(?i:no tests? (?:files )?(?:were )?(?:found|ran|executed))|Ran 0 tests|testing: warning: no", None
    ),
    _SummaryPattern("unittest", r"OK(?: \((?:skipped|expected).*\))?$", is_final=True),
    _SummaryPattern("unittest", r"FAILED \((?:failures|errors)=\d", False),
    _SummaryPattern("phpunit", r"OK \([1-9]\d* tests?", is_final=True),
    _SummaryPattern("phpunit", r"(?:FAILURES|ERRORS)!$", False),
    _SummaryPattern(
        "mix:test rspec rails", r"(?:\d+ \w+, )*\d+ (?:tests?|examples?|assertions), \d+ failures?", is_final=True
    ),
    _SummaryPattern("cargo:test", r"test result: (?:ok|FAILED)\. \d+ passed"),
    _SummaryPattern("cargo", r"Finished .{0,60}target\(s\) in "),
    _SummaryPattern("cargo", r"error(?:\[E\d+\]: |: could not compile|: test failed)", False),
    _SummaryPattern("go:test", r"ok\s+\S+\s.*\[no tests to run\]|\?\s+\S+\s+\[no test files\]", None),
    _SummaryPattern("go:test", r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))"),
    _SummaryPattern("go:test", r"FAIL(?:$|\t)|FAIL: \w", False),
    _SummaryPattern("bun", r"\(fail\) ", False),
    _SummaryPattern("bun", r"[1-9]\d* errors?$"),
    _SummaryPattern("node", r"(?:pass|fail) \d+$"),
    _SummaryPattern("dotnet", r"(?:Passed|Failed)! +- Failed: +\d+"),
    _SummaryPattern("ctest", r"\d+% tests passed, \d+ tests? failed", is_final=True),
    _SummaryPattern(TESTS, r"(?=\d+ (?:tests? )?(?:pass|fail))" + _COUNTS + r"(?: \(.{1,20}\))?\.?$"),
    _SummaryPattern("ruff", r"All checks passed!", is_final=True),
    _SummaryPattern(
        "mypy", r"Success: no issues found|Found \d+ errors? in \d+ files? \((?:checked|errors)", is_final=True
    ),
    _SummaryPattern("mypy", r"\S+\.pyi?:\d+(?::\d+)?: error: ", False),
    _SummaryPattern("ruff", r"Found \d+ errors? \(\d+ fixed, 0 remaining", None),
    _SummaryPattern("ruff biome tsc tsgo", r"Found \d+ errors?\b"),
    _SummaryPattern("biome", r"Checked [1-9]\d* files? in \S+ (?:No fixes applied|Fixed \d+ files?)\."),
    _SummaryPattern("pyright", r"\d+ errors?, \d+ warnings?, \d+ (?:informations?|notes?)", is_final=True),
    _SummaryPattern("tsc tsgo vue-tsc", r"(?:\S.{0,200}[: ])?error TS\d+: ", False),
    _SummaryPattern("eslint", r"\d+ problems? \([1-9]\d* errors?", False),
    _SummaryPattern("golangci-lint", r"\d+ issues?[.:]$", is_final=True),
    _SummaryPattern("mix:credo", r"\d+ mods/funs, found no issues", is_final=True),
    _SummaryPattern("rubocop", r"\d+ files? inspected, (?:no|\d+) offenses?", is_final=True),
    _SummaryPattern("gradle gradlew mvn mvnw dotnet", r"BUILD SUCCESS(?:FUL)?\b|Build succeeded", is_final=True),
    _SummaryPattern("gradle gradlew mvn mvnw dotnet", r"(?:BUILD|Build) FAIL(?:ED|URE)\b", False),
    _SummaryPattern("vite next webpack", r"built in [\d.]+m?s$|(?:webpack .{0,20})?[Cc]ompiled successfully"),
    _SummaryPattern(ONE_PACKAGE, r"Exited with code 0$"),
    _SummaryPattern(TASKS, r"Tasks: +(?P<done>[1-9]\d*) successful, (?P=done) total", is_final=True),
    _SummaryPattern(
        TASKS,
        r"Tasks: +\d+ successful, [1-9]|ELIFECYCLE|ERR_PNPM_|npm (?:ERR!|error) |g?make(?:\[\d+\])?: \*\*\* "
        r"|error: script .{1,80} exited with code|error: Script not found|error Command failed|ERROR +(?:task"
        r"|run) failed"
        r"|Exited with code [1-9]",
        False,
    ),
)
# Before the words there may be a package's or task's name, a line number, and decoration.
_LEAD = r"(?:\d+[→\t])?(?:\[[\w:.-]+\] |[@\w/.-]+[: ][\w:-]+: )??[^\w(?]{0,100}"
_SUMMARY = re.compile(_LEAD + "(?:" + "|".join(f"(?P<f{n}>{form.pattern})" for n, form in enumerate(_FORMS)) + ")")
_HINT = re.compile(r"pass|fail|error|issue|succe|test|built|ok\b|offens|problem|skipped|selected|\*\*\*|exited|finished"
                   r"|interrupt|checked|elifecycle|err[!_]")  # fmt: skip
_FAILURES = re.compile(
    r"\b[1-9]\d* (?:tests? )?(?:fail(?:ed|ing|ures?|s)?|errors?|issues?|offenses?|invalid)\b|fail [1-9]|Failed: +[1-9]"
)
_NOTHING_RUN = re.compile(r"(?<![\d.])0 (?:tests?|examples?|runs|pass(?:ed|ing)?)\b(?! failed)|pass 0")
_NO_NEWS = re.compile(r"\b(?:0 fail|fail 0)$")  # Some runners give each count a line of its own.
_SOMETHING_RUN = re.compile(r"[1-9]\d* (?:tests? )?pass")
_SUMMARY_BYTES = 500  # In memory.
_COUNTS_PASSES = frozenset({"pytest", "jest", "vitest", TESTS})


def read_summaries(lines: Sequence[str]) -> tuple[RunnerSummary, ...]:
    return _summaries_in("\n".join(lines))


@cached(_SUMMARY_BYTES)
def _summaries_in(text: str) -> tuple[RunnerSummary, ...]:
    found = []
    for line in text.split("\n"):
        words = line.rstrip("= ")
        if _HINT.search(line.lower()) and (match := _SUMMARY.match(words)) and not _NO_NEWS.search(words):
            form = _FORMS[int((match.lastgroup or "f0")[1:])]
            speakers, counts = frozenset(form.speakers.split()), _FAILURES.search(words) is not None
            passed = _passed(form, speakers, words, counts)
            found.append(RunnerSummary(line, speakers, passed, form.is_final, counts and form.passed is not False))
    return tuple(found)


def _passed(form: _SummaryPattern, speakers: frozenset[str], words: str, counts_failures: bool) -> bool | None:
    if not form.passed:
        return form.passed
    if counts_failures:
        return False
    if _NOTHING_RUN.search(words) or (speakers & _COUNTS_PASSES and not _SOMETHING_RUN.search(words)):
        return None
    return True

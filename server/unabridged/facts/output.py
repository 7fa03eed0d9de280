"""The lines of a program's output that tell how it went."""

import re
from collections.abc import Sequence
from itertools import chain

from unabridged.caching import cached, cached_by_arguments
from unabridged.facts.summaries import RunnerSummary, read_summaries

_TROUBLE = re.compile(
    r"^\W{0,6}(?:FAIL(?:ED|URE)?|ERROR|[Ee]rror|fatal|panic)\b(?![.(_/-])|\berror(?: [A-Z]+\d+|\[\w+\])?:"
    r"|^\W{0,6}[\w.]{0,80}(?:Error|Exception)(?::|$)|^\S{1,200}\.\w+:\d+:\d+: (?!warning|note)|BUILD FAIL|^\*\* \("
    r"|^CONFLICT |command not found|[Nn]o such file|Permission denied|^(?:\S+ )?\(fail\) |^! \[(?:remote )?rejected"
    r"|^npm (?:ERR!|error)|ERR_PNPM|^gh: |^GraphQL: |^HTTP [45]\d\d|^Traceback \(most|no matches found"
    r"|is not recognized as"
)
# Most lines hold none of these, and looking for them is many times quicker.
_HINT = re.compile(
    r"rror|RROR|FAIL|fatal|panic|xception|:\d|\*\* |CONFL|not |o such|denied|fail|reject|ERR|^[gGHT]|no m"
)
_LONGEST_LINE = 240
_ENDS = 20_000  # Characters that are read at each end of an output.
_SHORT_OUTPUT = 6  # Lines. A short output starts with its cause, and a long one ends with it.
_LEAST_PIECE = 12


def both_ends(text: str, length: int = _ENDS) -> str:
    """Whole lines from both ends, which is where programs say how things went."""
    if len(text) <= 2 * length:
        return text
    return text[:length].rpartition("\n")[0] + "\n" + text[-length:].split("\n", 1)[-1]


def output_lines(output: str) -> list[str]:
    lines = filter(None, map(str.strip, output.splitlines()))
    return [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines]


def error_lines(lines: Sequence[str]) -> list[str]:
    """Those that read like an error message."""
    found = [line for line in lines if _HINT.search(line) and _TROUBLE.search(line)]
    return [line for line in found if " " in line or "\t" in line or len(lines) == 1]


@cached()
def diagnose(output: str) -> tuple[str, ...]:
    """The two or three lines of a failure's output that say most about it."""
    lines = output_lines(output)
    return _trouble(lines) or tuple(lines[-2:] if len(lines) > _SHORT_OUTPUT else lines[:3])


def telling_lines(output: str, most: int, names: Sequence[str]) -> str:
    """At most `most` characters of an output, word for word: trouble and verdict, then `names`, then its start."""
    return _telling_lines(output, most, tuple(names))


@cached_by_arguments()
def _telling_lines(output: str, most: int, names: tuple[str, ...]) -> str:
    lines = output_lines(both_ends(output))
    chosen: list[str] = []
    mentions = (_around(output, name, most // (len(names) + 1)) for name in names if name not in "\n".join(chosen))
    verdict = [summary.line for summary in read_summaries(lines)[-1:]]
    for piece in chain(_trouble(lines), verdict, mentions, lines):
        if most < _LEAST_PIECE:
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


def failure_count(summaries: Sequence[RunnerSummary]) -> list[str]:
    """The last line that counts failed tests, or else errors. Some runners give each a line of its own."""
    counts = [summary.line for summary in summaries if summary.is_count]
    return sorted(counts, key=lambda line: "fail" in line.lower())[-1:]


def _trouble(lines: list[str]) -> tuple[str, ...]:
    """The first causes, the names of failed tests before all others, and the count of failures."""
    bad = [summary for summary in read_summaries(lines) if summary.passed is False]
    counts = [summary.line for summary in bad if summary.is_count]
    causes = [line for line in error_lines(lines) if not line.startswith("Traceback") and line not in counts]
    causes.sort(key=lambda line: "FAIL" not in line and "(fail)" not in line)
    return tuple(dict.fromkeys(causes[:2] + failure_count(bad))) or tuple(summary.line for summary in bad[:2])

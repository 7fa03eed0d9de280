"""The anchors whose loss hurts: typed by the user, files changed, and errors still open."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import Self, TypeVar

from msgspec import Struct

from unabridged.events import Act, AnchorKind, Event, Kind, Ref
from unabridged.facts.paths import file_name
from unabridged.facts.types import Check, Facts, FileChange
from unabridged.text.anchors import anchors_in
from unabridged.text.masking import MASKED
from unabridged.text.sentences import read_sentences

T = TypeVar("T")

_TYPED_LENGTH = 2000  # In a longer prompt, code and program output were pasted.
_FRESH_ERRORS = 3  # Of older ones, only the error code is required.
_MOST_CHECKS = 8
_LONGEST_QUOTE = 200


class WhyRequired(StrEnum):
    ERROR = "open error"
    TYPED = "typed by the user"
    CHANGED = "file changed"


class Evidence(Struct, frozen=True, omit_defaults=True):
    """An anchor, and one event that holds it."""

    value: str
    kind: AnchorKind
    ref: Ref
    source: Kind
    need: WhyRequired | None = None  # Why it is required, if it is.
    short: str = ""  # A shorter spelling that means the same in this history.

    @classmethod
    def of(cls, value: str, kind: AnchorKind, event: Event, need: WhyRequired | None = None, short: str = "") -> Self:
        return cls(value, kind, event.ref, event.kind, need, short)


class CheckResult(Struct, frozen=True):
    ref: Ref
    command: str
    passed: bool | None
    diagnostic: str


class Essentials(Struct, frozen=True):
    anchors: list[Evidence]  # The most pressing first.
    checks: list[CheckResult]  # The latest run of each test, linter and build, newest first.


def find_essentials(facts: Facts, events: Sequence[Event]) -> Essentials:
    """Of those of `events` that are live. How things stand is judged by the whole history."""
    within = {event.ref for event in events}.intersection(event.ref for event in facts.history.events)
    checks = [
        check for check in facts.checks if not check.covered_by and facts.history.events[check.action.at].ref in within
    ]
    failures = [(check.action, check.evidence) for check in checks if check.passed is False]
    failures += [(each.action, each.evidence) for each in facts.failures if not (each.settled_by or each.retried_by)]
    # A summary's writer saw nothing of a subagent's own steps, so their events are not within.
    results = [(action.result, lines) for action, lines in sorted(failures, key=lambda failure: -failure[0].order)]
    groups = (
        _open_errors([(result, lines) for result, lines in results if result and result.ref in within]),
        _typed([event for event in events if event.ref in within]),
        _changed([change for change in facts.changes if change.action.call.ref in within and not change.undone_by]),
    )
    anchors: dict[str, Evidence] = {}
    for anchor in take_turns(*groups):
        anchors.setdefault(anchor.value, anchor)
    return Essentials(list(anchors.values()), [_result(check) for check in reversed(checks[-_MOST_CHECKS:])])


def take_turns(*groups: Iterable[T]) -> Iterator[T]:
    """One from each group in turn, so that any first few have some of every group."""
    return (item for row in zip_longest(*groups) for item in row if item is not None)


def whole_anchors(text: str) -> dict[str, AnchorKind]:
    """Without those that are only part of another, as a file's name is of its path."""
    found = anchors_in(text)
    parts = {part for value in found for part in anchors_in(value) if part != value}
    return {value: kind for value, kind in found.items() if len(value) > 2 and value not in parts}


def _typed(events: Sequence[Event]) -> Iterator[Evidence]:
    for event in reversed(events):
        if not (words := event.user_words) or event.detail.echo:
            continue
        if len(words) > _TYPED_LENGTH:
            words = "\n".join(sentence for sentence, prose in read_sentences(words) if prose)
        for value, kind in whole_anchors(words).items():
            if value in event.text:
                yield Evidence.of(value, kind, event, WhyRequired.TYPED, value[1:] if value[0] == "@" else "")


def _changed(changes: Sequence[FileChange]) -> Iterator[Evidence]:
    tails = Counter(tail for change in changes for tail in _tails(change.path))
    for change in reversed(changes):
        path, call = change.spelled, change.action.call
        # Most of what the shell removes, or writes among temporary files, was scratch.
        is_scratch = call.detail.act is Act.RUN and (change.is_removal or change.is_scratch)
        if path in call.text and MASKED not in path and not is_scratch:
            short = next((tail for tail in _tails(path) if tails[tail] == 1), "")
            kind = AnchorKind.FILE if file_name(path) == path else AnchorKind.PATH
            yield Evidence.of(path, kind, call, WhyRequired.CHANGED, short)


def _tails(path: str) -> list[str]:
    """The file's name, then that with its folder, and so on."""
    return [path[at:] for at in reversed(range(len(path))) if at == 0 or path[at - 1] in "/\\"]


def _open_errors(failures: Sequence[tuple[Event, tuple[str, ...]]]) -> Iterator[Evidence]:
    """`failures` holds results with their telling lines, newest first."""
    for age, (result, lines) in enumerate(failures):
        for value, kind in whole_anchors("\n".join(lines)).items():
            if value in result.text and (kind is AnchorKind.ERROR or age < _FRESH_ERRORS):
                short = file_name(value) if kind is AnchorKind.PATH else ""
                yield Evidence.of(value, kind, result, WhyRequired.ERROR, short)


def _result(check: Check) -> CheckResult:
    event = check.action.result or check.action.call
    return CheckResult(event.ref, _cut(check.command), check.passed, _cut(" ".join(check.evidence)))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"

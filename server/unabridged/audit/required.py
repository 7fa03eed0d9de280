"""The anchors whose loss hurts: typed by the user, files changed, and errors still open."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import Self, TypeVar

from msgspec import Struct

from unabridged.compaction.card.paths import file_name
from unabridged.events import AnchorKind, Event, Kind, Ref
from unabridged.facts.actions import Action, changed_files, find_actions
from unabridged.facts.checks import Check, diagnose, find_checks, latest_checks, open_errors
from unabridged.text.anchors import anchors_in
from unabridged.text.masking import MASKED
from unabridged.text.sentences import read_sentences

T = TypeVar("T")

_TYPED_LENGTH = 2000  # In a longer prompt, code and program output were pasted.
_FRESH_ERRORS = 3  # Of older ones, only the error code is required.
_MOST_CHECKS = 8


class Need(StrEnum):
    ERROR = "open error"
    TYPED = "typed by the user"
    CHANGED = "file changed"


class Evidence(Struct, frozen=True, omit_defaults=True):
    """An anchor, and one event that holds it."""

    value: str
    kind: AnchorKind
    ref: Ref
    source: Kind
    need: Need | None = None  # Why it is required, if it is.
    short: str = ""  # A shorter spelling that means the same in this history.

    @classmethod
    def of(cls, value: str, kind: AnchorKind, event: Event, need: Need | None = None, short: str = "") -> Self:
        return cls(value, kind, event.ref, event.kind, need, short)


class CheckResult(Struct, frozen=True):
    ref: Ref
    command: str
    passed: bool | None
    diagnostic: str


class Essentials(Struct, frozen=True):
    anchors: list[Evidence]  # The most pressing first.
    checks: list[CheckResult]  # The latest run of each test, linter and build, newest first.


def find_essentials(events: Sequence[Event]) -> Essentials:
    actions = find_actions(events)
    checks = latest_checks(find_checks(actions))
    anchors: dict[str, Evidence] = {}
    for anchor in take_turns(_open_errors(actions, checks), _typed(events), _changed(actions)):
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
                yield Evidence.of(value, kind, event, Need.TYPED, value[1:] if value[0] == "@" else "")


def _changed(actions: Sequence[Action]) -> Iterator[Evidence]:
    files = changed_files(actions)
    tails = Counter(tail for path in files for tail in _tails(path))
    for path, action in reversed(files.items()):
        if path in action.call.text and MASKED not in path:
            short = next((tail for tail in _tails(path) if tails[tail] == 1), "")
            kind = AnchorKind.FILE if file_name(path) == path else AnchorKind.PATH
            yield Evidence.of(path, kind, action.call, Need.CHANGED, short)


def _tails(path: str) -> list[str]:
    """The file's name, then that with its folder, and so on."""
    return [path[at:] for at in reversed(range(len(path))) if at == 0 or path[at - 1] in "/\\"]


def _open_errors(actions: Sequence[Action], checks: Sequence[Check]) -> Iterator[Evidence]:
    failures = [(check.action, check.diagnostic) for check in checks if check.passed is False]
    failures += [(action, diagnose(action.output)) for action in open_errors(actions)]
    for age, (action, lines) in enumerate(sorted(failures, key=lambda failure: -failure[0].at)):
        for value, kind in whole_anchors("\n".join(lines)).items():
            if action.result and (kind is AnchorKind.ERROR or age < _FRESH_ERRORS):
                short = file_name(value) if kind is AnchorKind.PATH else ""
                yield Evidence.of(value, kind, action.result, Need.ERROR, short)


def _result(check: Check) -> CheckResult:
    event = check.action.result or check.action.call
    return CheckResult(event.ref, check.command[:160], check.passed, " ".join(check.diagnostic)[:200])

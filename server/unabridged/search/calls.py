"""The calls that the `file` and `failed` filters choose, going by a session's facts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.changes import touched_by_command, touched_by_tool
from unabridged.facts.paths import is_absolute, resolve
from unabridged.facts.shell import Effect
from unabridged.facts.types import Check, Facts

CHANGED, REMOVED = "changed", "removed"
_PRINTS_ITS_WORDS = ("echo", "printf")
_ONLY_RECORDS = ("git add", "git commit")


class CallRecord(NamedTuple):
    """What the filters need of one call. Unlike the facts it holds no event, so it is cheap to keep."""

    call: int  # Its seq.
    results: tuple[int, ...]
    files: tuple[tuple[str, str], ...]  # Each path, with what the call did to it. Changes come first.
    failure: str  # How it stands, if it failed.
    evidence: tuple[str, ...]


class ChosenCall(NamedTuple):
    remark: str  # Why it was chosen, such as "changed" or "failed".
    listed: int  # The seq under which a listing shows it.
    evidence: tuple[str, ...]  # Lines of that event which show the failure.


def record_calls(facts: Facts) -> list[CallRecord]:
    failures: dict[Action, tuple[str, tuple[str, ...]]] = {
        action: ("failed", ()) for action in facts.actions if action.outcome is Outcome.FAILED and not action.commands
    }
    for each in facts.failures:
        failures[each.action] = "failed, worked later" if each.settled_by else "failed", each.evidence
    # Of several checks on one command line, one that is still open counts.
    for check in sorted((each for each in facts.checks if each.passed is False), key=_passed_later, reverse=True):
        failures[check.action] = "failed, passed later" if _passed_later(check) else "failed", check.evidence
    return [
        CallRecord(action.call.seq, _results(action), tuple(_files(action)), *failures.get(action, ("", ())))
        for action in facts.actions
    ]


def choose_calls(records: Iterable[CallRecord], file: str, *, failed: bool) -> dict[int, ChosenCall]:
    """By the seq of each call and of its results. `file` is a path or any whole parts of one."""
    chosen: dict[int, ChosenCall] = {}
    wanted = resolve("", file)
    for record in records:
        use = next((use for path, use in record.files if _is_named(path, wanted)), "") if file else ""
        if (file and not use) or (failed and not record.failure):
            continue
        if failed:
            call = ChosenCall(record.failure, _telling_result(record), record.evidence)
        else:
            call = ChosenCall(use, record.call, ())
        chosen.update(dict.fromkeys((record.call, *record.results), call))
    return chosen


def _telling_result(record: CallRecord) -> int:
    return record.results[-1] if record.results else record.call


def _passed_later(check: Check) -> bool:
    while check.covered_by:
        check = check.covered_by
    return check.passed is True


def _results(action: Action) -> tuple[int, ...]:
    return tuple(sorted({event.seq for event in (action.result, *action.reports) if event}))


def _files(action: Action) -> Iterator[tuple[str, str]]:
    if action.act is Act.EDIT and action.succeeded:
        yield from ((touch.key, REMOVED if touch.write.is_removal else CHANGED) for touch in touched_by_tool(action))
    elif action.act in (Act.READ, Act.EDIT):
        use = "read" if action.succeeded else action.outcome.value if action.outcome else "no result"
        yield from ((resolve(action.folder, path), use) for path in action.call.detail.paths)
    ended = list(action.ended())
    for command, ending in ended:
        for touch in touched_by_command(action, command, ending):
            yield touch.key, REMOVED if touch.write.is_removal else CHANGED
    for command, _ in ended:
        use = "read" if command.effect is Effect.READS and action.succeeded else "named"
        operands = [] if command.program in _PRINTS_ITS_WORDS or command.verb in _ONLY_RECORDS else command.operands
        paths = [*operands, *command.outputs, *command.words[:1]]
        yield from (
            (resolve(action.folder_of(command), path), use) for path in paths if _may_be_path(path, command.program)
        )


def _may_be_path(word: str, program: str) -> bool:
    return "\n" not in word and len(word) < 1024 and (word != program or "." in word)


def _is_named(path: str, wanted: str) -> bool:
    if path[1:2] == ":":  # Windows does not mind case.
        path, wanted = path.lower(), wanted.lower()
    if is_absolute(wanted) and not is_absolute(path):
        return bool(path) and wanted.endswith(f"/{path}")
    return f"/{wanted.strip('/')}/" in f"/{path}/" if not is_absolute(wanted) else f"{path}/".startswith(f"{wanted}/")

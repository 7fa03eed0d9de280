"""Which files a call changed, by a tool or by the shell."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct

from unabridged.events import Act, Outcome
from unabridged.facts.actions import Action
from unabridged.facts.effects import Write, effect_of, named_writes, patched_files
from unabridged.facts.endings import CommandEnding
from unabridged.facts.paths import file_name, is_absolute, is_literal, is_within, resolve
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import Check, CheckKind, Facts, FileChange
from unabridged.logs.outcomes import was_held_back
from unabridged.text.sentences import word_set

_CREATES = re.compile(r"(?i)write|create")
_WRITES_TEXT = frozenset({"cat", "echo", "printf"})
_SCRATCH = re.compile(
    r"^(?:/private)?/(?:tmp|var/folders)/|/\.(?:claude|copilot|cursor)/(?:plans|projects|session-state)/"
)
_GENERATED = re.compile(
    r"[.-]lock|\.(?:sum|snap|db|sqlite3?|log|out|o|so|map|tsbuildinfo)$|generated|[._](?:gen|pb2?|min)\."
    r"|(?:^|/)(?:node_modules|dist|build|target|out|coverage)/"
)
_ONLY_ASKS = word_set("show list ls view status search get logs ps info ready")
_RUN_LOG = re.compile(r"^(?:/private)?/tmp/|\.(?:log|out)$")
_LEAVES_FILES_ALONE = frozenset({"mkdir", "rmdir", "chmod", "chown", "gh", "glab", "kill", "pkill", "open", "tmux"})
_GIT_CHANGES_FILES = frozenset(
    {
        "am",
        "apply",
        "checkout",
        "cherry-pick",
        "clean",
        "merge",
        "pull",
        "rebase",
        "restore",
        "revert",
        "stash",
        "switch",
    }
)


class TouchedFile(Struct, frozen=True):
    key: str  # The same for every spelling of the file.
    path: str  # As typed if that is absolute, and otherwise joined to its folder.
    write: Write


def touched_by_tool(action: Action) -> list[TouchedFile]:
    """For an edit that took effect."""
    call = action.call
    patched = {write.path: write for write in patched_files(call.text)} if "*** " in call.text else {}
    removes, creates = "delete" in call.name.lower(), _CREATES.search(call.name) is not None
    return [_touch(action.folder, patched.get(path) or Write(path, removes, creates)) for path in call.detail.paths]


def touched_by_command(action: Action, command: Command, ending: CommandEnding) -> list[TouchedFile]:
    """Only what it is seen to have changed."""
    if command.effect is not Effect.WRITES or ending is CommandEnding.DOUBTFUL:
        return []
    folder = action.folder_of(command)
    # A redirection empties its file before the program can fail.
    writes = [
        Write(path, may_create=True)
        for path in _written_outputs(command)
        if ending is not CommandEnding.FAILED or (action.exit_code and path not in action.output)
    ]
    if ending is not CommandEnding.FAILED and not command.is_remote:
        writes += named_writes(command.words, command.stdin)
    return [touch for write in writes if is_literal((touch := _touch(folder, write)).key)]


def is_scratch(action: Action, touch: TouchedFile) -> bool:
    return _SCRATCH.search(touch.key) is not None and not (action.folder and is_within(touch.key, action.folder))


def _written_outputs(command: Command) -> list[str]:
    """A log of a program's run is no change to the work."""
    return [path for path in command.outputs if command.program in _WRITES_TEXT or not _RUN_LOG.search(path)]


def writes_unnamed(action: Action, command: Command, ending: CommandEnding) -> bool:
    """Whether it wrote, or may have, to files that `touched_by_command` does not give."""
    if command.effect is Effect.READS:
        return False
    touched = touched_by_command(action, command, ending)
    named = named_writes(command.words, command.stdin)
    if len(touched) < len(named) + len(_written_outputs(command)):
        return ending is not CommandEnding.FAILED
    if named or effect_of(command.words) is Effect.READS or command.program in _LEAVES_FILES_ALONE:
        return False
    if command.effect is Effect.UNKNOWN and _ONLY_ASKS.intersection(command.operands[:1]):
        return False
    if command.program == "git":
        return command.has("--hard") or not _GIT_CHANGES_FILES.isdisjoint(command.operands[:1])
    return True


def unproven_edits(actions: list[Action]) -> Iterator[Action]:
    """Edits that may have taken effect, or whose files the log does not name."""
    for action in actions:
        is_open = action.result is None or (
            action.outcome is Outcome.INTERRUPTED and not was_held_back(action.result.text)
        )
        if action.act is Act.EDIT and (is_open or (action.succeeded and not action.call.detail.paths)):
            yield action


def _touch(folder: str, write: Write) -> TouchedFile:
    key = resolve(folder, write.path)
    return TouchedFile(key, write.path if is_absolute(write.path) else key, write)


def may_be_remade(removal: FileChange, facts: Facts) -> bool:
    """Whether a call could have made a removed file again, as `rm a.lock && install` does, before any commit of it."""
    end = removal.committed_by.action.order if removal.committed_by else len(facts.actions)
    builds = (check.action for check in facts.checks if check.kind is CheckKind.BUILD)
    later = (action for action in (*facts.writes, *builds) if removal.action.order <= action.order <= end)
    name = file_name(removal.path)
    is_generated = "." not in name[1:] or _GENERATED.search(removal.path) is not None
    return any(is_generated or action is removal.action or name in action.call.detail.command for action in later)


def is_edited_since(check: Check, changes: Sequence[FileChange], project: str) -> bool:
    """Whether a file that the check may have read has changed since it began."""
    project = resolve("", project)
    tree = project if is_within(check.folder, project) else check.folder
    # If the session's own folder has changed since, the work that was checked has gone on in the new one.
    has_moved = check.action.is_elsewhere and is_within(check.folder, check.action.folder)
    trees = (tree, project) if has_moved else (tree,)
    for change in takewhile(lambda change: change.action.order > check.action.order, reversed(changes)):
        # What the shell removes with no extension is mostly a built program or a generated folder.
        is_tidying = change.is_removal and "." not in file_name(change.path)[1:]
        is_inside = any(not each or is_within(resolve(each, change.path), each) for each in trees)
        if is_inside and not change.is_scratch and not is_tidying:
            return True
    return False

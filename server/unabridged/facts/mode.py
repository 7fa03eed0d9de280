"""The working mode: plan mode, the goal, and the folder, worktree and branch that the work is in."""

from collections.abc import Iterator, Mapping, Sequence

from unabridged.events import Act, Event
from unabridged.facts import git
from unabridged.facts.actions import Action, folder_found
from unabridged.facts.changes import touched_by_command
from unabridged.facts.coverage import scope_of
from unabridged.facts.endings import CommandEnding
from unabridged.facts.paths import is_literal, is_within, resolve
from unabridged.facts.shell import positionals
from unabridged.facts.types import StatedValue, WorkingMode


def recorded_branches(events: Sequence[Event]) -> list[tuple[int, str, StatedValue]]:
    """Each branch that the client noted, with its index and the folder that it was noted for."""
    found, folder = [], ""
    for at, event in enumerate(events):
        if change := event.detail.mode:
            folder = resolve("", change.folder) if change.folder else folder
            if change.branch is not None:
                branch = "" if change.branch == "HEAD" else change.branch  # HEAD means that it is on none.
                found.append((at, folder, StatedValue(branch, event)))
    return found


def find_mode(events: Sequence[Event], actions: Sequence[Action], branches: Mapping[str, StatedValue]) -> WorkingMode:
    planning = goal = folder = None
    found = {id(each.result): shown for each in actions if not each.by_subagent and (shown := folder_found(each))}
    for event in events:
        if id(event) in found:
            folder = StatedValue(found[id(event)], event)
        if change := event.detail.mode:
            if change.planning is not None:
                planning = (planning or event) if change.planning else None
            if change.goal is not None:
                goal = StatedValue(change.goal, event) if change.goal else None
            if change.folder and not (folder and folder.value == change.folder):
                folder = StatedValue(change.folder, event)
    home = resolve("", folder.value) if folder else ""
    worktree, first_branch = _worktree([action for action in actions if not action.by_subagent], home)
    if worktree:
        branch = next((each for place, each in branches.items() if is_within(place, worktree.value)), first_branch)
    else:
        branch = branches.get(home) or next((each for place, each in branches.items() if _is_near(place, home)), None)
    return WorkingMode(planning, goal, folder, worktree, branch if branch and branch.value else None)


def _is_near(place: str, home: str) -> bool:
    """Whether a branch that was seen in `place` is that of `home`."""
    return is_within(home, place) and "worktree" not in home.removeprefix(place)


def _worktree(actions: Sequence[Action], home: str) -> tuple[StatedValue | None, StatedValue | None]:
    """The worktree that the latest work was done in, and the branch that it was made with."""
    made: dict[str, tuple[StatedValue, StatedValue]] = {}
    current = ""
    for action in actions:
        for place, is_work in _places(action) if made else ():
            inside = next((path for path in made if is_within(place, path)), "")
            current = inside or ("" if is_work and is_within(place, home) else current)
        for at, command in enumerate(action.commands) if "worktree" in action.call.detail.command else ():
            deed, path, *rest = [*positionals(command.words[2:], ("-b", "-B", "--reason")), "", ""]
            if command.verb != "git worktree" or not git.may_have_worked(action, at) or not action.result:
                continue
            path = resolve(action.folder_of(command), path)
            if deed == "add" and is_literal(path) and git.ran_cleanly(action, at):
                branch = command.option("-b", "-B") or (rest[0] if f"checking out '{rest[0]}'" in action.output else "")
                made[path] = StatedValue(path, action.result), StatedValue(branch, action.result)
                current = path if any(is_within(place, path) for place, _ in _places(action)) else current
            elif deed == "remove":
                made.pop(path, None)
    return made.get(current, (None, None))


def _places(action: Action) -> Iterator[tuple[str, bool]]:
    """Where an action took place, each with whether it did more than look."""
    if action.act is Act.EDIT:
        yield from ((resolve(action.folder, path), True) for path in action.call.detail.paths)
    for command in action.commands:
        is_work = command.verb == "git commit" or scope_of(command, "") is not None
        yield action.folder_of(command), is_work
        yield from ((touch.key, True) for touch in touched_by_command(action, command, CommandEnding.RAN))

"""Other steps worth knowing of: those that changed something, and the last few."""

import re
from collections.abc import Iterator

from unabridged.compaction.card.lines import Line, Section, quote, statement
from unabridged.compaction.card.story import Story
from unabridged.events import Act
from unabridged.facts.actions import Action
from unabridged.facts.checks import output_lines
from unabridged.facts.shell import Command

_MOST = 60
_CHANGES = frozenset(
    """add apply book cancel claim close create delete deploy destroy drop exchange install migrate modify mv publish
    release remove rename restart return rm rollback save send set start stop submit transfer uninstall update
    upgrade write""".split()  # noqa: SIM905
)
_UNDOING = frozenset({"git reset", "git revert", "git restore", "git stash", "git rebase", "git clean"})
_MOVING = frozenset({"git checkout", "git switch", "git merge", "git pull", "git cherry-pick", "git tag"})
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+")


def step_lines(story: Story, told: set[int]) -> Iterator[Line]:
    """`told` holds the indexes of the calls that other lines tell of."""
    seen: set[tuple[str, ...]] = set()
    for action in reversed(story.actions):
        if not action.succeeded or action.at in told or len(seen) == _MOST:
            continue
        if action.act is None or (action.act is Act.EDIT and not action.call.detail.paths):
            yield from _tool_use(story, action, seen)
        elif commands := [command for command in action.commands if _weight(command)]:
            command = max(commands, key=_weight)
            if (key := (command.program, *command.operands[:2])) not in seen:
                seen.add(key)
                worth = _weight(command) * (0.3 + story.recency(action.at, 25))
                text = f"{story.pointer(action.call)} ran {quote(command.text, 110)}"
                yield statement(Section.STATE, action.at, text, worth)


def _weight(command: Command) -> float:
    if command.program == "git":
        return 16 if command.verb in _UNDOING else 5 if command.verb in _MOVING else 0
    if command.only_looks or "--help" in command.words:
        return 0
    return 7 if _CHANGES.intersection([command.program, *command.operands[:2]]) else 3


def _tool_use(story: Story, action: Action, seen: set[tuple[str, ...]]) -> Iterator[Line]:
    """A tool that we know nothing about. In a program's own loop, these hold all of the state."""
    key = (action.call.name, action.call.text[:200])
    if key in seen or not action.result:
        return
    seen.add(key)
    changes = _CHANGES.intersection(word.lower() for word in _NAME_WORD.findall(action.call.name))
    worth = (20 if changes else 4) * (0.3 + story.recency(action.at, 25))
    text = f"{story.lead(action.call)} {quote(action.call.text, 160)}, gave {story.pointer(action.result)}"
    # Of a change, what matters is that it was made; of a look-up, what it found.
    output = quote(" ".join(output_lines(action.output)), 60 if changes else 240)
    yield statement(Section.STATE, action.at, f"{text} {output}", worth)

"""The Anchors section: the likeliest names that the card does not yet quote, each under where it stands."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from unabridged.compaction.card.lines import literal
from unabridged.compaction.card.paths import file_name
from unabridged.compaction.card.ranking import Name
from unabridged.compaction.card.story import Story
from unabridged.events import Act, Kind, Ref
from unabridged.facts.actions import Action
from unabridged.text.tokens import count_tokens

_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*", re.ASCII)
_POINTER = 2  # Tokens.
_MOST = 400  # Past this many, a list of names is of no use to a reader.
_MOST_IN_GROUP = 36


class _Entry(NamedTuple):
    value: str
    at: int  # The index of the event that it points to.
    heading: str


class AnchorList:
    def __init__(self, story: Story) -> None:
        self._story = story
        index = {id(event): at for at, event in enumerate(story.events)}
        self._actions = {index[id(e)]: action for action in story.actions for e in (action.call, action.result) if e}
        self._files = {at: name for at, action in self._actions.items() if (name := _file_shown(action, at))}
        self._chosen: list[_Entry] = []

    def fill(self, names: Sequence[Name], quoted: str, budget: int) -> None:
        # Point to the events that hold many good names, and to files above all, so that few groups are needed.
        pull: dict[int, float] = defaultdict(float)
        for name in names[: budget // 3]:
            for at in name.places:
                pull[at] += name.score * (4 if at in self._files else 1)
        known, spent = _words(quoted), 0
        headings: set[str] = set()
        sizes: dict[int, int] = {}
        for name in names[:budget]:
            if spent >= budget or len(self._chosen) == _MOST:
                break
            if _is_known(name.value, known) or not self._is_usable(name):
                continue
            at = max(name.places, key=lambda at: (0 < sizes.get(at, 0) < _MOST_IN_GROUP, at not in sizes, pull[at]))
            if sizes.get(at) == _MOST_IN_GROUP:
                continue
            heading = self._heading(at, name.value)
            spent += count_tokens(f" {literal(name.value)}") + _POINTER * (at not in sizes)
            spent += 0 if heading in headings else count_tokens(heading) + 1
            headings.add(heading)
            sizes[at] = sizes.get(at, 0) + 1
            known |= _words(f"{heading} {name.value}")
            self._chosen.append(_Entry(name.value, at, heading))
        while self._chosen and (excess := count_tokens("\n".join(self.lines())) + 1 - budget) > 0:
            del self._chosen[-1 - excess // 8 :]

    def lines(self) -> list[str]:
        """A line for each heading, the likeliest first."""
        groups: dict[str, dict[int, list[str]]] = {}
        for value, at, heading in self._chosen:
            group = groups.setdefault(heading, {})
            if at not in group:
                group[at] = [self._story.pointer(self._story.events[at])]
            group[at].append(literal(value))
        return [" ".join([heading, *chain(*group.values())]) for heading, group in groups.items()]

    def shown(self) -> list[tuple[str, Ref]]:
        return [(value, self._story.events[at].ref) for value, at, _ in self._chosen]

    def _is_usable(self, name: Name) -> bool:
        """It can be shown as it is, and is not the key of a call's argument or the tail of an escape."""
        if name.value not in literal(name.value):
            return False
        event = self._story.events[name.places[-1]]
        before = event.text[event.text.find(name.value) - 1]
        return before != "\\" and not (event.kind is Kind.CALL and f"\n{name.value}: " in f"\n{event.text}")

    def _heading(self, at: int, value: str) -> str:
        if at in self._files:
            return "Files:" if file_name(value) == self._files[at] else f"In {literal(self._files[at])}:"
        action = self._actions.get(at)
        if action is None:
            return "In messages:"
        if at != action.at:
            return "In results:"
        if action.act in (Act.READ, Act.EDIT) and any(value in path for path in action.call.detail.paths):
            return "Files:"
        program = next((command.program for command in action.commands if value in command.text), "")
        return f"With {literal(program)}:" if program and value.startswith("-") else "In calls:"


def _file_shown(action: Action, at: int) -> str:
    """The one file whose inside the event shows: an edit's call, or a read's result."""
    paths = action.call.detail.paths
    shows = action.act is (Act.EDIT if at == action.at else Act.READ)
    return file_name(paths[0]) if shows and len(paths) == 1 and action.succeeded else ""


def _is_known(value: str, known: set[str]) -> bool:
    """A path counts as known by its last part, which is enough to find it."""
    words = _WORD.findall(value if "://" in value else file_name(value.rstrip("/")))
    return bool(words) and known.issuperset(words)


def _words(text: str) -> set[str]:
    words = set(_WORD.findall(text))
    return words.union(*(word.split(".") for word in words if "." in word))

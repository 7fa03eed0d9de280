"""The Anchors section: the likeliest names that the card does not yet quote, each under where it stands."""

import re
from collections import defaultdict
from collections.abc import Sequence

from unabridged.compaction.card.lines import literal
from unabridged.compaction.card.paths import file_name
from unabridged.compaction.card.ranking import Name
from unabridged.compaction.card.story import Story
from unabridged.events import Act, Kind, Ref
from unabridged.text.tokens import count_tokens

_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*", re.ASCII)
_POINTER = 4  # Tokens, about.


class AnchorList:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._files = _files_shown(story)
        self._names: dict[int, list[str]] = {}  # By the index of the event that they point to.

    def fill(self, names: Sequence[Name], quoted: str, budget: int) -> None:
        names = names[:budget]
        pull: dict[int, float] = defaultdict(float)
        for name in names[: budget // 3]:
            for at in name.places:
                pull[at] += name.score * (3 if at in self._files else 1)
        known = _words(quoted)
        headings: set[str] = set()
        added: list[int] = []
        spent = 0
        for name in names:
            if name.value in known or (not _WORD.fullmatch(name.value) and name.value in quoted):
                continue
            # A pointer that is already listed costs nothing more.
            at = max(name.places, key=lambda at: (at in self._names, pull[at], at))
            heading = self._heading(at)
            spent += count_tokens(f" {literal(name.value)}") + _POINTER * (at not in self._names)
            spent += 0 if heading in headings else count_tokens(heading) + 1
            if spent > budget + _POINTER:
                break
            headings.add(heading)
            known |= _words(f"{heading} {name.value}")
            self._names.setdefault(at, []).append(name.value)
            added.append(at)
        while added and count_tokens("\n".join(self.lines())) >= budget:
            self._names[added.pop()].pop()

    def lines(self) -> list[str]:
        groups: dict[str, list[str]] = {}
        for at, values in sorted(self._names.items(), reverse=True):
            if values:
                pointer = self._story.pointer(self._story.events[at])
                groups.setdefault(self._heading(at), []).append(" ".join([pointer, *map(literal, values)]))
        return [f"{heading} {' '.join(items)}" for heading, items in groups.items()]

    def shown(self) -> list[tuple[str, Ref]]:
        return [(value, self._story.events[at].ref) for at, values in self._names.items() for value in values]

    def _heading(self, at: int) -> str:
        if at in self._files:
            return f"In {literal(self._files[at])}:"
        kind = self._story.events[at].kind
        return "In calls:" if kind is Kind.CALL else "In results:" if kind is Kind.RESULT else "In messages:"


def _files_shown(story: Story) -> dict[int, str]:
    """The events that show the inside of one file, with its name."""
    index = {id(event): at for at, event in enumerate(story.events)}
    files = {}
    for action in story.actions:
        if len(action.call.detail.paths) == 1 and action.act in (Act.EDIT, Act.READ) and action.succeeded:
            shown = action.call if action.act is Act.EDIT else action.result
            files[index[id(shown)]] = file_name(action.call.detail.paths[0])
    return files


def _words(text: str) -> set[str]:
    words = set(_WORD.findall(text))
    return words.union(*(word.split(".") for word in words if "." in word))

"""Finding rewinds in Claude Code's chain of parents.

Parallel calls, hooks and filtered logs all break the chain, so it is never walked. A rewind is seen only where a
turn opens whose parent is known to lie in an earlier turn.
"""

import zlib
from itertools import islice

from msgspec import Struct, field

from unabridged.events import Detail, Event, Kind, Rewind

_TURNS = 1000  # How far back a rewind can go.
_WHOLE_TURNS = 4  # The latest, in which it can go to any record. Of older ones only the end is remembered.
_TURN_RECORDS = 150
_END_RECORDS = 6
_STRAYS = 40
_ROOT = "root"


class TurnStart(Struct, array_like=True, gc=False):
    node: str  # Of its first event.
    before: str  # The keys of the records that led up to it, with spaces between.


class Branches(Struct):
    """Records are remembered by short keys, since this is saved after every import."""

    turns: dict[str, TurnStart] = field(default_factory=dict)  # By the key of the record that opened each.
    current: list[str] = field(default_factory=list)  # The records of the turn that is going on.
    strays: dict[str, str] = field(default_factory=dict)  # Asides that hang from an earlier turn, and from where.
    first: str = ""  # The node of the first turn.
    left: str = ""  # The node that ends the branch which was left last.
    is_linked: bool = False  # The log records parents.

    def add(self, uuid: str, parent: str | None) -> None:
        """Take a record of the agent's work, which belongs to the current turn whatever parent it names."""
        self.is_linked = self.is_linked or bool(parent)
        self.current.append(key(uuid))
        if len(self.current) > _TURN_RECORDS:
            del self.current[0]

    def add_aside(self, uuid: str, parent: str | None, *, is_root: bool = False) -> None:
        """Take any other record. It may be the first of a new branch, or only have come late."""
        place = self._place(parent, is_root)
        if self._node_after(place):
            self._add_stray(uuid, place)
        else:
            self.add(uuid, parent)

    def add_stray(self, uuid: str, parent: str | None) -> None:
        """Take a record that is too common to keep for long. Its children count as its parent's."""
        self._add_stray(uuid, self._place(parent, False))

    def has_seen(self, uuid: str | None) -> bool:
        """Whether a record is known to be a copy: of one in this turn, or of one that opened a turn."""
        return bool(uuid) and ((mark := key(uuid or "")) in self.turns or mark in self.current)

    def is_on_left_branch(self, parent: str | None) -> bool:
        """Whether a child of this record goes on with the branch that was left last."""
        return bool(self.left) and self._node_after(self._place(parent, False)) == self.left

    def rewind(self, uuid: str, parent: str | None, *, is_root: bool) -> list[Event]:
        """If this record turns back: an event that ends the old branch, which may be taken up again, and the rewind.

        The rewind has an event of its own because a fork may take over the record's events, but not their past.
        """
        target = self._node_after(self._place(parent, is_root))
        if not target or key(uuid) in self.turns:
            return []
        self.left = key(f"left for {uuid}")
        self._close(self.left, self.left)
        return [
            Event(Kind.INJECTED, "[the conversation was rewound from here]", detail=Detail(node=self.left)),
            Event(Kind.INJECTED, "[the conversation was rewound to here]", detail=Detail(rewind=Rewind(before=target))),
        ]

    def stand_at(self, leaf: str | None) -> None:
        """After a rewind that was logged by itself, the turn that ends with this record is the current one again."""
        self.current = [self._place(leaf, False)] if leaf else []

    def is_at_start(self, parent: str | None) -> bool:
        return not parent or self.strays.get(key(parent)) == _ROOT

    def open_turn(self, uuid: str, parent: str | None, node: str) -> None:
        if key(uuid) in self.turns:
            self.repeat(uuid, uuid)
            return
        self.first = self.first or node
        if parent and self.current and key(parent) in self.strays:
            self.current.append(key(parent))
        self._close(key(uuid), node)
        self.add(uuid, None)

    def repeat(self, uuid: str, original: str) -> None:
        """A record is written again. To go back before the copy of a turn is to go back before the original."""
        if turn := self.turns.get(key(original)):
            turn.before = " ".join([*turn.before.split()[-_END_RECORDS:], *self.current[-_END_RECORDS:]])
            self.current = []
        self.add(uuid, None)

    def _add_stray(self, uuid: str, place: str) -> None:
        self.strays[key(uuid)] = place
        if len(self.strays) > _STRAYS:
            del self.strays[next(iter(self.strays))]

    def _place(self, parent: str | None, is_root: bool) -> str:
        """The key of the record that a child of `parent` follows."""
        if not parent:
            return _ROOT if is_root and self.is_linked else ""
        return self.strays.get(key(parent)) or key(parent)

    def _node_after(self, place: str) -> str:
        """The node of the turn that first followed a record. Empty if none has, or if the record is unknown."""
        if place == _ROOT:
            return self.first
        if not place or place in self.current:
            return ""
        return next((turn.node for turn in reversed(self.turns.values()) if place in turn.before), "")

    def _close(self, opener: str, node: str) -> None:
        self.turns[opener] = TurnStart(node, " ".join(self.current))
        self.current = []
        if aged := next(islice(reversed(self.turns.values()), _WHOLE_TURNS, None), None):
            aged.before = " ".join(aged.before.split()[-_END_RECORDS:])
        if len(self.turns) > _TURNS:
            del self.turns[next(iter(self.turns))]


def key(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'surrogatepass')):08x}"

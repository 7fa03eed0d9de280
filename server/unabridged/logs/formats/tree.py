"""Logs whose every record names its parent, so that a second child is a turn taken back."""

from msgspec import Struct, field

from unabridged.events import Event, Rewind
from unabridged.logs.formats.marks import mark, went_back

ROOT = ""
_REMEMBERED = 2000


class Tree(Struct):
    first: str = ""  # The first node.
    leaf: str = ROOT  # The latest record.
    stand_ins: dict[str, str] = field(
        default_factory=dict
    )  # For a record that is no node, its nearest ancestor that is.

    def go_to(self, parent: str) -> list[Event]:
        """The event that says that the conversation goes on from this record, if that is a jump."""
        if self.leaf in (parent, ROOT):
            return []
        node, self.leaf = self.stand_ins.get(parent, parent), parent
        return [went_back(Rewind(after=node) if node else Rewind(before=self.first))]

    def grow(self, record_id: str, events: list[Event]) -> None:
        """Add a child of the leaf."""
        if events:
            mark(events, node=record_id)
            self.first = self.first or record_id
        else:
            self.stand_ins[record_id] = self.stand_ins.get(self.leaf, self.leaf)
            if len(self.stand_ins) > _REMEMBERED:
                del self.stand_ins[next(iter(self.stand_ins))]
        self.leaf = record_id

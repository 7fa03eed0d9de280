"""Takes parts out of a conversation or shortens them, and leaves it valid for its API.

What is taken out is named in a marker message, which stands at the next place where one may.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from unabridged.compaction.messages.conversation import Conversation, ListEntry, PlacedPart, newest_span
from unabridged.events import MARK, Kind, Ref, as_ranges
from unabridged.logs.message_parts import TextChange, edit_message, parts_of


class Edit(NamedTuple):
    change: TextChange
    note: str = ""  # For a part that goes: what the marker says of it. Neighbours with the same note share a line.


def inline_marker(what: str, ref: Ref) -> str:
    return f"[unabridged: {what}; see {ref}]"


def apply_edits(conversation: Conversation, edits: Mapping[PlacedPart, Edit], preface: str = "") -> Conversation:
    """`preface` opens the first marker message. With one, there is a marker message even if nothing went whole."""
    edits = _respecting_signatures(conversation, edits)
    boundaries, entries = set(conversation.boundaries), []
    gone: list[tuple[PlacedPart, str]] = []
    is_due = False  # The preface has yet to be given for an edit that has been made.
    for at, items in conversation.items_at.items():
        entry = edited_entry(conversation, items, edits)
        if entry and at in boundaries and (gone or is_due):
            entries.append(_marker(conversation, gone, preface))
            gone, is_due, preface = [], False, ""
        entries += [entry] if entry else []
        gone += [
            (item, edits[item].note) for item in items if item in edits and edits[item].change is None and item.events
        ]
        gone += [] if entry else [(item, edits[items[0]].note) for item in conversation.stale_thinking(at)]
        is_due |= bool(preface) and any(item in edits for item in items)
    if gone or is_due:
        entries.append(_marker(conversation, gone, preface))
    return conversation.with_entries(entries)


def _respecting_signatures(conversation: Conversation, edits: Mapping[PlacedPart, Edit]) -> dict[PlacedPart, Edit]:
    """A turn with signed reasoning goes whole, or keeps its form: then only its text and results shrink."""
    allowed = dict(edits)
    for turn in conversation.turns:
        going = [item for item in turn if item in edits and edits[item].change is None]
        body = [item for item in turn if item.part.kind is not Kind.REASONING]
        if going and all(item in going for item in body) and (body or not turn[0].part.signed):
            allowed |= {item: edits[going[0]] for item in turn if item not in going}
        elif any(item.part.signed for item in turn):
            for item in {*going, *(conversation.partners[each] for each in going if each in conversation.partners)}:
                del allowed[item]
                marker = inline_marker("removed", item.ref) if item.part.editable else ""
                if marker and len(marker) < len(item.part.text):
                    allowed[item] = Edit(marker)
    return allowed


def edited_entry(
    conversation: Conversation, items: list[PlacedPart], edits: Mapping[PlacedPart, Edit]
) -> ListEntry | None:
    entry = conversation.entries[items[0].at]
    changes = {item.index: edits[item].change for item in items if item in edits}
    left = [item for item in items if changes.get(item.index, "") is not None]
    if not changes:
        return entry
    if not left:
        return None
    message = edit_message(entry.message, changes)
    seqs = [entry.slot.parts[item.index] for item in left]
    seqs += [[]] * (len(parts_of(message)) - len(seqs))
    shortened = (seq for item in left if item.index in changes for seq in entry.slot.parts[item.index])
    return conversation.entry(message, replace(entry.slot, parts=seqs, shortened=(*entry.slot.shortened, *shortened)))


def _marker(conversation: Conversation, gone: list[tuple[PlacedPart, str]], preface: str) -> ListEntry:
    head = preface or f"{MARK}removed"
    return conversation.own_entry("\n".join([head, *_lines(gone)]), newest_span(item.ref for item, _ in gone))


def _lines(gone: list[tuple[PlacedPart, str]]) -> Iterator[str]:
    refs: dict[str, list[Ref]] = {}
    for item, note in gone:
        refs.setdefault(note, []).extend(event.ref for event in item.events)
    for note, each in refs.items():
        yield f"{' '.join(map(str, as_ranges(each)))} {note}".rstrip()

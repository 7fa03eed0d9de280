"""Trim: applies a manifest's operations to a conversation, all or none."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

from unabridged.compaction.card.lines import quote
from unabridged.compaction.messages.conversation import Conversation, PlacedPart
from unabridged.compaction.messages.editing import Edit, apply_edits, inline_marker
from unabridged.compaction.messages.manifest import Operation
from unabridged.compaction.trims import Removal
from unabridged.events import MARK, Ref
from unabridged.text.shown import shown


class Trimmed(NamedTuple):
    conversation: Conversation
    removals: list[Removal]
    notices: list[str]


def trim(conversation: Conversation, operations: Sequence[Operation], requirement: str, author: str) -> Trimmed:
    """`author` is whoever wrote the operations, such as "the agent"."""
    edits: dict[PlacedPart, Edit] = {}
    fragments: dict[PlacedPart, list[str]] = {}
    made_by: dict[PlacedPart, Operation] = {}
    for operation in operations:
        for item in _targets(conversation, operation):
            edit = _edit(item, operation, author, fragments)
            if item in edits and edits[item] != edit and not (callable(edit.change) and callable(edits[item].change)):
                raise operation.error(f"#{item.ref.first} is already changed by line {made_by[item].line}")
            edits[item], made_by[item] = edit, operation
    _remove_partners(conversation, edits, made_by)
    trimmed = apply_edits(conversation, edits, checkpoint(requirement))
    left = {event.ref for item in trimmed.items if not item.part.editable for event in item.events}
    stuck = [item for item in edits if item.events and item.events[0].ref in left]
    notices = [f"{item.ref} stays: signed reasoning holds its turn together. Delete the whole turn." for item in stuck]
    removals = [
        Removal(
            event.ref,
            list(map(shown, fragments.get(item, ()))),
            shown(edit.change if isinstance(edit.change, str) else edit.note),
        )
        for item, edit in edits.items()
        for event in item.events
    ]
    return Trimmed(trimmed, removals, notices[:5])


def checkpoint(requirement: str) -> str:
    reason = f" for the requirement {quote(requirement, 400)}" if requirement else ""
    return f"{MARK}trim{reason}\nNever reconstruct removed content from memory. Read it by its ref, with read_event."


def _targets(conversation: Conversation, operation: Operation) -> Iterator[PlacedPart]:
    ends = {event.session: event.seq for event in conversation.history}
    for ref in operation.refs:
        if ref.last > ends.get(ref.session, 0):
            raise operation.error(f"{ref} is not in this conversation, whose last event is #{ends.get(ref.session, 0)}")
        items = [item for item in conversation.items if any(_holds(ref, event.ref) for event in item.events)]
        items = [item for item in items if item.at not in conversation.held]
        if not items and operation.verb != "delete":
            raise operation.error(f"{ref} is no longer in the list")
        for item in items:
            if conversation.entries[item.at].slot.system:
                raise operation.error(f"#{item.ref.first} is a system message, and those always stay")
            if conversation.awaited is not None and item.at >= conversation.awaited:
                raise operation.error(f"#{item.ref.first} is in the last turn, whose calls still await results")
            named = (any(_holds(each, event.ref) for each in operation.refs) for event in item.events)
            if operation.verb in ("delete", "summarize") and not all(named):
                raise operation.error(f"{item.ref} are one text in their message. Name them all, or use delete-text")
        yield from items


def _holds(span: Ref, ref: Ref) -> bool:
    return span.session == ref.session and span.first <= ref.first <= span.last


def _edit(item: PlacedPart, operation: Operation, author: str, fragments: dict[PlacedPart, list[str]]) -> Edit:
    if operation.verb == "delete":
        return Edit(None, "deleted")
    if operation.verb == "summarize":
        return Edit(None, f"summarised by {author}: {operation.text}")
    if not item.part.editable:
        raise operation.error(f"#{item.ref.first} is a {item.part.kind} whose form is fixed. It can only be deleted")
    if operation.verb == "rewrite":
        return Edit(f"{inline_marker(f'rewritten by {author}', item.ref)}\n{operation.text}")
    if operation.text not in item.part.text:
        raise operation.error(f"#{item.ref.first} does not hold {operation.text[:60]!r}")
    fragments.setdefault(item, []).append(operation.text)
    return Edit(partial(_without, fragments[item], inline_marker("cut", item.ref)))


def _without(fragments: list[str], marker: str, text: str) -> str:
    pieces = reduce(lambda texts, cut: [piece for each in texts for piece in each.split(cut)], fragments, [text])
    return marker.join(pieces)


def _remove_partners(
    conversation: Conversation, edits: dict[PlacedPart, Edit], made_by: Mapping[PlacedPart, Operation]
) -> None:
    """A call and its result go together, so one cannot be edited if the other is removed."""
    for item, edit in list(edits.items()):
        partner = conversation.partners.get(item)
        if partner and edit.change is None and edits.setdefault(partner, edit).change is not None:
            cause = f"#{partner.ref.first} goes with #{item.ref.first}, which line {made_by[item].line} removes"
            raise made_by[partner].error(cause)

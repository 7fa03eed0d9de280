"""What an API demands of a list once earlier messages have changed."""

from itertools import takewhile

from unabridged.compaction.messages.conversation import Conversation, ListEntry
from unabridged.compaction.messages.editing import Edit, edited_entry
from unabridged.logs.message_parts import is_from_model


def must_wait(conversation: Conversation) -> bool:
    """Anthropic asks that a turn with thinking stay intact until the results of its calls are there."""
    start = conversation.awaited
    return start is not None and any(item.part.bound for item in conversation.items if item.at >= start)


def made_valid(before: Conversation, after: Conversation) -> Conversation:
    return _without_stale_thinking(before, _with_systems_placed(before, after))


def _without_stale_thinking(before: Conversation, after: Conversation) -> Conversation:
    """Claude's thinking is bound to all that stood before it, so it goes from the first change on."""
    pairs = zip(before.entries, after.entries, strict=False)
    same = len(list(takewhile(lambda pair: pair[0].message == pair[1].message, pairs)))
    edits = {item: Edit(None) for item in after.items if item.part.bound and item.at >= same}
    entries = (edited_entry(after, items, edits) for items in after.items_at.values())
    return after.with_entries([entry for entry in entries if entry]) if edits else after


def _with_systems_placed(before: Conversation, after: Conversation) -> Conversation:
    """A system message that lost a neighbour moves on to the next place that Anthropic allows.

    That is after a user's turn, and last or before an assistant's. The other APIs allow any place.
    """
    settled, boundaries = _neighbours(before), set(after.boundaries)
    entries: list[ListEntry] = []
    moving: list[ListEntry] = []
    last_is_models = True
    for at, (entry, neighbours) in enumerate(zip(after.entries, _neighbours(after).values(), strict=True)):
        if entry.slot.system:
            stays = at < before.lead or (not moving and settled.get(id(entry.message)) == neighbours)
            (entries if stays else moving).append(entry)
            continue
        if is_from_model(entry.message) and not last_is_models and at in boundaries:
            entries, moving = entries + moving, []
        entries.append(entry)
        last_is_models = is_from_model(entry.message)
    if not moving or not last_is_models:
        return after.with_entries(entries + moving)
    # The list ends with the model's turn, and no allowed place came. The last one before it will do.
    places = [at for at in range(1, len(entries)) if _is_allowed(entries, at)]
    at = max(places, default=before.lead)
    return after.with_entries([*entries[:at], *moving, *entries[at:]])


def _is_allowed(entries: list[ListEntry], at: int) -> bool:
    return is_from_model(entries[at].message) and not is_from_model(entries[at - 1].message)


def _neighbours(conversation: Conversation) -> dict[int, tuple[object, object]]:
    """The roles on either side of each message, by its identity."""
    roles = [None, *(message.get("role", "item") for message, _ in conversation.entries), None]
    return {id(message): (roles[at], roles[at + 2]) for at, (message, _) in enumerate(conversation.entries)}

"""An archived session as OpenAI chat messages, and such a list as text."""

import json
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from unabridged.compaction.messages.conversation import Conversation, ListEntry, Slot
from unabridged.events import Event, Kind, Ref, pair_calls
from unabridged.logs.message_parts import is_system, parts_of
from unabridged.logs.values import Json
from unabridged.text.tokens import count_tokens


def as_messages(events: Sequence[Event]) -> Iterator[tuple[Event, Json]]:
    """Each call is followed by its result, as the API wants. Reasoning and earlier compactions are left out."""
    results = {id(step.call): step.result for step in pair_calls(events)}
    begun = False
    for event in events:
        if event.kind is Kind.CALL:
            yield from _step(event, results[id(event)])
        elif event.kind in (Kind.REPLY, Kind.NOTE):
            yield event, {"role": "assistant", "content": event.text}
        elif event.kind is Kind.SUMMARY and event.text and not begun:  # The only record of what came before.
            yield event, {"role": "user", "content": event.text}
        elif event.kind is Kind.PROMPT or (event.kind is Kind.INJECTED and not event.detail.echo):
            role = "system" if event.kind is Kind.INJECTED and not begun else "user"
            yield event, {"role": role, "content": event.text}
        begun |= event.kind is not Kind.INJECTED


def _step(call: Event, result: Event | None) -> Iterator[tuple[Event, Json]]:
    call_id = f"call_{call.session}_{call.seq}"
    function = {"name": call.name or "tool", "arguments": json.dumps({"input": call.text}, ensure_ascii=False)}
    called = {"id": call_id, "type": "function", "function": function}
    yield call, {"role": "assistant", "content": None, "tool_calls": [called]}
    content = result.text if result else "[no result was logged]"
    yield result or call, {"role": "tool", "tool_call_id": call_id, "content": content}


def conversation_of(history: Sequence[Event], session: str) -> Conversation:
    """A conversation that is measured as `as_text` shows it."""
    events = {event.ref: event for event in history}

    def measure(message: Json, slot: Slot) -> int:
        return count_tokens(_show(events, session, message, slot))

    entries = []
    for event, message in as_messages([event for event in history if not event.detail.echo]):
        is_filler = message["role"] == "tool" and event.kind is Kind.CALL
        slot = Slot(b"", 0, event.ref, [[] if is_filler else [event.seq]], is_system(message))
        entries.append(ListEntry(message, replace(slot, tokens=measure(message, slot))))
    return Conversation(entries, history, measure)


def as_text(conversation: Conversation, session: str) -> str:
    events = {event.ref: event for event in conversation.history}
    return "".join(_show(events, session, *entry) for entry in conversation.entries).rstrip("\n")


def _show(events: dict[Ref, Event], session: str, message: Json, slot: Slot) -> str:
    (part,) = parts_of(message)
    if not slot.parts[0] or not slot.ref:
        return part.text + "\n"
    event = events[slot.ref]
    return numbered(event, event.text if part.kind is Kind.CALL else part.text, session)


def numbered(event: Event, text: str, session: str) -> str:
    """Indented, a line of the log cannot pass for another event."""
    return f"{event.ref.seen_from(session)} {event.who}:\n " + text.replace("\n", "\n ") + "\n"

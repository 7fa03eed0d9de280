"""The `conversations.json` of a Claude.ai account export, which also holds Claude Desktop's chats."""

from collections import Counter
from typing import Any, ClassVar

from unabridged.events import Event
from unabridged.logs.dialogue import Dialogue, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.formats.tree import ROOT, Tree
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, mapping, objects, parse_time, string

_BOOKKEEPING = ("token_budget", "flag")
_NO_PARENT = "00000000-0000-4000-8000-000000000000"


class ClaudeAiReader(Reader):
    format: ClassVar[str] = "claude-ai"

    @staticmethod
    def recognises(record: Json) -> bool:
        return isinstance(record.get("chat_messages"), list)

    def read(self, record: Json, out: Output) -> None:
        key, dialogue = string(record["uuid"]), Dialogue()
        out.threads[key] = Thread(self.format, key, title=string(record.get("name")))
        tree = Tree()
        for index, message in _in_time_order(record["chat_messages"]):
            with out.guard(f"conversation {key}, message", index):
                events, name, stamp = _events(dialogue, message), string(message.get("uuid")), message.get("created_at")
                if parent := string(message.get("parent_message_uuid")):  # Older exports name none.
                    out.add(tree.go_to(ROOT if parent == _NO_PARENT else parent), stamp, f"before {name}", key)
                tree.grow(name, events)
                out.add(events, stamp, name, key)
        if shown := string(record.get("current_leaf_message_uuid")):
            out.add(tree.go_to(shown), None, f"after {shown}", key)


def _in_time_order(messages: list[Any]) -> list[tuple[int, Any]]:
    """Each with its place in the file. A prompt and its reply may bear the same time."""
    times = [parse_time(mapping(message).get("created_at")) for message in messages]
    if None in times:
        return list(enumerate(messages))
    shared = Counter(times)
    return sorted(
        enumerate(messages),
        key=lambda each: (times[each[0]], shared[times[each[0]]] == 2 and each[1].get("sender") != "human"),
    )


def _events(dialogue: Dialogue, message: Json) -> list[Event]:
    role = "user" if message["sender"] == "human" else string(message["sender"])
    blocks = [block for block in objects(message.get("content")) if block.get("type") not in _BOOKKEEPING]
    events = dialogue.message(role, blocks) or spoken(role, string(message.get("text")))
    for file in objects(message.get("attachments")) or objects(message.get("files")):
        text = f"[file: {string(file.get('file_name'))}]\n{string(file.get('extracted_content'))}"
        events += spoken("system", text.strip())
    return events

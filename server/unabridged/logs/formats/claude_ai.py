"""The `conversations.json` of a Claude.ai account export, which also holds Claude Desktop's chats."""

from typing import ClassVar

from unabridged.events import Event
from unabridged.logs.dialogue import Dialogue, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, objects, string

_BOOKKEEPING = ("token_budget", "flag")


class ClaudeAi(Reader):
    format: ClassVar[str] = "claude-ai"

    @staticmethod
    def recognises(record: Json) -> bool:
        return isinstance(record.get("chat_messages"), list)

    def read(self, record: Json, out: Output) -> None:
        key, dialogue = string(record["uuid"]), Dialogue()
        out.threads[key] = Thread(self.format, key, title=string(record.get("name")))
        for index, message in enumerate(record["chat_messages"]):
            with out.guard(f"conversation {key}, message", index):
                out.add(_events(dialogue, message), message.get("created_at"), string(message.get("uuid")), key)


def _events(dialogue: Dialogue, message: Json) -> list[Event]:
    role = "user" if message["sender"] == "human" else string(message["sender"])
    blocks = [block for block in objects(message.get("content")) if block.get("type") not in _BOOKKEEPING]
    events = dialogue.message(role, blocks) or spoken(role, string(message.get("text")))
    for file in objects(message.get("attachments")) or objects(message.get("files")):
        text = f"[file: {string(file.get('file_name'))}]\n{string(file.get('extracted_content'))}"
        events += spoken("system", text.strip())
    return events

"""Gemini CLI's chats: JSON Lines, or one JSON object in older versions."""

import re
from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Link
from unabridged.logs.dialogue import as_briefs, reasoning, spoken
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, block_text, content_text, first_string, mapping, objects, render, string

_ROLES = {"user": "user", "gemini": "assistant", "info": "system", "error": "system", "warning": "system"}
_REMEMBERED = 300
_WORKSPACE = re.compile(r"\A<session_context>.{0,2000}?Workspace Directories:\W*\n\s*- ([^\n]+)", re.DOTALL)
_EXIT = re.compile(r"\nExit Code: -?[1-9]\d*(?:\n[A-Z][\w ]+: .*)*(?:\n</\w+>)?\s*\Z")
_PASTED_FILES = "\n--- Content from referenced files ---"


class Gemini(Reader):
    """A message is written again each time that it gains a part, and a result may be written in two places."""

    format: ClassVar[str] = "gemini"

    seen: list[str] = field(default_factory=list)
    replaying: bool = False  # After a summary, the turns that were kept are written again under new ids.

    @staticmethod
    def recognises(record: Json) -> bool:
        return "sessionId" in record and "projectHash" in record

    def read(self, record: Json, out: Output) -> None:
        if "type" in record:
            self._message(record, out)
            return
        header = mapping(record.get("$set", record))
        self._identify(header, out)
        for index, message in enumerate(objects(header.get("messages"))):
            with out.guard("message", index):
                self._message(message, out)
                self.replaying &= "$set" in record
        self.replaying = False
        if "$rewindTo" in record:
            out.add(spoken("system", "[the conversation goes back to an earlier point]"))
        elif not record.keys() & {"$set", "$patch", "sessionId"}:
            out.skip(next(iter(record), ""))

    def _identify(self, header: Json, out: Output) -> None:
        thread = self.thread
        thread.native_id = thread.native_id or string(header.get("sessionId"))
        thread.title = string(header.get("summary")) or thread.title
        if header.get("kind") == "subagent":  # It is kept in a folder named after its parent.
            thread.link, thread.parent_id = Link.SUBAGENT, out.path.parent.name

    def _message(self, message: Json, out: Output) -> None:
        role, name = _ROLES.get(string(message.get("type"))), string(message.get("id"))
        if role is None:
            out.skip(message.get("type"))
        if role is None or self.replaying:
            return
        content = message.get("content")
        parts = [{"text": content}] if isinstance(content, str) else objects(content) or objects([content])
        thoughts = [
            f"{string(each.get('subject'))}\n{string(each.get('description'))}"
            for each in objects(message.get("thoughts"))
        ]
        events = reasoning("\n".join(thoughts).strip()) if thoughts and self._is_new(f"{name}/thoughts") else []
        texts = [
            block_text(part) for part in parts if not part.keys() & {"functionCall", "functionResponse", "thought"}
        ]
        if any(texts) and self._is_new(f"{name}/text"):
            events += self._said(role, texts)
        for part in parts:
            events += self._call(mapping(part.get("functionCall"))) + self._result(
                mapping(part.get("functionResponse"))
            )
        for call in objects(message.get("toolCalls")):
            events += self._call(call) + self._outcome(call)
        out.add(as_briefs(events) if self.thread.link else events, message.get("timestamp"))

    def _said(self, role: str, texts: list[str]) -> list[Event]:
        text = "\n".join(texts)
        if role == "user" and "<state_snapshot>" in text and text.rstrip("` \n").endswith("</state_snapshot>"):
            self.replaying = True
            return [summary(text)]
        if workspace := _WORKSPACE.match(text):
            self.thread.project = self.thread.project or workspace[1].strip()
        typed, divider, files = text.partition(_PASTED_FILES)
        return spoken(role, typed.rstrip() if divider else text) + spoken("system", (divider + files).strip())

    def _call(self, call: Json) -> list[Event]:
        if not call or not self._is_new(f"call {string(call.get('id'))}"):
            return []
        return [self.dialogue.call(string(call.get("name")), call.get("args"), string(call.get("id")))]

    def _outcome(self, call: Json) -> list[Event]:
        responses = [mapping(part.get("functionResponse")) for part in objects(call.get("result"))]
        own = next((each for each in responses if each.get("id", call.get("id")) == call.get("id") and each), {})
        if not own and call.get("status") not in ("success", "error", "cancelled"):
            return []
        shown = {"output": content_text(call.get("resultDisplay"))}
        return self._result({"id": call.get("id"), "response": own.get("response") or shown})

    def _result(self, result: Json) -> list[Event]:
        if not result or not self._is_new(f"result {string(result.get('id'))}"):
            return []
        response = mapping(result.get("response"))
        text = first_string(response, "error", "output") if response.keys() <= {"error", "output"} else render(response)
        failed = "error" in response or _EXIT.search(text[-400:]) is not None
        return [self.dialogue.result(text, string(result.get("id")), failed=failed)]

    def _is_new(self, key: str) -> bool:
        if key in self.seen:
            return False
        if not key.endswith(" "):  # Without an id, a repeat cannot be told.
            self.seen = [*self.seen[-_REMEMBERED:], key]
        return True

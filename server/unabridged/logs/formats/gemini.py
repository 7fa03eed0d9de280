"""Gemini CLI's chats: JSON Lines, or one JSON object in older versions."""

import re
import zlib
from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Link, Rewind
from unabridged.logs.dialogue import as_briefs, reasoning, spoken
from unabridged.logs.formats.marks import mark, went_back, with_exit_code
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, block_text, content_text, first_string, mapping, objects, render, string

_ROLES = {"user": "user", "gemini": "assistant", "info": "system", "error": "system", "warning": "system"}
_REMEMBERED = 300
_WORKSPACE = re.compile(r"\A<session_context>.{0,2000}?Workspace Directories:\W*\n\s*- ([^\n]+)", re.DOTALL)
_NOTICES = ("System: Please continue.", "I ran the following shell command:\n```sh")
_PROCESS_GROUP = re.compile(r"\nProcess Group PGID: \d+\s*(?:</\w+>)?\Z")
_PASTED_FILES = "\n--- Content from referenced files ---"


class GeminiReader(Reader):
    """A message is written again each time that it gains a part, and a result may be written in two places."""

    format: ClassVar[str] = "gemini"

    mode: ModeNews = field(default_factory=ModeNews)
    seen: list[str] = field(default_factory=list)
    replaying: bool = False  # After a summary, the turns that were kept are written again under new ids.
    nodes: dict[str, str] = field(default_factory=dict)  # The node that holds each recent message's events, if any.
    checksums: dict[str, int] = field(default_factory=dict)  # Of what the recent user messages say.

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
            out.add([self._rewind(string(record["$rewindTo"]))])
        elif not record.keys() & {"$set", "$patch", "sessionId"}:
            out.skip(next(iter(record), ""))

    def _rewind(self, target: str) -> Event:
        """The message that it names goes too."""
        names = list(self.nodes)
        gone = [self.nodes.pop(name) for name in names[names.index(target) :]] if target in names else [target]
        self.checksums = {name: known for name, known in self.checksums.items() if name in self.nodes}
        return went_back(Rewind(before=next(filter(None, gone), "")))

    def _remember(self, name: str, node: str) -> None:
        self.nodes[name] = self.nodes.get(name) or node
        if len(self.nodes) > _REMEMBERED:
            self.checksums.pop(oldest := next(iter(self.nodes)), None)
            del self.nodes[oldest]

    def _identify(self, header: Json, out: Output) -> None:
        thread = self.thread
        thread.native_id = thread.native_id or string(header.get("sessionId"))
        thread.rewritten = True
        thread.title = string(header.get("summary")) or thread.title
        if header.get("kind") == "subagent":  # It is kept in a folder named after its parent.
            thread.link, thread.parent_id = Link.SUBAGENT, out.path.parent.name

    def _message(self, message: Json, out: Output) -> None:
        role, name = _ROLES.get(string(message.get("type"))), string(message.get("id"))
        if role is None:
            out.skip(message.get("type"))
            return
        content = message.get("content")
        checksum = zlib.crc32(content_text(content).encode(errors="replace")) if role == "user" else -1
        if self.replaying:
            originals = (
                self.nodes.get(key, "") for key, known in reversed(self.checksums.items()) if known == checksum
            )
            self._remember(name, next(originals, ""))
            return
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
            events += self._said(role, texts, content_text(message.get("displayContent")))
        for part in parts:
            events += self._call(mapping(part.get("functionCall"))) + self._result(
                mapping(part.get("functionResponse"))
            )
        for call in objects(message.get("toolCalls")):
            events += self._call(call) + self._outcome(call)
        self._remember(name, name if events else "")
        if role == "user" and events:
            self.checksums[name] = checksum
        self.mode.tell(events)
        out.add(mark(as_briefs(events) if self.thread.link else events, node=name), message.get("timestamp"))

    def _said(self, role: str, texts: list[str], displayed: str) -> list[Event]:
        """`displayed` is what the person typed, where Gemini sent something else for it."""
        text = "\n".join(texts)
        if role == "user" and "<state_snapshot>" in text and text.rstrip("` \n").endswith("</state_snapshot>"):
            self.replaying = True
            return [summary(text)]
        if workspace := _WORKSPACE.match(text):
            self.thread.project = self.thread.project or workspace[1].strip()
            self.mode.hear(folder=self.thread.project)
        if role == "user" and text.startswith(_NOTICES):
            return spoken("system", text)
        if role == "user" and displayed.startswith("/") and not text.startswith(displayed):
            return spoken(role, displayed) + mark(spoken("system", text), instructs=True)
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
        event = self.dialogue.result(text, string(result.get("id")), failed="error" in response)
        has_ended = (
            event.name == "run_shell_command" and not event.detail.outcome and _PROCESS_GROUP.search(text[-200:])
        )
        return [with_exit_code(event, 0) if has_ended else event]  # Gemini states any other exit code.

    def _is_new(self, key: str) -> bool:
        if key in self.seen:
            return False
        if not key.endswith(" "):  # Without an id, a repeat cannot be told.
            self.seen = [*self.seen[-_REMEMBERED:], key]
        return True

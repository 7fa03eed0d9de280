"""What `opencode export` writes, or a session of its database, where each message is a record of its own."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec import field

from unabridged.events import Act, Event, Link, Rewind
from unabridged.logs.dialogue import as_briefs, reasoning, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.formats.marks import mark, went_back, with_exit_code
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, first_string, mapping, objects, placeholder, string

_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "compaction", "agent", "retry", "subtask")


class OpenCodeReader(Reader):
    format: ClassVar[str] = "opencode"

    session: Thread = field(default_factory=lambda: Thread("", ""))
    mode: ModeNews = field(default_factory=ModeNews)
    revert: Json = field(default_factory=dict)  # Where an undo went back to.
    undone: bool = False  # We are past that.
    first_undone: str = ""

    @staticmethod
    def recognises(record: Json) -> bool:
        return string(mapping(record.get("info")).get("id")).startswith("ses") and "messages" in record

    def read(self, record: Json, out: Output) -> None:
        if "parts" in record:
            self._message(record, out.line, out)
            return
        if "end" not in record:
            self._begin(record["info"])
            if record["messages"] is None:  # They follow, and then after an undo, an `end`.
                return
            for index, message in enumerate(record["messages"]):
                with out.guard("message", index):
                    self._message(message, index, out)
        if first := self.first_undone:  # Undone messages stay in the session until the next prompt.
            out.threads[self.session.native_id] = self.session
            out.add([went_back(Rewind(before=first))], record_id=f"before {first}", thread=self.session.native_id)

    def _begin(self, info: Json) -> None:
        key, parent = string(info["id"]), string(info.get("parentID"))
        project, title = string(info.get("directory")), string(info.get("title"))
        link = Link.SUBAGENT if parent else None
        self.session = Thread(self.format, key, "", project, title, link, parent, rewritten=True)
        self.revert, self.mode, self.undone, self.first_undone = mapping(info.get("revert")), ModeNews(), False, ""
        self.mode.hear(folder=project or None)

    def _message(self, message: Json, index: int, out: Output) -> None:
        about, events, revert, key = message["info"], [], self.revert, self.session.native_id
        out.threads[key] = self.session
        self.undone |= bool(revert) and not revert.get("partID") and about.get("id") == revert.get("messageID")
        for number, (part_id, found) in enumerate(self._parts(about, objects(message["parts"]), out)):
            node = f"{string(about.get('id')) or index}/{number}"
            self.undone |= bool(part_id) and part_id == revert.get("partID")
            self.first_undone = self.first_undone or (node if self.undone and found else "")
            events += mark(as_briefs(found) if self.session.link else found, node=node)
        if about.get("role") == "user" and "agent" in about:
            self.mode.hear(planning=about["agent"] == "plan")
        out.add(self.mode.tell(events), mapping(about.get("time")).get("created"), thread=key)

    def _parts(self, info: Json, parts: list[Json], out: Output) -> Iterator[tuple[str, list[Event]]]:
        """The id and the events of each part of a message."""
        role = string(info.get("role"))
        if role == "assistant" and info.get("summary") is True:
            yield "", [summary("\n".join(string(part.get("text")) for part in parts if part.get("type") == "text"))]
            return
        for part in parts:
            yield string(part.get("id")), self._events(role, part, out)
        yield "", spoken("system", string(mapping(mapping(info.get("error")).get("data")).get("message")))

    def _events(self, role: str, part: Json, out: Output) -> list[Event]:
        kind = part.get("type")
        if kind == "text":  # An `ignored` one is only shown, and never sent to the model.
            return spoken("system" if part.get("synthetic") or part.get("ignored") else role, string(part.get("text")))
        if kind == "reasoning":
            return reasoning(string(part.get("text")))
        if kind == "tool":
            return self._step(part, mapping(part.get("state")))
        if kind == "file":
            return spoken("system", placeholder(part))
        if kind not in _BOOKKEEPING:
            out.skip(kind)
        return []

    def _step(self, part: Json, state: Json) -> list[Event]:
        call = self.dialogue.call(string(part.get("tool")), state.get("input"), string(part.get("callID")))
        if state.get("status") not in ("completed", "error"):
            return [call]
        text, failed = first_string(state, "output", "error"), state["status"] == "error"
        result = self.dialogue.result(text, call.call_id, failed=failed)
        metadata = mapping(state.get("metadata"))
        if call.detail.act is Act.DELEGATE and (agent := string(metadata.get("sessionId"))):
            mark([result], agent=agent)
        return [call, with_exit_code(result, metadata.get("exit"))]

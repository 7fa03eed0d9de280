"""Codex's rollout files."""

from typing import ClassVar

from unabridged.events import Link
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.entries import HistoryBase, Thread
from unabridged.logs.folders import rollout_id
from unabridged.logs.messages import is_message, message_events
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, first_string, mapping, string

_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BOOKKEEPING = ("turn_context", "ghost_snapshot", "world_state", "token_usage_record", "session_state")


class Codex(Reader):
    format: ClassVar[str] = "codex"

    @staticmethod
    def recognises(record: Json) -> bool:
        return (record.get("type") in _TYPES and "payload" in record) or _is_early_header(record)

    def read(self, record: Json, out: Output) -> None:
        kind, stamp = record.get("type"), record.get("timestamp")
        payload = mapping(record.get("payload", record))  # The earliest versions wrote bare items.
        if kind == "response_item":
            kind = payload.get("type")
        if kind == "event_msg":
            self._announcement(payload, stamp, out)
        elif kind == "compacted":
            out.add([summary(string(payload.get("message")))], stamp)
        elif kind == "session_meta" or _is_early_header(record):
            if not self.thread.native_id:  # A fork repeats its parent's header after its own.
                self.thread = _thread(payload)
                self.thread.rollout_id = rollout_id(out.path) or self.thread.native_id
        elif is_message(payload):
            events = message_events(self.dialogue, payload)
            out.add(as_briefs(events) if self.thread.link is Link.SUBAGENT else events, stamp)
        elif kind == "turn_context":
            self.thread.last_folder = string(payload.get("cwd"))
            self.thread.project = self.thread.project or self.thread.last_folder
        elif kind not in _BOOKKEEPING and "record_type" not in record:
            out.skip(kind)

    def _announcement(self, payload: Json, stamp: object, out: Output) -> None:
        """Most of what Codex tells its screen repeats a response item."""
        kind = payload.get("type")
        if kind == "thread_name_updated":
            self.thread.title = string(payload.get("thread_name"))
        elif kind == "error":
            out.add(spoken("system", string(payload.get("message"))), stamp)
        elif kind == "thread_rolled_back":
            out.add(spoken("system", f"[turns taken back: {string(payload.get('num_turns'))}]"), stamp)


def _is_early_header(record: Json) -> bool:
    return {"id", "timestamp", "instructions"} <= record.keys() and "type" not in record


def _thread(header: Json) -> Thread:
    thread = Thread(Codex.format, first_string(header, "id", "session_id"), project=string(header.get("cwd")))
    if base := mapping(header.get("history_base")):  # Its `thread_id` is really a rollout's id.
        thread.base = HistoryBase(string(base["thread_id"]), int(string(base["end_byte_offset"])))
    subagent = mapping(header.get("source")).get("subagent")
    if subagent:
        spawn = mapping(mapping(subagent).get("thread_spawn"))
        thread.link = Link.SUBAGENT
        thread.parent_id = first_string(header | spawn, "parent_thread_id", "forked_from_id")
    elif parent := string(header.get("forked_from_id")):
        thread.link, thread.parent_id = Link.FORK, parent
    return thread

"""Calls, results and content blocks, which most formats share."""

from typing import Any

from msgspec import Struct, field

from unabridged.events import OPENING, Act, Event, Kind, Voice
from unabridged.logs.answers import questions_put
from unabridged.logs.outcomes import OpenCall, asks_for_secret, describe_result
from unabridged.logs.prompts import amend, injected, summary, user_events
from unabridged.logs.tools import describe_call
from unabridged.logs.values import Json, block_text, content_text, first_string, mapping, string, unwrap

_OPEN_CALLS = 200  # Some results never come, and what we remember must not grow with the log.
THINKING_BLOCKS = {"thinking", "reasoning", "redacted_thinking"}
CALL_BLOCKS = {"tool_use", "server_tool_use", "mcp_tool_use", "toolCall", "tool-call"}
RESULT_BLOCKS = ("tool_result", "tool-result")  # How their types end.
_TEXT_BLOCKS = {"text", "input_text", "output_text", ""}


class Dialogue(Struct):
    """Makes events, and remembers each call until its result comes."""

    waiting: dict[str, OpenCall] = field(default_factory=dict)
    unnamed: int = 0  # Calls that we had to give an id.

    def call(self, name: str, arguments: Any, call_id: str = "") -> Event:
        arguments = arguments if type(arguments) is dict else unwrap(arguments)
        text, detail = describe_call(name, arguments)
        if not call_id:
            self.unnamed += 1
            call_id = f"call-{self.unnamed}"
        questions = questions_put(mapping(arguments)) if detail.act is Act.ASK else ()
        self.waiting[call_id] = OpenCall(name, detail.act, detail.job, detail.echo, questions, asks_for_secret(detail))
        if len(self.waiting) > _OPEN_CALLS:
            del self.waiting[next(iter(self.waiting))]
        return Event(Kind.CALL, text, None, name, call_id, detail)

    def result(self, text: str, call_id: str = "", *, failed: bool = False, name: str = "") -> Event:
        """A result without an id answers the oldest open call, of that `name` if one is given."""
        call_id = call_id or next((key for key, call in self.waiting.items() if name in ("", call.name)), "")
        call = self.waiting.pop(call_id, None) or OpenCall(name)
        return Event(Kind.RESULT, text, None, call.name, call_id, describe_result(call, text, failed))

    def message(self, role: str, content: Any) -> list[Event]:
        """The events of a message whose content is a string or a list of blocks."""
        if not isinstance(content, list):
            return spoken(role, content_text(content))
        events: list[Event] = []
        for block in content:
            events += self._block(role, block) if type(block) is dict else spoken(role, content_text(block))
        return events

    def _block(self, role: str, block: Json) -> list[Event]:
        kind = block.get("type") or ""
        if kind in CALL_BLOCKS:
            arguments = block["input"] if "input" in block else block.get("arguments")
            name = string(block.get("name"))
            if "server_name" in block:
                name = f"{string(block['server_name'])}__{name}"
            return [self.call(name, arguments, string(block.get("id")))]
        if kind in _TEXT_BLOCKS:
            return spoken(role, block_text(block))
        if kind.endswith(RESULT_BLOCKS):
            call_id = first_string(block, "tool_use_id", "toolCallId")
            failed = bool(block.get("is_error") or block.get("isError"))
            return [self.result(content_text(block.get("content")), call_id, failed=failed)]
        if kind in THINKING_BLOCKS:
            return reasoning(first_string(block, "thinking", "text"))
        if kind == "compaction":
            return [summary(string(block.get("content")))]
        if kind == "refusal":
            return spoken(role, string(block.get("refusal")))
        return [injected(block_text(block))]


def spoken(role: str, text: str) -> list[Event]:
    """The events of a text sent in this role. Every role but user and assistant is the client's."""
    if not text or text.isspace():
        return []
    if role == "assistant":
        return [injected(text) if OPENING.match(text) else Event(Kind.REPLY, text)]
    return user_events(text) if role == "user" else [injected(text)]


def reasoning(text: str) -> list[Event]:
    return [Event(Kind.REASONING, text)] if text and not text.isspace() else []


def as_briefs(events: list[Event]) -> list[Event]:
    """In a subagent's thread, the prompts are its parent's."""
    for event in events:
        if event.kind is Kind.PROMPT:
            amend(event, voice=Voice.AGENT)
    return events

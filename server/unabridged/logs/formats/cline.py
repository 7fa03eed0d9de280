"""Cline's task histories: Anthropic messages whose results, and the user's answers, are plain text."""

import re
from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Outcome
from unabridged.logs.dialogue import spoken
from unabridged.logs.formats.marks import mark
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.prompts import tagged
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, block_text, content_text, mapping, objects, string

_RESULT = re.compile(r"\[(?P<tool>\w+)(?: (?:for|to|in) '?(?P<subject>.{0,4000}?)'?)?\] Result:\s?", re.DOTALL)
_PROJECT = re.compile(r"^# Current Working Directory \((.+)\) Files$", re.MULTILINE)
_MODE = re.compile(r"^# Current Mode\n(PLAN|ACT) MODE", re.MULTILINE)
_REFUSAL = "The user denied this operation."
_FROM_USER = (_REFUSAL, "The user provided the following")
_REPLIES = {  # The tools whose whole result is the person's reply, and how that begins.
    "ask_followup_question": ("<answer>",),
    "plan_mode_respond": ("<user_message>", "[The user has switched to ACT MODE"),
    "attempt_completion": ("The user has provided feedback",),
}
_FAILURES = ("The tool execution failed", "Error ")
_COMPLETION = "attempt_completion"


class ClineReader(Reader):
    format: ClassVar[str] = "cline"

    mode: ModeNews = field(default_factory=ModeNews)

    @staticmethod
    def recognises(record: Json) -> bool:
        text = content_text(objects(record.get("content"))) if record.get("role") == "user" else ""
        return text.startswith("<task>") and "<environment_details>" in text

    def read(self, record: Json, out: Output) -> None:
        if out.path.name == "api_conversation_history.json":
            self.thread.native_id, self.thread.rewritten = out.path.parent.name, True
        content = record["content"]
        blocks = objects(content) if isinstance(content, list) else [{"type": "text", "text": content}]
        if record["role"] == "assistant":
            events = self.dialogue.message("assistant", list(map(_completion_as_text, blocks)))
        else:
            events = [event for text in _texts(blocks) for event in self._from_user(text)]
        out.add(self.mode.tell(events), record.get("ts"))

    def _from_user(self, text: str) -> list[Event]:
        if header := _RESULT.match(text):
            return self._result(header["tool"], header["subject"] or "", text[header.end() :])
        if text.startswith("<task>"):
            return spoken("user", tagged(text, "task"))
        if text.startswith("<environment_details>") and (project := _PROJECT.search(text)):
            self.thread.project = self.thread.project or project[1]
            self.mode.hear(folder=project[1])
        if text.startswith("<environment_details>") and (modes := _MODE.findall(text)):
            self.mode.hear(planning=modes[-1] == "PLAN")
        is_resumed = text.startswith(("[TASK RESUMPTION]", "New instructions for task continuation", "New message to"))
        return spoken("system", text) + (spoken("user", tagged(text, "user_message")) if is_resumed else [])

    def _result(self, tool: str, subject: str, text: str) -> list[Event]:
        said = _user_words(tool, text)
        if tool == _COMPLETION:
            return spoken("user", said)
        events = []
        if not any(call.name == tool for call in self.dialogue.waiting.values()):  # It was called in XML, in prose.
            events.append(self.dialogue.call(tool, {"command" if tool == "execute_command" else "path": subject}))
        result = self.dialogue.result(text, name=tool, failed=text.startswith(_FAILURES))
        outcome = Outcome.REJECTED if text.startswith(_REFUSAL) else result.detail.outcome
        return events + mark([result], outcome=outcome, said=said)


def _completion_as_text(block: Json) -> Json:
    if block.get("name") != _COMPLETION:
        return block
    return {"type": "text", "text": string(mapping(block.get("input")).get("result"))}


def _texts(blocks: list[Json]) -> list[str]:
    """Older versions give a result's header a block of its own."""
    texts: list[str] = []
    for block in blocks:
        text = content_text(block.get("content")) if block.get("type") == "tool_result" else block_text(block)
        if texts and _RESULT.fullmatch(texts[-1]):
            texts[-1] += "\n" * (not texts[-1].endswith("\n")) + text
        else:
            texts.append(text)
    return texts


def _user_words(tool: str, text: str) -> str:
    """Only at the head of a result, so that a file which holds such tags cannot pass for the user."""
    if not text.startswith(_FROM_USER + _REPLIES.get(tool, ())):
        return ""
    return tagged(text, "feedback") or tagged(text, "answer") or tagged(text, "user_message")

"""Cline's `ID.messages.json`, which has replaced its task histories."""

import re
from typing import Any, ClassVar

from msgspec import field

from unabridged.events import Event, Link, Outcome
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.formats.marks import mark, with_exit_code
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, content_text, mapping, objects, render, string, unwrap

_TYPED = re.compile(
    r"(?P<notice>(?:<mode_notice>[^<]*</mode_notice>\s*)*)"
    r'<(?P<tag>user_input|user_command)(?: mode="(?P<mode>\w+)"| slash="(?P<command>[^"\n]*)")?[^<>\n]*>'
    r"(?P<words>.*?)</(?P=tag)>(?P<attached>.*)",
    re.DOTALL,
)
_PROJECT = re.compile(r"^\d\. Working Directory: (.+)", re.MULTILINE)
_EXIT = re.compile(r"Command exited with code (-?\d{1,12})")
_DETACHED = re.compile(r"\[Command is still running\. Output will continue in ([^\n]+)\]")
_SHELL = "run_commands"


class ClineSessionReader(Reader):
    """One call may run several commands, each with a result of its own. We give each a call of its own too."""

    format: ClassVar[str] = "cline-session"

    mode: ModeNews = field(default_factory=ModeNews)
    wraps: bool = False  # What the person types comes wrapped, so a bare text is Cline's own.

    @staticmethod
    def recognises(record: Json) -> bool:
        return {"version", "sessionId", "messages"} <= record.keys() and bool(record.keys() & {"agent", "updated_at"})

    def read(self, record: Json, out: Output) -> None:
        thread = self.thread
        thread.client, thread.native_id, thread.rewritten = "cline", string(record["sessionId"]), True
        if project := _PROJECT.search(string(record.get("system_prompt"))):
            thread.project = project[1].strip()
            self.mode.hear(folder=thread.project)
        if record.get("agent", "lead") != "lead":
            thread.link, thread.parent_id = Link.SUBAGENT, thread.native_id.partition("__")[0]
        for index, message in enumerate(record["messages"]):
            with out.guard("message", index):
                events = self.mode.tell(self._message(message))
                out.add(as_briefs(events) if thread.link else events, message.get("ts"), string(message.get("id")))

    def _message(self, message: Json) -> list[Event]:
        content, metadata = message["content"], mapping(message.get("metadata"))
        if metadata.get("kind") == "compaction_summary":
            return [summary(content_text(content))]
        role = "system" if metadata.get("displayRole") else string(message["role"])
        blocks = objects(content) if isinstance(content, list) else [{"type": "text", "text": content}]
        return [event for block in blocks for event in self._block(role, block)]

    def _block(self, role: str, block: Json) -> list[Event]:
        kind = block.get("type")
        if kind == "text" and role == "user":
            return self._from_user(string(block.get("text")))
        if kind == "tool_result":
            return self._results(block)
        if kind == "tool_use" and block.get("name") == _SHELL and (commands := _commands(block.get("input"))):
            ids = (f"{string(block.get('id'))}.{number}" for number in range(len(commands)))
            return [self.dialogue.call(_SHELL, {"command": each}, next(ids)) for each in commands]
        return self.dialogue.message(role, [block])

    def _from_user(self, text: str) -> list[Event]:
        typed = _TYPED.match(text)
        if typed is None:
            return spoken("system" if self.wraps else "user", text)
        self.wraps = True
        words = typed["words"].strip()
        events = spoken("user", f"/{typed['command']} {words}".strip() if typed["command"] else words)
        if typed["mode"]:
            self.mode.hear(planning=typed["mode"] == "plan")
        return spoken("system", typed["notice"].strip()) + events + spoken("system", typed["attached"].strip())

    def _results(self, block: Json) -> list[Event]:
        call_id, content, failed = string(block.get("tool_use_id")), block.get("content"), bool(block.get("is_error"))
        ids = [key for key in self.dialogue.waiting if key.rpartition(".")[0] == call_id] or [call_id]
        operations = _operations(content)
        if len(ids) == len(operations):
            return [self._result(each, key, failed) for each, key in zip(operations, ids, strict=True)]
        text = render(operations) if operations else content_text(content)
        failed = failed or (bool(operations) and not any(each["success"] for each in operations))
        return [self.dialogue.result(text, key, failed=failed) for key in ids]

    def _result(self, operation: Json, call_id: str, failed: bool) -> Event:
        error = string(operation.get("error"))
        text = "\n".join(filter(None, (content_text(operation.get("result")), error)))
        result = self.dialogue.result(text, call_id, failed=failed or not operation["success"])
        if running := _DETACHED.match(text):  # Its output file is the only name that it has.
            return mark([result], outcome=Outcome.RUNNING, job=running[1])[0]
        if code := _EXIT.fullmatch(error):
            return with_exit_code(result, int(code[1]))
        return with_exit_code(result, 0) if result.name == _SHELL and operation["success"] and not failed else result


def _commands(given: Any) -> list[Any]:
    """Each as a line or an argument vector. Cline takes one or a list, bare or under a key."""
    listed = mapping(given).get("commands", given)
    commands = [
        [each.get("command"), *each["args"]] if mapping(each).get("args") else mapping(each).get("command", each)
        for each in (listed if isinstance(listed, list) else [listed])
    ]
    return commands if all(isinstance(each, str | list) for each in commands) else []


def _operations(content: Any) -> list[Json]:
    """The `query`, `result` and `success` of each thing that one of Cline's own tools did."""
    if isinstance(content, str) and content.startswith('[{"'):
        content = mapping(unwrap(f'{{"list": {content}}}')).get("list")
    listed = objects(content) or objects([unwrap(content)])
    return listed if all("success" in each and "query" in each for each in listed) else []

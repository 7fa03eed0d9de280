"""The `events.jsonl` of the Copilot harness, which runs GitHub's command line and VS Code's agent."""

from typing import ClassVar

from msgspec import field

from unabridged.events import Act, Event, Kind, Link, Outcome, Rewind
from unabridged.logs.dialogue import as_briefs, reasoning, spoken
from unabridged.logs.entries import Thread
from unabridged.logs.formats.marks import cleared, mark, went_back, with_exit_code, with_mode
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.prompts import summary
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, first_string, mapping, objects, string, unwrap

_BOOKKEEPING = (
    *("session.", "assistant.", "tool.", "tool_search.", "skill.", "subagent.", "hook.", "permission.", "mcp."),
    *("external_tool.", "human_response.", "user_input.", "elicitation.", "pending_messages.", "model."),
)
_NOTICES = {"system.message": "content", "session.error": "message", "session.warning": "message"}
_OPENINGS = ("session.start", "session.resume", "user.message", "assistant.message")
_REMEMBERED = 64


class CopilotReader(Reader):
    """Subagents write into their parent's file. Each goes by the id of the call that started it."""

    format: ClassVar[str] = "copilot"

    mode: ModeNews = field(default_factory=ModeNews)
    briefs: dict[str, str] = field(default_factory=dict)  # By call, until the subagent starts.
    agents: dict[str, str] = field(default_factory=dict)  # The call that started each, by the harness's id for it.
    refusals: dict[str, str] = field(default_factory=dict)  # What the person said, by the call that they refused.

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in _OPENINGS and isinstance(record.get("data"), dict)

    def read(self, record: Json, out: Output) -> None:
        kind, data, agent = string(record.get("type")), mapping(record.get("data")), string(record.get("agentId"))
        if kind == "subagent.started":
            call = self.agents[agent or string(data.get("toolCallId"))] = string(data.get("toolCallId"))
            events = with_mode(spoken("user", self.briefs.pop(call, "")), folder=self.thread.last_folder or None)
        else:
            call = string(data.get("parentToolCallId")) or (agent and self.agents.get(agent, agent))
            events = self._events(kind, data, out) if not call or not kind.startswith("session.") else []
        if call:
            parent = self.thread.native_id or str(out.path)
            out.threads[call] = Thread(self.format, parent, call, self.thread.project, "", Link.SUBAGENT, parent)
        events = as_briefs(events) if call else self.mode.tell(events)
        record_id = string(record.get("id"))
        out.add(mark(events, node=record_id), record.get("timestamp"), record_id, call)

    def _events(self, kind: str, data: Json, out: Output) -> list[Event]:
        if kind == "user.message":
            return self._from_user(data)
        if kind == "assistant.message":
            events = reasoning(string(data.get("reasoningText"))) + spoken("assistant", string(data.get("content")))
            return events + [event for request in objects(data.get("toolRequests")) for event in self._call(request)]
        if kind in ("tool.execution_start", "tool.user_requested"):
            return self._call(data)
        if kind == "tool.execution_complete":
            return [self._result(data)]
        if kind == "session.compaction_complete":
            return [summary(string(data.get("summaryContent")))] if data.get("success") else []
        if kind == "session.context_cleared":
            return [cleared()]
        if kind == "session.snapshot_rewind":
            removed = tuple(map(string, data.get("eventIds") or ()))
            return [went_back(Rewind(withdraws=removed) if removed else Rewind(before=string(data["upToEventId"])))]
        return self._notice(kind, data, out)

    def _notice(self, kind: str, data: Json, out: Output) -> list[Event]:
        if kind == "system.notification":
            return self._job_news(spoken("system", string(data.get("content"))), mapping(data.get("kind")))
        if kind == "skill.invoked":
            return mark(spoken("system", string(data.get("content"))), instructs=data.get("trigger") != "context-load")
        if kind == "abort":
            return mark(spoken("system", f"[aborted: {string(data.get('reason'))}]"), outcome=Outcome.INTERRUPTED)
        if kind in _NOTICES:
            return spoken("system", string(data.get(_NOTICES[kind])))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            self._settle(data)
        elif kind == "session.mode_changed":
            self.mode.hear(planning=data.get("newMode") == "plan")
        elif kind == "session.title_changed":
            self.thread.title = string(data.get("title"))
        elif mapping(data.get("result")).get("kind") == "denied-interactively-by-user":
            self.refusals[string(data.get("toolCallId"))] = string(data["result"].get("feedback"))
        elif not kind.startswith(_BOOKKEEPING):
            out.skip(kind)
        return []

    def _settle(self, data: Json) -> None:
        thread, context = self.thread, mapping(data.get("context")) or data
        thread.native_id, thread.rewritten = thread.native_id or string(data.get("sessionId")), True
        if folder := string(context.get("cwd")):
            thread.project, thread.last_folder = thread.project or folder, folder
        self.mode.hear(folder=folder or None, branch=string(context.get("branch")) or None)

    def _from_user(self, data: Json) -> list[Event]:
        """`transformedContent` is the same with the harness's reminders."""
        source, text = string(data.get("source")) or "user", string(data.get("content"))
        if source != "user" or data.get("isAutopilotContinuation"):
            return mark(spoken("system", text), instructs=source.startswith("skill-"))
        if "agentMode" in data:
            self.mode.hear(planning=data["agentMode"] == "plan")
        events = spoken("user", text)
        mark([event for event in events if event.kind is Kind.PROMPT], mid_turn=data.get("delivery") == "steering")
        for attached in objects(data.get("attachments")):
            name = first_string(attached, "path", "filePath", "url", "displayName")
            events += spoken(
                "system", f"[{string(attached.get('type'))}: {name}]\n{string(attached.get('text'))}".strip()
            )
        return events

    def _call(self, request: Json) -> list[Event]:
        """A call is logged when the model asks for it, and again when it starts."""
        call_id, arguments = string(request.get("toolCallId")), request.get("arguments")
        if call_id in self.dialogue.waiting:
            return []
        call = self.dialogue.call(first_string(request, "name", "toolName"), arguments, call_id)
        if call.detail.act is Act.DELEGATE:
            self.briefs[call_id] = string(mapping(unwrap(arguments)).get("prompt"))
            if len(self.briefs) > _REMEMBERED:
                del self.briefs[next(iter(self.briefs))]
        return [call]

    def _result(self, data: Json) -> Event:
        call_id, error = string(data.get("toolCallId")), mapping(data.get("error"))
        text = string(mapping(data.get("result")).get("content")) or string(error.get("message"))
        result = self.dialogue.result(text, call_id, failed=data.get("success") is False)
        if call_id in self.refusals or error.get("code") == "rejected":
            return mark([result], outcome=Outcome.REJECTED, said=self.refusals.pop(call_id, result.detail.said))[0]
        if call_id in self.briefs or call_id in self.agents.values():
            self.agents[result.detail.job or call_id] = call_id
            mark([result], agent=call_id)
        elif result.detail.agent in self.agents:
            mark([result], agent=self.agents[result.detail.agent])
        return with_exit_code(result, mapping(data.get("shellExecution")).get("exitCode"))

    def _job_news(self, events: list[Event], news: Json) -> list[Event]:
        kind, job = news.get("type"), first_string(news, "shellId", "agentId")
        if kind in ("shell_completed", "shell_detached_completed"):
            return [with_exit_code(event, news.get("exitCode")) for event in mark(events, job=job)]
        if kind in ("agent_completed", "agent_idle"):
            outcome = Outcome.FAILED if news.get("status") == "failed" else None
            mark(events, job=job, agent=self.agents.get(job, job), outcome=outcome)
        return events

"""The records of a rollout file."""

import re
from typing import ClassVar

from msgspec import field

from unabridged.events import Event, Kind, Link, Outcome, Rewind
from unabridged.logs.dialogue import as_briefs, spoken
from unabridged.logs.entries import HistoryBase, Thread
from unabridged.logs.folders import rollout_id
from unabridged.logs.formats.codex.scripts import Scripts
from unabridged.logs.formats.marks import mark, went_back
from unabridged.logs.formats.mode import ModeNews
from unabridged.logs.messages import is_message, message_events
from unabridged.logs.prompts import summary, tagged
from unabridged.logs.reader import Output, Reader
from unabridged.logs.values import Json, first_string, mapping, objects, string, unwrap, whole_number

_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BOOKKEEPING = (
    *("ghost_snapshot", "world_state", "token_usage_record", "session_state", "inter_agent_communication_metadata"),
    *("security_risk_score", "retained_context", "configuration_update", "compaction_trigger", "additional_tools"),
    "current_time_reminder",
)
_REPORTS = ("patch_apply_end", "exec_command_end", "FileChange", "CommandExecution")
_FROM_SCRIPT = "exec-"  # How the id of a call begins that a script made.
_GOAL_TOOLS = ("create_goal", "update_goal", "get_goal")
_GOAL_REMINDERS = ('<codex_internal_context source="goal">', "<goal_context>")
_ENVELOPE = re.compile(r"\s*<([a-z][\w-]*)[ >].*</\1>\s*", re.DOTALL)
_REMEMBERED_TURNS = 200


class CodexReader(Reader):
    format: ClassVar[str] = "codex"

    scripts: Scripts = field(default_factory=Scripts)
    mode: ModeNews = field(default_factory=ModeNews)
    messages: int = 0  # From the user, live or not.
    turns: list[str] = field(default_factory=list)  # The node of each live message from the user.
    working: bool | None = None  # Whether the agent has begun on the present turn. None outside a turn.
    announces: bool = False  # This version logs what the person typed a second time, for its screen.
    envelopes: list[str] = field(default_factory=list)  # Of the last message: markup that the person may have typed.
    agents: dict[str, str] = field(default_factory=dict)  # The thread of each subagent that goes by a path.

    @staticmethod
    def recognises(record: Json) -> bool:
        return (record.get("type") in _TYPES and "payload" in record) or _is_early_header(record)

    def read(self, record: Json, out: Output) -> None:
        events = self._events(record, out)
        if any(event.kind is Kind.PROMPT for event in events):
            self._begin_turn(events)
        elif self.working is False and any(event.kind in (Kind.CALL, Kind.REPLY) for event in events):
            self.working = True
        out.add(self.mode.tell(events), record.get("timestamp"))

    def _events(self, record: Json, out: Output) -> list[Event]:
        kind = record.get("type")
        payload = mapping(record.get("payload", record))  # The earliest versions wrote bare items.
        if kind == "response_item":
            kind = payload.get("type")
        if kind == "event_msg":
            return self._announcement(mapping(payload.get("item")) or payload)
        if kind == "compacted":
            return [summary(string(payload.get("message")))]
        if kind == "context_compaction":
            return [summary("")]
        if kind in ("agent_message", "inter_agent_communication"):
            return self._from_agent(payload)
        if kind == "session_meta" or _is_early_header(record):
            return self._identify(payload, out)
        if is_message(payload):
            return [each for event in message_events(self.dialogue, payload) for each in self._item(event, payload)]
        if kind == "turn_context":
            self._settings(payload)
        elif kind not in _BOOKKEEPING and "record_type" not in record:
            out.skip(kind)
        return []

    def _identify(self, header: Json, out: Output) -> list[Event]:
        if self.thread.native_id:  # A fork repeats its parent's header after its own.
            return []
        self.thread = _thread(header)
        self.thread.rollout_id = rollout_id(out.path) or self.thread.native_id
        self.announces = "cli_version" in header
        self.mode.hear(
            folder=self.thread.project or None, branch=string(mapping(header.get("git")).get("branch")) or None
        )
        # With an event, the session exists and the revert counts before anything more is said.
        return [Event(Kind.INJECTED, "[the conversation goes on from an earlier file]")] if self.thread.base else []

    def _settings(self, settings: Json) -> None:
        if folder := string(settings.get("cwd")):
            self.thread.project, self.thread.last_folder = self.thread.project or folder, folder
        style = string(
            mapping(settings.get("collaboration_mode")).get("mode") or settings.get("collaboration_mode_kind")
        )
        self.mode.hear(folder=folder or None, planning=style == "plan" if style else None)

    def _begin_turn(self, events: list[Event]) -> None:
        self.messages += 1
        self.turns = [*self.turns[-_REMEMBERED_TURNS:], f"{self.thread.rollout_id[-12:]}/{self.messages}"]
        mark(events, node=self.turns[-1])
        if self.thread.link is Link.SUBAGENT:
            as_briefs(events)
        elif self.working:
            mark([event for event in events if event.kind is Kind.PROMPT], mid_turn=True)

    def _item(self, event: Event, item: Json) -> list[Event]:
        if event.kind is Kind.CALL:
            return self.scripts.call(event, item, self.dialogue)
        if event.kind is Kind.RESULT:
            if event.name in _GOAL_TOOLS:
                self._hear_goal(mapping(mapping(unwrap(event.text)).get("goal")))
            if event.detail.agent in self.agents:
                mark([event], agent=self.agents[event.detail.agent])
            return self.scripts.result(event, item.get("output"))
        if event.kind is Kind.PROMPT and self.announces and _ENVELOPE.fullmatch(event.text):
            # Codex keeps adding kinds of notice. One that the person typed is announced next.
            event.kind, self.envelopes = Kind.INJECTED, [event.text.strip()]
        elif event.kind is Kind.INJECTED and event.text.startswith(_GOAL_REMINDERS) and "goal" not in self.mode.known:
            self.mode.hear(goal=_objective(event.text) or None)
        return [event]

    def _from_agent(self, message: Json) -> list[Event]:
        """Agents that go by paths, such as `/root/review`, write to each other. Part may be encrypted."""
        content, author = message.get("content"), string(message.get("author"))
        text = string(content) or "\n".join(filter(None, (string(block.get("text")) for block in objects(content))))
        if string(message.get("recipient")).startswith(f"{author}/") and self.thread.link is Link.SUBAGENT:
            return [Event(Kind.PROMPT, text)] if text else []
        events = mark(spoken("system", text), agent=self.agents.get(author, author))
        if text.startswith("Message Type: FINAL_ANSWER"):
            failed = text.partition("Payload:\n")[2].startswith("Agent errored")
            mark(events, job=author, outcome=Outcome.FAILED if failed else None)
        return events

    def _announcement(self, news: Json) -> list[Event]:
        """Most of what Codex tells its screen repeats a response item."""
        kind = news.get("type")
        if kind in _REPORTS:
            return self.scripts.report(news) if first_string(news, "id", "call_id").startswith(_FROM_SCRIPT) else []
        if kind in ("user_message", "UserMessage"):
            typed = string(news.get("message")) or "".join(string(b.get("text")) for b in objects(news.get("content")))
            envelopes, self.envelopes = self.envelopes, []
            return [Event(Kind.PROMPT, typed)] if typed.strip() in envelopes else []
        if kind == "error":
            return spoken("system", string(news.get("message")))
        if kind == "thread_rolled_back":
            return [self._roll_back(_number(news, "num_turns"))]
        if kind in ("thread_goal_updated", "thread_goal_cleared"):
            return self._goal_changed(mapping(news.get("goal")))
        self._note(news)
        return []

    def _note(self, news: Json) -> None:
        kind = news.get("type")
        if kind == "thread_name_updated":
            self.thread.title = string(news.get("thread_name"))
        elif kind in ("task_started", "turn_started"):
            self.working = False
            self._settings(news)
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            self.working = None
        elif kind == "thread_settings_applied":
            self._settings(mapping(news.get("thread_settings")))
        elif kind in ("sub_agent_activity", "SubAgentActivity"):
            self.agents[string(news.get("agent_path"))] = string(news.get("agent_thread_id"))

    def _roll_back(self, count: int) -> Event:
        """Codex counts messages, and one message can hold several of our prompts."""
        rewind = Rewind(before=self.turns[-count]) if 0 < count <= len(self.turns) else Rewind(turns=max(count, 0))
        self.turns, self.working = self.turns[: max(len(self.turns) - count, 0)], None
        self.mode.restate("goal", "planning", "folder")
        return went_back(rewind, f"[turns taken back: {count}]")

    def _hear_goal(self, goal: Json) -> None:
        if goal:
            self.mode.hear(goal=string(goal.get("objective")) if goal.get("status") == "active" else "")

    def _goal_changed(self, goal: Json) -> list[Event]:
        """It is announced again whenever its count of tokens rises."""
        before, goal = self.mode.known.get("goal"), goal or {"status": "cleared"}
        self._hear_goal(goal)
        text = f"[goal {string(goal.get('status'))}]\n{string(goal.get('objective'))}".rstrip()
        return [] if self.mode.known["goal"] == before else [Event(Kind.INJECTED, text)]


def _number(record: Json, key: str) -> int:
    if (number := whole_number(record[key])) is None:
        raise ValueError(f"the field '{key}' is not a whole number")
    return number


def _objective(reminder: str) -> str:
    escaped = tagged(reminder, "objective") or tagged(reminder, "untrusted_objective")
    return escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _is_early_header(record: Json) -> bool:
    return {"id", "timestamp", "instructions"} <= record.keys() and "type" not in record


def _thread(header: Json) -> Thread:
    thread = Thread(CodexReader.format, first_string(header, "id", "session_id"), project=string(header.get("cwd")))
    if base := mapping(header.get("history_base")):  # Its `thread_id` is really a rollout's id.
        thread.base = HistoryBase(string(base["thread_id"]), _number(base, "end_byte_offset"))
    subagent = mapping(header.get("source")).get("subagent")
    if subagent:
        spawn = mapping(mapping(subagent).get("thread_spawn"))
        thread.link = Link.SUBAGENT
        thread.parent_id = first_string(header | spawn, "parent_thread_id", "forked_from_id")
    elif parent := string(header.get("forked_from_id")):
        thread.link, thread.parent_id = Link.FORK, parent
    return thread

"""The records of Claude Code's transcripts, and what each says by itself."""

import re
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from unabridged.events import Act, Event, Outcome
from unabridged.logs.answers import is_refusal, refusal_reason
from unabridged.logs.prompts import amend, injected
from unabridged.logs.tools import tool_act
from unabridged.logs.values import Json, content_text, first_string, mapping, render, string

_BOOKKEEPING = """file-history-snapshot file-history-delta mode pr-link tag agent-name agent-color
    agent-setting attribution-snapshot content-replacement speculation-accept saved_hook_context task-summary
    api-request api-request-blob api-request-resumed api-request-route api-request-shape tools-used cost-state
    call-started declined-call atis-latch isolation-latch artifact-autoreact-ledger artifact-comment-monitor
    bridge-session continued-in dev-mods ended-by-model fork-context-ref fork-request frame-link history-suppression
    host-row hybrid-organization memory-mode observer-ref repl-mode session-owner relocated worktree-state"""
BOOKKEEPING = frozenset(_BOOKKEEPING.split())
_SILENT_ATTACHMENTS = ("deferred_tools_delta", "skill_listing", "task_reminder", "todo_reminder")
_SHELLS = ("Bash", "PowerShell")
_SPILL = re.compile(r"saved to:? .*[/\\]tool-results[/\\](\w[\w.-]{0,200}\.\w{1,8})(?:\.?\s|\.?$)")
_SPILL_OPENINGS = ("<persisted-output>", "Error: result (")


class Message(Struct, gc=False):
    content: Any = None
    stop_reason: Any = None


class ResultFields(Struct, rename="camel", gc=False):
    """The little that we need of a result's second, structured form."""

    agent_id: Any = None
    background_task_id: Any = None
    interrupted: Any = None
    return_code_interpretation: Any = None  # The shell took an exit code other than 0 for no error.


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | UnsetType | None = UNSET
    logical_parent_uuid: Any = None
    compact_metadata: Any = None
    leaf_uuid: Any = None
    rewound: Any = None
    row_source: Any = None
    copy_of: str | None = None
    forked_from: Any = None
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    git_branch: Any = None
    permission_mode: Any = None
    timestamp: Any = None
    message: Message | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    origin: Any = None
    skill_call: Any = field(default=None, name="sourceToolUseID")
    tool_denial_kind: Any = None
    tool_use_result: ResultFields | str | list[Any] | bool | int | float | None = None
    operation: str | None = None
    content: Any = None
    attachment: Json | None = None
    summary: Any = None
    ai_title: str | None = None
    custom_title: str | None = None


def message_content(record: Record) -> Any:
    if record.message is None:
        raise KeyError("message")
    return record.message.content


def is_by_person(origin: object) -> bool:
    return not origin or mapping(origin).get("kind") == "human"


def is_queued_command(record: Record) -> bool:
    """Whether it hands queued text to the agent in mid-turn."""
    return record.attachment is not None and record.attachment.get("type") == "queued_command"


def complete_result(result: Event, record: Record) -> None:
    """Add what the record's own fields say of a result, which its text cannot."""
    fields = record.tool_use_result if isinstance(record.tool_use_result, ResultFields) else ResultFields()
    detail = result.detail
    if record.tool_denial_kind and detail.outcome is not Outcome.INTERRUPTED:
        is_persons = record.tool_denial_kind == "user-rejected" and is_refusal(result.text)
        amend(result, outcome=Outcome.REJECTED, said=refusal_reason(result.text) if is_persons else "")
    elif fields.agent_id and tool_act(result.name) is Act.DELEGATE:
        amend(result, agent=string(fields.agent_id))
    elif result.name in _SHELLS and not detail.echo:
        if fields.background_task_id:
            amend(result, outcome=Outcome.RUNNING, job=string(fields.background_task_id))
        elif fields.interrupted:
            amend(result, outcome=Outcome.INTERRUPTED)
        elif detail.outcome is None and not fields.return_code_interpretation:
            amend(result, exit_code=0)  # Any other code is flagged as an error.


def attached_text(attachment: Json) -> list[Event]:
    kind = attachment.get("type")
    if kind in _SILENT_ATTACHMENTS:
        return []
    content = attachment.get("content")
    if isinstance(content, dict):  # A file, or an image.
        content = mapping(content.get("file")).get("content") or content.get("content")
    text = content_text(content) or first_string(attachment, "snippet", "planContent")
    if kind == "invoked_skills":
        text = render(attachment.get("skills"))
    return [injected(f"{string(attachment.get('filename'))}\n{text}".lstrip("\n"))] if text.strip() else []


def spill_file(stub: str, log: Path) -> str:
    """The side file that a result names. Only its base name is trusted: a log must not point us elsewhere."""
    named = _SPILL.search(stub[:1000]) if stub.startswith(_SPILL_OPENINGS) else None
    if named is None:
        return ""
    subagents = next((folder for folder in log.parents[:3] if folder.name == "subagents"), None)
    session = subagents.parent if subagents else log.with_suffix("")
    return str(session / "tool-results" / named[1])

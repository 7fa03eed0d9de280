"""Messages in the shapes of OpenAI chat, OpenAI Responses and Anthropic."""

from typing import Any

from msgspec.structs import replace

from unabridged.events import Event, Kind, Outcome
from unabridged.logs.dialogue import Dialogue, reasoning
from unabridged.logs.prompts import injected, summary
from unabridged.logs.values import (
    Json,
    content_text,
    first_string,
    mapping,
    objects,
    render,
    string,
    unwrap,
)

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
SPEAKERS = {"user": Kind.PROMPT, "assistant": Kind.REPLY}
COMPACTION_ITEMS = ("compaction", "compaction_summary")
_ITEMS = ("reasoning", "program", "program_output", *COMPACTION_ITEMS)
# Responses items that say nothing of their own. They are archived, and give no event.
_SILENT_ITEMS = ("item_reference", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response")
_ARGUMENT_KEYS = ("arguments", "input", "action", "operation", "code", "queries", "revised_prompt")
_OUTPUT_KEYS = ("output", "outputs", "results", "result", "error")
_ITEM_ENDINGS = ("_call", "_call_output", "_search_output")


def is_message(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    kind = string(value.get("type"))
    return isinstance(value.get("role"), str) or kind in _ITEMS + _SILENT_ITEMS or kind.endswith(_ITEM_ENDINGS)


def stamp(message: Json) -> Any:
    return message.get("timestamp") or message.get("created_at") or message.get("time") or message.get("ts")


def role_of(message: Json) -> str:
    role = string(message.get("role")).lower()
    return _ROLES.get(role, role)


def blank(message: Json) -> list[Event]:
    """The event of an empty message, which keeps message N of a plain chat at event N."""
    if "role" not in message:
        return []
    return [Event(SPEAKERS.get(role_of(message), Kind.INJECTED), "", name=string(message.get("name")))]


def message_events(dialogue: Dialogue, message: Json) -> list[Event]:
    role = role_of(message)
    if not role:
        return _item_events(dialogue, message)
    name, content = string(message.get("name")), message.get("content")
    if role == "tool":
        ids = message.get("tool_call_ids") or [message.get("tool_call_id")]
        failed = bool(message.get("is_error")) or message.get("status") == "error"
        return [dialogue.result(content_text(content), string(ids[0]), failed=failed, name=name)]
    events = reasoning(first_string(message, "reasoning_content", "reasoning"))
    if content is None:
        content = message.get("refusal") or mapping(message.get("audio")).get("transcript")
    events += _joined(dialogue.message(role, content))
    for event in events:
        if event.kind in (Kind.PROMPT, Kind.REPLY, Kind.INJECTED):
            event.name = name
    for call in objects(message.get("tool_calls")) or objects([message.get("function_call")]):
        tool = mapping(call.get("function") or call.get("custom")) or call
        arguments = tool.get("arguments") or tool.get("input") or tool.get("args") or None
        events.append(dialogue.call(string(tool.get("name")), arguments, string(call.get("id"))))
    return events


def _joined(events: list[Event]) -> list[Event]:
    """Text in several blocks is still one prompt or reply."""
    joined: list[Event] = []
    for event in events:
        if joined and event.kind is joined[-1].kind and event.kind in (Kind.PROMPT, Kind.REPLY):
            joined[-1].text += "\n" + event.text
        else:
            joined.append(event)
    return joined


def _item_events(dialogue: Dialogue, item: Json) -> list[Event]:
    """The events of an OpenAI Responses item that is not a message."""
    kind, call_id = string(item.get("type")), first_string(item, "call_id", "id")
    if kind in _SILENT_ITEMS:
        return []
    if kind == "reasoning":
        return reasoning(content_text([*objects(item.get("summary")), *objects(item.get("content"))]))
    if kind in COMPACTION_ITEMS:
        return [summary("")]  # Encrypted.
    if not is_message(item):
        return [injected(render(item))]
    if kind.endswith("_output"):
        return [_output(dialogue, item, call_id)]
    name = string(item.get("name")) or kind.removesuffix("_call")
    if server := first_string(item, "namespace", "server_label"):
        name = f"{server.rstrip('_')}__{name.lstrip('_')}"
    events = [dialogue.call(name, next(filter(None, map(item.get, _ARGUMENT_KEYS)), None), call_id)]
    if output := next(filter(None, map(item.get, _OUTPUT_KEYS)), None):  # The API ran the tool itself.
        text = "[image]" if kind == "image_generation_call" else render(output)
        events.append(dialogue.result(text, events[0].call_id, failed=bool(item.get("error"))))
    return events


def _output(dialogue: Dialogue, item: Json, call_id: str) -> Event:
    if "tools" in item:
        groups = objects(item["tools"])
        tools = [tool for group in groups for tool in objects(group.get("tools")) or [group]]
        return dialogue.result("\n".join(string(tool.get("name")) for tool in tools), call_id)
    output = item.get("output", item.get("result"))
    wrapper = mapping(unwrap(output))
    if not isinstance(wrapper.get("output"), str):
        return dialogue.result(content_text(output), call_id)
    exit_code = mapping(wrapper.get("metadata")).get("exit_code")
    shown = {key: value for key, value in wrapper.items() if key != "metadata"}
    result = dialogue.result(render(shown, "output"), call_id)
    if exit_code and not result.detail.outcome:
        result.detail = replace(result.detail, outcome=Outcome.FAILED)
    return result

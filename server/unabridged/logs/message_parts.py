"""The parts of an API message that can be taken out or shortened, in any of the three shapes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from unabridged.events import Kind
from unabridged.logs.dialogue import CALL_BLOCKS, RESULT_BLOCKS, THINKING_BLOCKS
from unabridged.logs.messages import COMPACTION_ITEMS, SPEAKERS, is_message, role_of
from unabridged.logs.values import Json, content_text, first_string, mapping, objects, string

# What becomes of a part: nothing is left, this text stands for all of it, or each text in it is changed.
TextChange = None | str | Callable[[str], str]

_TEXT_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
_INPUT_BLOCKS = ("input_text", "input_image", "input_file")
_CLAUDE_THINKING = ("thinking", "redacted_thinking")
_PASSING_ITEMS = ("current_time_reminder", "reasoning_deadline")  # They mean nothing once their turn is over.
_CALL_ITEMS = ("program", "mcp_approval_request")  # Calls whose types do not end in `_call`.


class MessagePart(NamedTuple):
    kind: Kind
    text: str = ""  # Empty for calls and reasoning, which are never edited.
    call_id: str = ""
    blocks: tuple[int, ...] = ()  # Its places in a `content` list.
    call: int | None = None  # Its place among OpenAI chat's calls.
    editable: bool = False
    signed: bool = False  # The API checks that it comes back as it was, with what followed it.
    bound: bool = False  # The API also checks that all before it is as it was.


def is_system(message: Json) -> bool:
    return role_of(message) in ("system", "developer")


def is_from_model(message: Json) -> bool:
    if role := role_of(message):
        return role == "assistant"
    kind = string(message.get("type"))
    return is_message(message) and kind not in COMPACTION_ITEMS and not kind.endswith("_output")


def opaque_part(message: Json) -> Json | None:
    """What no card can stand for, as a message: an encrypted compaction, or an item of a type that we do not know."""
    if not role_of(message):
        kind = message.get("type")
        return message if kind in COMPACTION_ITEMS or not (is_message(message) or kind in _PASSING_ITEMS) else None
    blocks = [
        block
        for block in objects(message.get("content"))
        if block.get("type") == "compaction" and (block.get("encrypted_content") or block.get("signature"))
    ]
    return {"role": message["role"], "content": blocks} if blocks else None


def parts_of(message: Json) -> list[MessagePart]:
    """Its reasoning, its calls, its results, and all the rest as one text."""
    role, content = role_of(message), message.get("content")
    if not role:
        return [_item(message)]
    if role == "tool":
        return [MessagePart(Kind.RESULT, content_text(content), string(message.get("tool_call_id")), editable=True)]
    places: dict[Kind | None, list[int]] = {Kind.REASONING: [], Kind.CALL: [], Kind.RESULT: [], None: []}
    blocks = content if isinstance(content, list) else []
    for at, block in enumerate(blocks):
        places[_block_kind(mapping(block))].append(at)
    parts = []
    if places[Kind.REASONING] or any(message.get(key) for key in _REASONING_KEYS):
        signed = bool(places[Kind.REASONING] or message.get("reasoning_details") or message.get("thinking_blocks"))
        parts.append(
            MessagePart(Kind.REASONING, blocks=tuple(places[Kind.REASONING]), signed=signed, bound=_is_claudes(message))
        )
    parts += [MessagePart(Kind.CALL, "", string(blocks[at].get("id")), (at,)) for at in places[Kind.CALL]]
    for at, call in enumerate(_chat_calls(message)):
        parts.append(MessagePart(Kind.CALL, "", string(call.get("id")), call=at, signed="extra_content" in call))
    parts += [_result_block(blocks[at], at) for at in places[Kind.RESULT]]
    text = content_text([blocks[at] for at in places[None]] if blocks else content)
    if text or not parts:
        parts.append(MessagePart(SPEAKERS.get(role, Kind.INJECTED), text, blocks=tuple(places[None]), editable=True))
    return parts


def edit_message(message: Json, changes: Mapping[int, TextChange]) -> Json:
    """A copy with its parts changed by index. At least one part must be left."""
    parts, edited = parts_of(message), dict(message)
    if (role := role_of(message)) in ("", "tool"):
        key = "content" if role else "output"
        return edited | {key: _changed(message.get(key), changes[0])}
    blocks = dict(enumerate(message["content"])) if isinstance(message.get("content"), list) else None
    for index, change in changes.items():
        if blocks is not None:
            _edit_blocks(blocks, parts[index], change)
        elif parts[index].editable:
            edited["content"] = _changed(message.get("content"), change)
        if parts[index].kind is Kind.REASONING:
            edited = {key: value for key, value in edited.items() if key not in _REASONING_KEYS}
    if blocks is not None:
        edited["content"] = list(blocks.values()) or None
    if gone := {parts[index].call for index in changes} - {None}:
        left = [call for at, call in enumerate(_chat_calls(message)) if at not in gone]
        edited = {key: value for key, value in edited.items() if key not in ("tool_calls", "function_call")}
        edited |= {"tool_calls": left} if left else {}
    return edited


def _is_claudes(message: Json) -> bool:
    """Whether its reasoning is Claude's, as Anthropic, LiteLLM, OpenRouter or the OpenAI Agents SDK passes it on."""
    return (
        any(block.get("type") in _CLAUDE_THINKING for block in objects(message.get("content")))
        or bool(message.get("thinking_blocks"))
        or any(string(each.get("format")).startswith("anthropic") for each in objects(message.get("reasoning_details")))
        or "claude" in string(mapping(message.get("provider_data")).get("model")).lower()
    )


def _edit_blocks(blocks: dict[int, Any], part: MessagePart, change: TextChange) -> None:
    if change is not None and part.kind is Kind.RESULT:
        (at,) = part.blocks
        blocks[at] = blocks[at] | {"content": _changed(blocks[at].get("content"), change)}
        return
    new = _changed([blocks[at] for at in part.blocks], change) or []
    for number, at in enumerate(part.blocks):
        if number < len(new):
            blocks[at] = new[number]
        else:
            del blocks[at]


def _changed(content: Any, change: TextChange) -> Any:
    """Content that is a string or a list of blocks, in the same form."""
    if change is None:
        return None
    if not isinstance(content, list):
        return change if isinstance(change, str) else change(content_text(content))
    if isinstance(change, str):
        return [_text_block(objects(content), change)]
    return [block | {"text": change(block["text"])} if _has_text(block) else block for block in content]


def _text_block(old: list[Json], text: str) -> Json:
    kinds = [string(block.get("type")) for block in old]
    if "output_text" in kinds or "refusal" in kinds:
        return {"type": "output_text", "text": text, "annotations": []}
    return {"type": "input_text" if any(kind in _INPUT_BLOCKS for kind in kinds) else "text", "text": text}


def _has_text(block: object) -> bool:
    return isinstance(mapping(block).get("text"), str)


def _chat_calls(message: Json) -> list[Json]:
    return objects(message.get("tool_calls")) or objects([message.get("function_call")])


def _block_kind(block: Json) -> Kind | None:
    kind = string(block.get("type"))
    if kind in CALL_BLOCKS:
        return Kind.CALL
    if kind in THINKING_BLOCKS:
        return Kind.REASONING
    return Kind.RESULT if kind.endswith(RESULT_BLOCKS) else None


def _result_block(block: Json, at: int) -> MessagePart:
    call_id = first_string(block, "tool_use_id", "toolCallId")
    # The results of tools that the API runs itself have fixed forms.
    return MessagePart(
        Kind.RESULT, content_text(block.get("content")), call_id, (at,), editable=block["type"] == "tool_result"
    )


def _item(item: Json) -> MessagePart:
    kind, call_id = string(item.get("type")), first_string(item, "call_id", "id")
    if kind.endswith("_output"):
        return MessagePart(Kind.RESULT, content_text(item.get("output")), call_id, editable=kind in _TEXT_OUTPUTS)
    if kind.endswith("_call") or kind in _CALL_ITEMS:
        return MessagePart(Kind.CALL, "", call_id)
    return (
        MessagePart(Kind.REASONING, signed=True, bound=_is_claudes(item))
        if is_from_model(item)
        else MessagePart(Kind.INJECTED)
    )

"""pydantic-ai: `Agent(model, capabilities=[CompactorCapability()])`."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from pydantic_ai import FunctionToolset, RunContext
from pydantic_ai import messages as ai
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext

from unabridged.compactor import Compactor, Converter
from unabridged.frameworks.look_ups import look_ups
from unabridged.logs.values import Json


@dataclass
class CompactorCapability(AbstractCapability[Any]):
    """Changes what the model is sent. The run's history keeps every message. The thread is its `conversation_id`."""

    compactor: Compactor = field(default_factory=Compactor)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset(look_ups(lambda ctx: (self.compactor, _thread(ctx)), "ctx", RunContext[Any]))

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        instructions = request_context.model_request_parameters.instruction_parts or ()
        lead = [_ApiMessage(ai.ModelRequest([]), ai.SystemPromptPart(each.content)) for each in instructions]
        units = lead + [unit for message in request_context.messages for unit in _units(message)]
        fitted = await self.compactor.afit(units, _thread(ctx), converter=_CONVERTER)
        return request_context if fitted is units else replace(request_context, messages=_joined(fitted[len(lead) :]))


def _thread(ctx: RunContext[Any]) -> str:
    return str(ctx.conversation_id)


class _ApiMessage(NamedTuple):
    """A response, or one part of a request, since an API takes each such part as a message."""

    message: ai.ModelMessage
    part: ai.ModelRequestPart | None = None


def _units(message: ai.ModelMessage) -> list[_ApiMessage]:
    return (
        [_ApiMessage(message, part) for part in message.parts] if message.kind == "request" else [_ApiMessage(message)]
    )


def _joined(units: list[_ApiMessage]) -> list[ai.ModelMessage]:
    messages = []
    for _, (first, *rest) in groupby(units, lambda unit: id(unit.message)):
        message, parts = first.message, [unit.part for unit in (first, *rest) if unit.part]
        is_cut = message.kind == "request" and len(parts) < len(message.parts)
        messages.append(replace(message, parts=parts) if is_cut and message.kind == "request" else message)
    return messages


def _to_json(unit: _ApiMessage) -> Json:
    match unit.part:
        case None:
            return {"role": "assistant", "content": [_block(part) for part in unit.message.parts]}
        case ai.UserPromptPart(content=content):
            return {"role": "user", "content": content if isinstance(content, str) else list(map(_block, content))}
        case ai.BaseToolReturnPart() as part:
            blocks = [_block(each) for each in (part.model_response_str(), *part.files)]
            failed = part.outcome != "success"
            return {"role": "tool", "tool_call_id": part.tool_call_id, "content": blocks, "is_error": failed}
        case ai.RetryPromptPart(tool_name=str()) as part:
            return {
                "role": "tool",
                "tool_call_id": part.tool_call_id,
                "content": part.model_response(),
                "is_error": True,
            }
        case ai.RetryPromptPart() | ai.RetryFeedbackPart() as part:
            return {"role": "framework", "content": part.model_response()}
        case ai.CompactionPart() as part:
            return _block(part)
        case ai.SpeechPart() as part:
            return {"role": "user", "content": [_block(part)]}
        case part:  # A system prompt, or a change of tools or settings. All of these stay.
            return {"role": "system", "content": str(getattr(part, "content", None) or part)}


def _block(part: Any) -> Json:
    match part:
        case str() | ai.TextPart() | ai.TextContent() | ai.SpeechPart():
            return {"type": "text", "text": part if isinstance(part, str) else part.content}
        case ai.ThinkingPart():
            is_claudes = part.provider_name in ("anthropic", "bedrock")
            return {"type": "thinking" if is_claudes else "reasoning", "thinking": part.content}
        case ai.BaseToolCallPart():
            return {"type": "tool_use", "id": part.tool_call_id, "name": part.tool_name, "input": part.args}
        case ai.BaseToolReturnPart():
            return {
                "type": "native_tool_result",
                "tool_use_id": part.tool_call_id,
                "content": part.model_response_str(),
            }
        case ai.CompactionPart():
            return {"type": "compaction", "content": part.content, "encrypted_content": part.encrypted_content}
        case ai.FilePart():
            return _block(part.content)
        case ai.BinaryContent():
            return {"type": "file", "media_type": part.media_type, "data": part.data}
        case ai.FileUrl():
            return {"type": "file", "url": part.url}
    return {"type": "text", "text": ""} if isinstance(part, ai.CachePoint) else {"type": "other", "text": repr(part)}


def _from_json(message: Json, original: _ApiMessage | None) -> _ApiMessage:
    if original is None or original.message.kind == "request":
        card = ai.UserPromptPart(message["content"])
        return _ApiMessage(ai.ModelRequest([card]), card)
    kinds = {block["type"] for block in message["content"]}
    return _ApiMessage(
        replace(original.message, parts=[each for each in original.message.parts if _block(each)["type"] in kinds])
    )


_CONVERTER = Converter(_to_json, _from_json)

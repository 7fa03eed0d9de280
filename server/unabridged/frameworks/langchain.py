"""LangChain and LangGraph: `create_agent(model, tools, middleware=[CompactorMiddleware()])`."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import AIMessage, AnyMessage, ChatMessage, HumanMessage, ToolMessage
from langgraph.config import get_config

from unabridged.compactor import Compactor, Converter
from unabridged.errors import BadInputError
from unabridged.frameworks.look_ups import look_ups
from unabridged.logs.values import Json

_CALL_BLOCKS = ("tool_use", "function_call", "tool_call", "invalid_tool_call")  # `tool_calls` holds them too.


class CompactorMiddleware(AgentMiddleware[Any, Any]):
    """Changes what the model is sent. The graph's state keeps every message.

    The thread is the config's `thread_id`. Without one, and for an agent that a tool calls, it is named after the
    state's first message.
    """

    def __init__(self, compactor: Compactor | None = None) -> None:
        self.compactor = compactor or Compactor()
        functions = look_ups(
            lambda runtime: (self.compactor, _thread(runtime.state["messages"])), "runtime", ToolRuntime
        )
        self.tools = [tool(each, parse_docstring=True) for each in functions]

    def fit(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        """For a node of your own graph."""
        return self.compactor.fit(messages, _thread(messages), converter=CONVERTER)

    async def afit(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        return await self.compactor.afit(messages, _thread(messages), converter=CONVERTER)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        system, thread = _system(request), _thread(request.state["messages"])
        fitted = self.compactor.fit(system + request.messages, thread, converter=CONVERTER)
        return handler(request.override(messages=fitted[len(system) :]))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        system, thread = _system(request), _thread(request.state["messages"])
        fitted = await self.compactor.afit(system + request.messages, thread, converter=CONVERTER)
        return await handler(request.override(messages=fitted[len(system) :]))


def _system(request: ModelRequest[Any]) -> list[AnyMessage]:
    return [request.system_message] if request.system_message else []


def _thread(messages: Sequence[AnyMessage]) -> str:
    options = get_config().get("configurable", {})
    thread, callers = options.get("thread_id"), options.get("checkpoint_ns", "").split("|")[:-1]
    if thread is not None and not any(caller.startswith("tools:") for caller in callers):
        return str(thread)
    if first := next((message.id for message in messages if message.id), None):
        return first
    raise BadInputError('The conversation has no id. Pass config={"configurable": {"thread_id": ...}}.')


def _to_json(message: AnyMessage) -> Json:
    content = message.content if isinstance(message.content, str) else _blocks(message)
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_call_id": message.tool_call_id, "content": content, "status": message.status}
    if not isinstance(message, AIMessage):
        role = message.role if isinstance(message, ChatMessage) else {"human": "user"}.get(message.type, message.type)
        return {"role": role, "content": content}
    calls = [
        {"id": call["id"], "type": "function", "function": {"name": call["name"], "arguments": call["args"]}}
        for call in (*message.tool_calls, *message.invalid_tool_calls)
    ]
    return {"role": "assistant", "content": content} | ({"tool_calls": calls} if calls else {})


def _blocks(message: AnyMessage) -> list[Json]:
    blocks = [_block(message, each) for each in message.content]
    return [block for block in blocks if block["type"] not in _CALL_BLOCKS]


def _block(message: AnyMessage, block: str | Json) -> Json:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    source = f"{message.response_metadata.get('model_provider')} {message.response_metadata.get('model_name')}"
    if block.get("type") in ("reasoning", "reasoning_content") and ("anthropic" in source or "claude" in source):
        return {"type": "thinking", "thinking": block.get("reasoning") or json.dumps(block, default=str)}
    return block if "type" in block else block | {"type": next(iter(block), "text")}


def _from_json(message: Json, original: AnyMessage | None) -> AnyMessage:
    if original is None:
        return HumanMessage(message["content"])
    kinds = {block["type"] for block in message["content"] or ()} | set(_CALL_BLOCKS if "tool_calls" in message else ())
    changes: Json = {"content": [each for each in original.content if _block(original, each)["type"] in kinds]}
    return original.model_copy(update=changes if "tool_calls" in message else changes | {"tool_calls": []})


CONVERTER: Converter[AnyMessage] = Converter(_to_json, _from_json)

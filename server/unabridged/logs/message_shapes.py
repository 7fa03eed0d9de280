"""Refuses a list that is in none of the shapes that we read, and says which shape it is in."""

from collections.abc import Mapping

from unabridged.errors import BadInputError
from unabridged.logs.message_parts import parts_of
from unabridged.logs.messages import is_message
from unabridged.logs.reader import MISSHAPEN
from unabridged.logs.values import Json, objects

_ADVICE = (
    'Send OpenAI chat, OpenAI Responses or Anthropic messages, such as {"role": "user", "content": "..."}, '
    "or use the adapter for your framework."
)
_CONVERSE_BLOCKS = {"text", "toolUse", "toolResult", "reasoningContent", "image", "document", "video", "cachePoint"}


def check_list(messages: list[Json]) -> None:
    check_messages(dict(enumerate(messages)))
    if not any(map(is_message, messages)):
        raise BadInputError(f"Nothing was archived: no message has a `role`, or a `type` that we know. {_ADVICE}")


def check_messages(messages: Mapping[int, Json]) -> None:
    """The keys are their places in a list."""
    for at, message in messages.items():
        try:
            _check(message)
        except MISSHAPEN as error:
            raise BadInputError(f"Nothing was archived: messages[{at}] cannot be read ({error}). {_ADVICE}") from None


def _check(message: Json) -> None:
    if not isinstance(message, dict):
        raise TypeError(f"it is a {type(message).__name__}, not an object")
    if shape := _foreign_shape(message):
        raise ValueError(f"it is in the shape of {shape}")
    if not isinstance(message.get("role") or message.get("type"), str):
        raise ValueError("it has neither a `role` nor the `type` of an OpenAI Responses item")
    parts_of(message)
    if any(not isinstance(block.get("type", ""), str) for block in objects(message.get("content"))):
        raise ValueError("the `type` of a block is not a string")


def _foreign_shape(message: Json) -> str:
    if "parts" in message and not message.get("content") and "type" not in message:
        if message.get("kind") in ("request", "response"):
            return "pydantic-ai"
        return "the AI SDK's UIMessage" if any("type" in each for each in objects(message["parts"])) else "Gemini"
    if "role" not in message and message.get("type") in ("human", "ai", "tool", "system", "constructor"):
        return "LangChain"
    if any("type" not in block and _CONVERSE_BLOCKS & block.keys() for block in objects(message.get("content"))):
        return "Bedrock's Converse API"
    return ""

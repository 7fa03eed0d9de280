"""Tells the Claude Code plugin how to ask for a card, and which of the newest messages to keep beside it."""

import json

from unabridged.events import MARK
from unabridged.logs.values import Json, objects, string

_KEPT_CHARACTERS = 24_000
_KEPT_PROMPTS = 2


def plan_replacement(handle: str, event: Json) -> Json:
    if event.get("agentId"):
        return {}  # A subagent's log is another one, so its compaction is left to the client.
    arguments = {"session": handle, "requirement": string(event.get("instructions")), "format": "json"}
    return {"arguments": arguments, "keep_from": _keep_from(objects(event.get("messages")))}


def _keep_from(messages: list[Json]) -> int:
    """Never at a result, whose call would be left behind, and never so early that an older card stays."""
    start, size, prompts = len(messages), 0, 0
    for at in reversed(range(1, len(messages))):
        message = messages[at]
        size += len(json.dumps(message))
        if size > _KEPT_CHARACTERS or prompts >= _KEPT_PROMPTS or string(message.get("text")).startswith(MARK):
            break
        if message.get("role") == "user" and not message.get("toolResults"):
            start, prompts = at, prompts + 1
        elif message.get("role") == "assistant" and messages[at - 1].get("role") == "user":
            start = at
    return start

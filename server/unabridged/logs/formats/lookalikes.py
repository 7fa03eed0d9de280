"""Logs that one of our readers would claim, and get wrong."""

from unabridged.logs.values import Json, mapping, objects, string


def lookalike(record: Json) -> str:
    """The name of the client that wrote a log with this record near its start. Empty if it is none of these."""
    if record.get("type") == "session_start" and "id" in record:
        return "Factory Droid"  # pi's envelope, with attached files among the user's words.
    if "sessionId" in record and ("parts" in mapping(record.get("message")) or "systemPayload" in record):
        return "Qwen Code"  # Claude Code's envelope round Gemini's messages.
    messages = objects(record.get("messages"))
    is_thread = "messages" in record and "v" in record and string(record.get("id")).startswith("T-")
    if is_thread or any("toolUseID" in block for message in messages for block in objects(message.get("content"))):
        return "Amp"  # Anthropic's messages, with results of its own shape.
    return ""

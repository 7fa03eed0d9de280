"""The list of formats, and the logs that one of their readers would claim and get wrong."""

from unabridged.errors import NotALogError
from unabridged.logs.formats.claude_ai import ClaudeAiReader
from unabridged.logs.formats.claude_code import ClaudeCodeReader
from unabridged.logs.formats.cline import ClineReader
from unabridged.logs.formats.cline_session import ClineSessionReader
from unabridged.logs.formats.codex.rollout import CodexReader
from unabridged.logs.formats.copilot import CopilotReader
from unabridged.logs.formats.cursor import CursorReader
from unabridged.logs.formats.dsh import DeepSeekHarnessReader
from unabridged.logs.formats.gemini import GeminiReader
from unabridged.logs.formats.message_list import MessageListReader
from unabridged.logs.formats.opencode import OpenCodeReader
from unabridged.logs.formats.pi import PiReader
from unabridged.logs.formats.vscode import VsCodeReader
from unabridged.logs.notes import NotesReader
from unabridged.logs.reader import Reader
from unabridged.logs.values import Json, mapping, objects, string

# The first to recognise a record wins, so the most general comes last.
_READERS: list[type[Reader]] = [
    NotesReader,
    ClaudeCodeReader,
    CodexReader,
    DeepSeekHarnessReader,
    PiReader,
    GeminiReader,
    OpenCodeReader,
    VsCodeReader,
    CopilotReader,
    ClaudeAiReader,
    CursorReader,
    ClineReader,
    ClineSessionReader,
    MessageListReader,
]
READERS = {reader.format: reader for reader in _READERS}


def reader_for(record: object) -> type[Reader] | None:
    if isinstance(record, list):  # An array of message lists.
        record = {"messages": record}
    if not isinstance(record, dict):
        return None
    if client := _lookalike(record):
        raise NotALogError(
            f"it is a log of {client}, whose format is not supported. Convert it to a list of API messages."
        )
    return next((reader for reader in _READERS if reader.recognises(record)), None)


def _lookalike(record: Json) -> str:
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

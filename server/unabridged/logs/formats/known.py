"""The list of formats."""

from unabridged.errors import NotALogError
from unabridged.logs.formats.claude_ai import ClaudeAi
from unabridged.logs.formats.claude_code import ClaudeCode
from unabridged.logs.formats.cline import Cline
from unabridged.logs.formats.cline_session import ClineSession
from unabridged.logs.formats.codex.rollout import Codex
from unabridged.logs.formats.copilot import Copilot
from unabridged.logs.formats.cursor import Cursor
from unabridged.logs.formats.dsh import DeepSeekHarness
from unabridged.logs.formats.gemini import Gemini
from unabridged.logs.formats.lookalikes import lookalike
from unabridged.logs.formats.message_list import MessageList
from unabridged.logs.formats.opencode import OpenCode
from unabridged.logs.formats.pi import Pi
from unabridged.logs.formats.vscode import VsCode
from unabridged.logs.notes import Notes
from unabridged.logs.reader import Reader

# The first to recognise a record wins, so the most general comes last.
_READERS: list[type[Reader]] = [
    Notes,
    ClaudeCode,
    Codex,
    DeepSeekHarness,
    Pi,
    Gemini,
    OpenCode,
    VsCode,
    Copilot,
    ClaudeAi,
    Cursor,
    Cline,
    ClineSession,
    MessageList,
]
READERS = {reader.format: reader for reader in _READERS}


def reader_for(record: object) -> type[Reader] | None:
    if isinstance(record, list):  # An array of message lists.
        record = {"messages": record}
    if not isinstance(record, dict):
        return None
    if client := lookalike(record):
        raise NotALogError(
            f"it is a log of {client}, whose format is not supported. Convert it to a list of API messages."
        )
    return next((reader for reader in _READERS if reader.recognises(record)), None)

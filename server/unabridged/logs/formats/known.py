"""The list of formats."""

from unabridged.logs.formats.claude_code import ClaudeCode
from unabridged.logs.formats.codex import Codex
from unabridged.logs.formats.cursor import Cursor
from unabridged.logs.formats.message_list import MessageList
from unabridged.logs.formats.pi import Pi
from unabridged.logs.notes import Notes
from unabridged.logs.reader import Reader

# The first to recognise a record wins, so the most general comes last.
_READERS: list[type[Reader]] = [Notes, ClaudeCode, Codex, Pi, Cursor, MessageList]
READERS = {reader.format: reader for reader in _READERS}


def reader_for(record: object) -> type[Reader] | None:
    if isinstance(record, list):  # An array of message lists.
        record = {"messages": record}
    if not isinstance(record, dict):
        return None
    return next((reader for reader in _READERS if reader.recognises(record)), None)

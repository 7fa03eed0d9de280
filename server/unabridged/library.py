"""The Python API. The MCP server, the commands and the hooks all go through it."""

from copy import copy
from typing import Self

from unabridged.owner.exports import export_markdown, export_messages
from unabridged.owner.files import export_source, import_log, import_logs, read_raw
from unabridged.owner.tokens import add_token, list_tokens, remove_token
from unabridged.owner.upkeep import backup, check_archive, forget
from unabridged.sessions.context import Caller, Context
from unabridged.sessions.listing import list_sessions
from unabridged.settings import Settings, load_settings
from unabridged.tools.compact.tool import compact
from unabridged.tools.probe.tool import probe
from unabridged.tools.questions import questions
from unabridged.tools.read_event.tool import read_event
from unabridged.tools.search.tool import search
from unabridged.tools.toc import toc


class Library(Context):
    """An archive and its operations. `async with` closes it, and one left open does not keep the process alive."""

    compact = compact
    toc = toc
    read_event = read_event
    search = search
    probe = probe
    questions = questions

    import_log = import_log
    import_logs = import_logs
    sessions = list_sessions
    export_source = export_source
    export_markdown = export_markdown
    export_messages = export_messages
    read_raw = read_raw
    forget = forget
    backup = backup
    check_archive = check_archive
    add_token = add_token
    list_tokens = list_tokens
    remove_token = remove_token

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings or load_settings())

    def for_caller(self, caller: Caller) -> Self:
        """The same archive and caches, answering another caller."""
        library = copy(self)
        library.caller = caller
        return library

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.archive.close()

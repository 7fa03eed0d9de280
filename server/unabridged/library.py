"""The Python API. The MCP server and the commands call the tools through it."""

from copy import copy
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from unabridged.owner.files import export_source, import_log, import_logs
from unabridged.sessions.catching_up import catch_up
from unabridged.sessions.context import Caller, Context
from unabridged.settings import Settings, load_settings

if TYPE_CHECKING:
    from unabridged.owner.exports import export_markdown, export_messages, read_raw
    from unabridged.owner.tokens import add_token, list_tokens, remove_token
    from unabridged.owner.upkeep import backup, check_archive, forget
    from unabridged.sessions.listing import latest_session, list_sessions, total_sessions
    from unabridged.tools.compact.tool import compact
    from unabridged.tools.probe.tool import probe
    from unabridged.tools.questions import questions
    from unabridged.tools.read_event.tool import read_event
    from unabridged.tools.search.tool import search
    from unabridged.tools.toc import toc


class _Deferred:
    """A method that is imported on first use. These load pydantic, for which `import` and hooks have no time."""

    def __init__(self, module: str, function: str = "") -> None:
        self._module, self._function = module, function

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        function = getattr(import_module(f"unabridged.{self._module}"), self._function or self._name)
        setattr(owner, self._name, function)
        return function.__get__(instance, owner)


class Library(Context):
    """An archive and its operations. `async with` closes it, and one left open does not keep the process alive."""

    import_log = import_log
    import_logs = import_logs
    catch_up = catch_up
    export_source = export_source

    if TYPE_CHECKING:
        compact = compact
        toc = toc
        read_event = read_event
        search = search
        probe = probe
        questions = questions
        sessions = list_sessions
        total_sessions = total_sessions
        latest_session = latest_session
        export_markdown = export_markdown
        export_messages = export_messages
        read_raw = read_raw
        forget = forget
        backup = backup
        check_archive = check_archive
        add_token = add_token
        list_tokens = list_tokens
        remove_token = remove_token
    else:
        compact = _Deferred("tools.compact.tool")
        toc = _Deferred("tools.toc")
        read_event = _Deferred("tools.read_event.tool")
        search = _Deferred("tools.search.tool")
        probe = _Deferred("tools.probe.tool")
        questions = _Deferred("tools.questions")
        sessions = _Deferred("sessions.listing", "list_sessions")
        total_sessions = _Deferred("sessions.listing")
        latest_session = _Deferred("sessions.listing")
        export_markdown = _Deferred("owner.exports")
        export_messages = _Deferred("owner.exports")
        read_raw = _Deferred("owner.exports")
        forget = _Deferred("owner.upkeep")
        backup = _Deferred("owner.upkeep")
        check_archive = _Deferred("owner.upkeep")
        add_token = _Deferred("owner.tokens")
        list_tokens = _Deferred("owner.tokens")
        remove_token = _Deferred("owner.tokens")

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

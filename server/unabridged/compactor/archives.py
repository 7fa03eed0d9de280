"""The archive that a compactor works with: this machine's, or a server's."""

import json
from typing import Any

from unabridged.errors import ArchiveError, BadInputError
from unabridged.library import Library
from unabridged.logs.values import Json
from unabridged.sessions.context import Caller
from unabridged.sessions.threads import need_thread
from unabridged.settings import Settings
from unabridged.tools.compact.reply import CompactReply

_TIMEOUT = 120.0  # Seconds.


class LocalArchive:
    def __init__(self, folder: str, settings: Settings | None) -> None:
        self._library = Library(settings).for_caller(Caller(folder=folder))

    async def compact(self, arguments: Json) -> CompactReply:
        return await self._library.compact(**arguments)

    async def session_of(self, thread: str) -> str:
        return (await need_thread(self._library, thread)).handle

    async def ask(self, tool: str, arguments: dict[str, Any]) -> str:
        ask = self._library.search if tool == "search" else self._library.read_event
        return (await ask(**arguments)).render()

    async def close(self) -> None:
        await self._library.archive.close()


class RemoteArchive:
    """Each call stands alone, so it outlasts a restart of the server."""

    def __init__(self, url: str, token: str) -> None:
        import httpx2  # This and the protocol are slow to import, and a local archive needs neither.

        self._url = url
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"}, timeout=_TIMEOUT, event_hooks={"response": [self._check]}
        )

    async def compact(self, arguments: Json) -> CompactReply:
        return CompactReply.model_validate_json(
            await self.ask("compact", arguments | {"format": "json"}), extra="ignore"
        )

    async def session_of(self, thread: str) -> str:
        return str(json.loads(await self.ask("toc", {"session": f"thread:{thread}", "format": "json"}))["session"])

    async def ask(self, tool: str, arguments: dict[str, Any]) -> str:
        from mcp import Client
        from mcp.client.streamable_http import streamable_http_client
        from mcp_types import TextContent

        try:
            async with Client(streamable_http_client(self._url, http_client=self._http)) as client:
                result = await client.call_tool(tool, arguments)
        except Exception as error:
            cause = _innermost(error)
            raise ArchiveError(
                f"The server at {self._url} did not answer: {str(cause).rstrip('.') or type(cause).__name__}. "
                "Check the `url`, the `token`, and that `unabridged serve --http` is running."
            ) from cause
        text = "".join(each.text for each in result.content if isinstance(each, TextContent))
        if result.is_error:
            raise BadInputError(text)
        return text

    @staticmethod
    async def _check(response: Any) -> None:
        """The protocol's client would report these as an internal error, without their cause."""
        if response.request.method == "POST" and response.status_code in (401, 403, 404, 413, 421):
            raise ArchiveError(f"HTTP {response.status_code}, {response.reason_phrase}")

    async def close(self) -> None:
        await self._http.aclose()


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

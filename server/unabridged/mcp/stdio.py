"""Serving one client over stdin and stdout."""

import signal
import sys
from contextlib import redirect_stdout

from anyio import AsyncFile
from mcp.server.stdio import stdio_server

from unabridged.library import Library
from unabridged.mcp.server import build_server

_SHORT_REPLY = 16 << 10


class _Replies(AsyncFile[str]):
    """The SDK hands each write and flush to a thread, which takes longer than a search. A short reply needs none."""

    async def write(self, text: str) -> int:
        return self.wrapped.write(text) if len(text) < _SHORT_REPLY else await super().write(text)

    async def flush(self) -> None:
        self.wrapped.flush()


async def serve_stdio() -> None:
    """Runs until stdin closes."""
    # KeyboardInterrupt would wait for the thread that reads stdin. The archive is safe to stop at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    replies = _Replies(sys.stdout)
    with redirect_stdout(sys.stderr):  # A stray print would break the protocol.
        async with Library() as library, stdio_server(stdout=replies) as (reader, writer):
            server = build_server(library)
            await server.run(reader, writer, server.create_initialization_options())

"""Serving one client over stdin and stdout."""

import signal

from mcp.server.stdio import stdio_server

from unabridged.library import Library
from unabridged.mcp.server import build_server


async def serve_stdio() -> None:
    """Runs until stdin closes."""
    # KeyboardInterrupt would wait for the thread that reads stdin. The archive is safe to stop at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    async with Library() as library, stdio_server() as (reader, writer):
        server = build_server(library)
        await server.run(reader, writer, server.create_initialization_options())

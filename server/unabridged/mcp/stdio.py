"""Serving one client over stdin and stdout."""

from mcp.server.stdio import stdio_server

from unabridged.library import Library
from unabridged.mcp.server import build_server


async def serve_stdio() -> None:
    """Runs until stdin closes."""
    async with Library() as library, stdio_server() as (reader, writer):
        server = build_server(library)
        await server.run(reader, writer, server.create_initialization_options())

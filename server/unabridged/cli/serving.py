"""The `serve` command."""

from typing import Annotated

import anyio
import typer


def serve(
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP, behind a bearer token.")] = False,
    host: Annotated[str, typer.Option(help="With --http, the address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --http; 0 takes a free one.")] = 8765,
    allow_host: Annotated[list[str] | None, typer.Option(help="With --http, a name that clients may use.")] = None,
) -> None:
    """Run the MCP server, on stdio unless --http is given."""
    if http:
        from unabridged.mcp.http import serve_http

        anyio.run(serve_http, host, port, allow_host or [])
    else:
        from unabridged.mcp.stdio import serve_stdio

        anyio.run(serve_stdio)

"""The `serve` command."""

import anyio
import click


@click.command()
@click.option("--http", is_flag=True, help="Serve streamable HTTP, behind a bearer token.")
@click.option("--host", default="127.0.0.1", show_default=True, help="With --http, the address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes a free one.")
@click.option("--allow-host", multiple=True, help="With --http, a name that clients may use.")
def serve(http: bool, host: str, port: int, allow_host: tuple[str, ...]) -> None:
    """Run the MCP server, on stdio unless --http is given."""
    if http:
        from unabridged.mcp.http import serve_http

        anyio.run(serve_http, host, port, allow_host)
    else:
        from unabridged.mcp.stdio import serve_stdio

        anyio.run(serve_stdio)

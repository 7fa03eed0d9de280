"""What our two HTTP servers share: the MCP server's, and the page's."""

import socket

import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp

from unabridged.errors import BadInputError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInputError(f"Cannot listen on {host}:{port} ({error.strerror}). Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply waits 40 ms for an ACK.
    return listener


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until the process is told to stop."""
    await uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)).serve([listener])


def bearer_token(headers: Headers) -> str:
    """Empty if the request bears none."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""

"""Serving many clients over streamable HTTP, behind a bearer token."""

import os
import secrets
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from unabridged.errors import BadInputError
from unabridged.library import Library
from unabridged.mcp.server import build_server

# A million tokens of Chinese, escaped as JSON, are about 9 MB.
BODY_LIMIT = 32 << 20
_SHORTEST_TOKEN = 16
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")


async def serve_http(host: str, port: int, names: Sequence[str]) -> None:
    """`names` are the other host names by which clients may address the server."""
    async with Library() as library:
        await library.archive.reading()  # A bad archive should stop the server now, not fail every call.
        token, origin = _token(library)
        app = build_server(library, remote=True).streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=BODY_LIMIT,
            transport_security=_rebinding_guard([host, *names]),
        )
        with _listen(host, port) as listener:
            url = f"http://{_in_url(host)}:{listener.getsockname()[1]}/mcp"
            print(f"Serving {url} with the bearer token in {origin}", file=sys.stderr, flush=True)
            config = uvicorn.Config(_with_token(app, token), log_level="warning", timeout_graceful_shutdown=5)
            await uvicorn.Server(config).serve([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInputError(f"Cannot listen on {host}:{port} ({error.strerror}). Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply waits 40 ms for an ACK.
    return listener


def _token(library: Library) -> tuple[str, str]:
    """The token, and where its owner finds it. Unless one is set, it is made once and kept beside the archive."""
    token, origin = library.settings.token, "the `token` setting"
    if not token:
        path = library.settings.archive.with_suffix(".token")
        token, origin = _kept_token(path), str(path)
    if len(token) < _SHORTEST_TOKEN:
        raise BadInputError(f"The token in {origin} is too easy to guess. Use {_SHORTEST_TOKEN} characters or more.")
    return token, origin


def _kept_token(path: Path) -> str:
    try:
        if not path.exists():
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(secrets.token_urlsafe(32))
        return path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise BadInputError(f"Cannot keep a token in {path} ({error.strerror}). Set UNABRIDGED_TOKEN.") from error


def _rebinding_guard(names: Sequence[str]) -> TransportSecuritySettings:
    # The SDK turns its guard on for loopback alone, so it is always given here.
    hosts = [_in_url(name) for name in (*_LOOPBACK_NAMES, *names) if name not in _EVERY_ADDRESS]
    allowed = [*hosts, *(f"{host}:*" for host in hosts)]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in allowed]
    return TransportSecuritySettings(allowed_hosts=allowed, allowed_origins=origins)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse("Send the header `Authorization: Bearer TOKEN`.", 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        await (app if scope["type"] == "lifespan" or _bears(scope, token) else refusal)(scope, receive, send)

    return guarded


def _bears(scope: Scope, token: str) -> bool:
    scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), token.encode())

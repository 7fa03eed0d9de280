"""Serving many clients over streamable HTTP, behind bearer tokens."""

import logging
import sys
from collections.abc import Sequence

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from unabridged import web
from unabridged.errors import ArchiveError
from unabridged.library import Library
from unabridged.mcp.server import TOKEN_KEY, build_server
from unabridged.owner.tokens import DefaultToken, authenticate, default_token

logger = logging.getLogger(__name__)

# A million tokens of Chinese, escaped as JSON, are about 9 MB.
BODY_LIMIT = 32 << 20
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")


async def serve_http(host: str, port: int, names: Sequence[str]) -> None:
    """`names` are the other host names by which clients may address the server."""
    async with Library() as library:
        await library.archive.reading()  # A bad archive should stop the server now, not fail every call.
        default = await default_token(library)
        app = build_server(library, remote=True).streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=BODY_LIMIT,
            transport_security=_rebinding_guard([host, *names]),
        )
        with web.listen(host, port) as listener:
            url = f"http://{_in_url(host)}:{listener.getsockname()[1]}/mcp"
            tokens = f"the bearer token in {default.place}" if default else "the tokens in `unabridged token list`"
            print(f"Serving {url} with {tokens}", file=sys.stderr, flush=True)
            await web.serve(_with_tokens(app, library, default), listener)


def _rebinding_guard(names: Sequence[str]) -> TransportSecuritySettings:
    # The SDK turns its guard on for loopback alone, so it is always given here.
    hosts = [_in_url(name) for name in (*_LOOPBACK_NAMES, *names) if name not in _EVERY_ADDRESS]
    allowed = [*hosts, *(f"{host}:*" for host in hosts)]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in allowed]
    return TransportSecuritySettings(allowed_hosts=allowed, allowed_origins=origins)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _with_tokens(app: ASGIApp, library: Library, default: DefaultToken | None) -> ASGIApp:
    refusal = PlainTextResponse("Send the header `Authorization: Bearer TOKEN`.", 401, {"WWW-Authenticate": "Bearer"})
    unavailable = PlainTextResponse("The archive cannot be read just now. Try again.", 503)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        secret = web.bearer_token(Headers(scope=scope))
        try:  # Looked up for each request, so that a removed token is refused at once.
            token = await authenticate(library, secret, default) if secret else None
        except ArchiveError as error:
            logger.error("%s", error)
            return await unavailable(scope, receive, send)
        return await (app if token else refusal)({**scope, TOKEN_KEY: token}, receive, send)

    return guarded

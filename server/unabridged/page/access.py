"""Who may read the served page: a browser tab of our own origin that has the token."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unabridged.page.render import policy
from unabridged.web import bearer_token

HOST = "127.0.0.1"


class Access:
    """The token is sent as a header. A cookie would also go to every other server on this machine."""

    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(32)
        # Other users can read a browser's command line, so it is started with a ticket that buys the token once.
        self.ticket = secrets.token_urlsafe(32)
        self._is_ticket_spent = False
        self._port = port
        self._headers = {
            "Content-Security-Policy": policy(served=True) + "; frame-ancestors 'none'",
            "Cache-Control": "no-store",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }

    def address(self, path: str, secret: str) -> str:
        """A browser never sends the part after the `#`, and the page's script removes it."""
        return f"http://{HOST}:{self._port}{path}#token={secret}"

    def guard(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(self._headers)
                await send(message)

            refusal = self._refusal(scope) if scope["type"] == "http" else None
            await (refusal or app)(scope, receive, send_with_headers)

        return guarded

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # Any port, so that a tunnel works. It is the name that a rebinding site cannot have.
        if host.partition(":")[0] not in (HOST, "localhost"):
            return PlainTextResponse(f"This server answers only to {HOST} and localhost.", 421)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This server answers only its own page.", 403)
        if scope["path"].startswith("/api/") and not self._admits(bearer_token(headers), scope["path"]):
            advice = "This tab has no token, or an old one. Open the address that `unabridged view` printed."
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _admits(self, secret: str, path: str) -> bool:
        if path == "/api/token" and not self._is_ticket_spent and _is_same(secret, self.ticket):
            self._is_ticket_spent = True
            return True
        return _is_same(secret, self.token)


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())

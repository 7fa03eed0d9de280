"""The HTTP server's bearer tokens. Each reaches only the sessions that were made with it."""

import os
import re
import secrets
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from unabridged.archive.store import tokens as stored
from unabridged.archive.store.connection import Connection
from unabridged.archive.store.tokens import Origin, Token
from unabridged.errors import BadInputError, NotFoundError
from unabridged.replies import when
from unabridged.sessions.context import Context

DEFAULT = "default"  # The name of the token in the `token` setting, or else in the file beside the archive.
_NAME = re.compile(r"\w[\w.@-]{0,63}")
_SHORTEST_SECRET = 16


class TokenLine(Struct):
    name: str
    created: str | None
    sessions: int


class DefaultToken(NamedTuple):
    secret: str
    origin: Origin
    place: str  # Where its owner finds it.


async def add_token(context: Context, name: str, *, renew: bool = False) -> str:
    """Make a token and give its secret, which is not kept. With `renew`, an existing token gets a new secret."""
    if not _NAME.fullmatch(name) or name == DEFAULT:
        raise BadInputError(
            f"{name[:80]!r} cannot name a token. Use up to 64 letters, digits, . _ @ or -, and not {DEFAULT!r}."
        )
    secret = _new_secret()
    async with context.archive.writing() as db:
        if renew:
            await stored.change_secret(db, await _named(db, name), secret)
        elif any(token.name == name for token in await _in_use(db)):
            raise BadInputError(f"There is a token {name} already. To replace its secret, add --renew.")
        else:
            await stored.save_token(db, name, secret, "added")
    return secret


async def list_tokens(context: Context) -> list[TokenLine]:
    await _known_default(context)
    db, lines = await context.archive.reading(), dict[str, TokenLine]()
    for token in await _in_use(db):  # Each value that the default has had is a row of its own.
        line = lines.setdefault(token.name, TokenLine(token.name, when(token.created), 0))
        line.sessions += await stored.count_sessions(db, token)
    return list(lines.values())


async def remove_token(context: Context, name: str) -> None:
    """A running server refuses the token from its next request on. The token's sessions stay, for the owner."""
    if name == DEFAULT:
        await _known_default(context)
    async with context.archive.writing() as db:
        await stored.mark_removed(db, (await _named(db, name)).name)
    if name == DEFAULT:
        _token_file(context).unlink(missing_ok=True)


async def default_token(context: Context) -> DefaultToken | None:
    """The default for a server that is starting. One is made only if the server would otherwise have no token."""
    db = await context.archive.reading()
    if default := await _known_default(context):
        if not await authenticate(context, default.secret, default):
            raise BadInputError(f"The token in {default.place} was removed. Put another there, or take it out.")
        return default
    if any(token.origin == "added" for token in await _in_use(db)):
        return None
    async with context.archive.writing() as writer:  # Under the lock, so that two servers agree.
        if not _token_file(context).exists():
            await stored.save_token(writer, DEFAULT, secret := _new_secret(), "file")
            _write_privately(_token_file(context), secret)
    return _read_default(context)


async def authenticate(context: Context, secret: str, default: DefaultToken | None) -> Token | None:
    """The token with this secret, if it is good now. A default is good only for the server that was given it."""
    token = await stored.find_token(await context.archive.reading(), secret)
    if token is None or token.removed:
        return None
    is_default = default is not None and secrets.compare_digest(secret.encode(), default.secret.encode())
    return token if token.origin == "added" or is_default else None


async def _known_default(context: Context) -> DefaultToken | None:
    """The default that is set, once the archive knows it."""
    default = _read_default(context)
    if default and not await stored.find_token(await context.archive.reading(), default.secret):
        async with context.archive.writing() as db:
            # The first that is met after an upgrade is the one that the earlier release served with.
            is_first = all(token.origin != default.origin for token in await stored.all_tokens(db))
            await stored.save_token(db, DEFAULT, default.secret, default.origin, inherits=is_first)
    return default


def _read_default(context: Context) -> DefaultToken | None:
    path = _token_file(context)
    try:
        if context.settings.token:
            default = DefaultToken(context.settings.token, "setting", "the `token` setting")
        else:
            default = DefaultToken(path.read_text(encoding="utf-8-sig").strip(), "file", str(path))
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise BadInputError(f"Cannot read the token in {path} ({error}). Delete the file to get a new one.") from error
    if len(default.secret) < _SHORTEST_SECRET:
        raise BadInputError(
            f"The token in {default.place} is too easy to guess. Use {_SHORTEST_SECRET} characters or more."
        )
    return default


def _write_privately(path: Path, secret: str) -> None:
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(secret)
    except OSError as error:
        raise BadInputError(f"Cannot keep a token in {path} ({error.strerror}). Set UNABRIDGED_TOKEN.") from error


def _token_file(context: Context) -> Path:
    return context.settings.archive.with_suffix(".token")


def _new_secret() -> str:
    return secrets.token_hex(32)


async def _in_use(db: Connection) -> list[Token]:
    return [token for token in await stored.all_tokens(db) if not token.removed]


async def _named(db: Connection, name: str) -> Token:
    for token in await _in_use(db):
        if token.name == name:
            return token
    raise NotFoundError(f"There is no token {name[:80]!r}. `unabridged token list` names them.")

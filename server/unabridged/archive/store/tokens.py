"""The bearer tokens of the HTTP server, kept as hashes, and the sessions made with each."""

import hashlib
import json
from typing import Literal, NamedTuple

from unabridged.archive.store.connection import Connection

# What `sessions.token` holds besides a token's id.
LOCAL = 0
BEFORE_TOKENS = -1  # It has no log and is of format 1, which did not record whether it came over HTTP.

Origin = Literal["added", "file", "setting"]
_SELECT = "SELECT id, name, origin, inherits, created, removed FROM tokens"


class Token(NamedTuple):
    id: int
    name: str
    origin: Origin
    inherits: bool  # It also reaches the sessions from before tokens were told apart.
    created: float
    removed: bool  # The row stays, so that a token which is still in the settings cannot come back.

    @property
    def reaches(self) -> tuple[int, ...]:
        """The values of `sessions.token` that are its own."""
        return (self.id, BEFORE_TOKENS) if self.inherits else (self.id,)


async def find_token(db: Connection, secret: str) -> Token | None:
    row = await db.row(f"{_SELECT} WHERE hash = ?", _hash(secret))
    return Token._make(row) if row else None


async def all_tokens(db: Connection) -> list[Token]:
    return list(map(Token._make, await db.rows(f"{_SELECT} ORDER BY id")))


async def save_token(db: Connection, name: str, secret: str, origin: Origin, *, inherits: bool = False) -> None:
    await db.rows(
        "INSERT OR IGNORE INTO tokens (name, hash, origin, inherits, created) VALUES (?, ?, ?, ?, unixepoch())",
        *(name, _hash(secret), origin, inherits),
    )


async def change_secret(db: Connection, token: Token, secret: str) -> None:
    await db.rows("UPDATE tokens SET hash = ? WHERE id = ?", _hash(secret), token.id)


async def mark_removed(db: Connection, name: str) -> None:
    await db.rows("UPDATE tokens SET removed = 1 WHERE name = ?", name)


async def assign_session(db: Connection, session_id: int, token: Token) -> None:
    await db.rows("UPDATE sessions SET token = ? WHERE id = ?", token.id, session_id)


async def count_sessions(db: Connection, token: Token) -> int:
    query = "SELECT count(*) FROM sessions WHERE token IN (SELECT value FROM json_each(?)) AND NOT forgotten"
    return int(await db.value(query, json.dumps(token.reaches)))


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogatepass")).digest()

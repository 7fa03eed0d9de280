"""Small logs in Claude Code's format, and ways to look behind the archive's back."""

import json
import sqlite3
from contextlib import closing

from unabridged.sessions.caller import need_session
from unabridged.sessions.history import load_history


def said(role, content, **fields):
    return {"type": role, "sessionId": "s1", "cwd": "/shop", "message": {"role": role, "content": content}, **fields}


def step(name, arguments, output, failed=False, call_id=None):
    yield said("assistant", [{"type": "tool_use", "id": call_id or name, "name": name, "input": arguments}])
    yield said("user", [{"type": "tool_result", "tool_use_id": call_id or name, "content": output, "is_error": failed}])


def append(log, *records, **fields):
    """`fields` go into every record."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        for record in records:
            print(json.dumps({"uuid": f"u{file.tell()}", **record, **fields}), file=file)
    return log


def chat(log, *texts, **fields):
    """The user and the agent take turns."""
    return append(log, *(said(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)), **fields)


def damage(home, sql):
    with closing(sqlite3.connect(home / "archive.db")) as db, db:
        assert db.execute(sql).rowcount


async def texts_of(library, session):
    return [event.text for event in await events_of(library, session)]


async def events_of(library, session):
    return (await library.transcripts.of((await need_session(library, session)).session)).events


async def history_of(library, session):
    return await load_history(library, (await need_session(library, session)).session)

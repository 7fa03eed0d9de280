"""Secrets throughout a session, bad lines, and the archive's own limits."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.doors import EXAMPLE
from support.logs import append, chat, events_of, said, step
from unabridged.archive.read import transcripts
from unabridged.archive.store.drafts import draft, unpack_detail
from unabridged.archive.store.sessions import get_session
from unabridged.errors import ArchiveError
from unabridged.events import Detail, Event, Kind, ModeChange, Todo
from unabridged.logs.entries import LogEntry

VALUE = "zq7Xv2walrus9Kp"


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
async def test_a_secret_found_anywhere_is_masked_everywhere_in_its_session(library, home, order):
    early = step("Bash", {"command": f"login {VALUE}"}, f"ok {VALUE}")
    logs = [
        append(home / "s1.jsonl", said("user", f"Try {VALUE} first."), *early),
        chat(home / "agent-a.jsonl", f"Use {VALUE}.", isSidechain=True, agentId="a"),
        chat(home / "agent-b.jsonl", f"DB_PASSWORD={VALUE}", isSidechain=True, agentId="b"),
    ]
    handles = []
    for at in order:
        handles.append(await library.import_log(logs[at]))
        await library.compact(handles[-1])
    await library.import_log(chat(logs[0], f"And {VALUE} again."))
    for rebuilt in (False, True):
        events = [event for handle in handles for event in await events_of(library, handle)]
        assert len(events) == 6 and VALUE not in repr(events) + repr(await library.sessions())
        with closing(sqlite3.connect(home / "archive.db")) as db:
            assert db.execute("SELECT rowid FROM words WHERE words MATCH ?", (VALUE,)).fetchall() == []
            assert len(db.execute("SELECT rowid FROM words WHERE words MATCH 'masked'").fetchall()) == 6
            assert VALUE not in repr(db.execute("SELECT * FROM compactions, sessions").fetchall())
        assert (await library.check_archive(rebuild_all=not rebuilt)).faults == []
    assert await library.read_raw(f"{handles[order.index(0)]}#1") == {1: f"Try {VALUE} first."}


def test_every_text_in_a_detail_is_masked():
    text = f"DB_PASSWORD={VALUE}"
    detail = Detail(folder=text, answers=((text, text),), todos=(Todo(text),), mode=ModeChange(goal=text), exit_code=0)
    stored = unpack_detail(draft(LogEntry(Event(Kind.CALL, "", detail=detail))).detail)
    assert repr(stored).count("DB_PASSWORD=[masked:") == 5 and stored.exit_code == 0


async def test_a_bad_line_is_reported_whoever_read_it_first(library, home):
    log = chat(home / "log.jsonl", "one")
    with log.open("a") as file:
        file.write("{not json}\n")
    await library.import_log(chat(log, "two"))
    for _ in range(2):
        (problem,) = (await library.import_logs(chat(log, "more"))).problems
        assert problem.message.startswith("line 2:")
    log.unlink()
    assert (await library.import_logs(chat(log, "one"))).problems == []


async def test_an_open_archive_stops_writing_once_its_format_is_newer(library, session, home):
    with closing(sqlite3.connect(home / "archive.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = (home / "archive.db").read_bytes()
    with pytest.raises(ArchiveError, match="Upgrade unabridged"):
        await library.compact(session, note="Late.")
    assert (home / "archive.db").read_bytes() == before


async def test_too_old_a_sqlite_is_refused_with_the_least_that_works(library, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 37, 2))
    with pytest.raises(ArchiveError, match=r"needs 3\.38\.0 or later"):
        await library.sessions()


def test_a_library_left_open_serves_several_event_loops_and_lets_the_process_end():
    script = (
        "import asyncio, sys; from unabridged.library import Library; library = Library();"
        "session = asyncio.run(library.import_log(sys.argv[1])); print(asyncio.run(library.compact(session)).mode)"
    )
    done = subprocess.run([sys.executable, "-c", script, EXAMPLE], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "card\n", "")


async def test_anchors_count_towards_the_limit_of_the_transcript_cache(library, home, monkeypatch):
    monkeypatch.setattr(transcripts, "CACHE_BYTES", 100_000)
    held = []
    for n in range(2):
        text = " ".join(f"src/m{n}/file{each}.py" for each in range(500))
        handle = await library.import_log(chat(home / f"{n}.jsonl", text, sessionId=str(n)))
        held.append(await library.transcripts.of(await get_session(await library.archive.reading(), handle)))
        assert len(await held[-1].anchors()) >= 500
    assert await library.transcripts.of(held[1].session) is held[1]
    assert await library.transcripts.of(held[0].session) is not held[0]

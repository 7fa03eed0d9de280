"""Sessions in OpenCode's and OpenClaw's databases, in the tables that the real ones have."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from support.doors import command, stdio_client, text_of
from unabridged.zstd import zstd

OPENCODE = """
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, revert, time_updated);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data);"""
OPENCLAW = """
CREATE TABLE session_windows (session_id PRIMARY KEY, updated_at, transcript_updated_at);
CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, event_utf8_bytes);"""


def database(path, tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(f"PRAGMA journal_mode = WAL; {tables}")
    return closing(db)


@pytest.fixture
def opencode(home):
    (home / "project").mkdir()
    with database(home / ".local/share/opencode/opencode.db", OPENCODE) as db:
        db.execute("INSERT INTO session VALUES ('ses_1', NULL, ?, 'Otters', NULL, 0)", [str(home / "project")])
        yield db


def say(db, number, role, text, *, is_whole=True, session="ses_1"):
    now = int(time.time() * 1000) + number
    data = {"role": role, "time": {"created": now} | ({"completed": now} if is_whole else {})}
    message, part = f"msg_{number}", json.dumps({"type": "text", "text": text})
    db.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", [message, session, now, now, json.dumps(data)])
    db.execute("REPLACE INTO part VALUES (?, ?, ?, ?)", [f"prt_{number}", message, session, part])


def imported(*paths):
    report = json.loads(command("import", "--json", *paths).stdout)
    assert report["problems"] == []
    return report["sessions"]


def test_a_reply_is_archived_once_it_is_whole_and_the_session_goes_on(opencode):
    say(opencode, 1, "user", "Count the otters.")
    say(opencode, 2, "assistant", "There are", is_whole=False)
    (before,) = imported()
    say(opencode, 2, "assistant", "There are nine.")
    (after,) = imported()
    assert (after["id"], after["client"], before["events"], after["events"]) == (before["id"], "opencode", 1, 2)


def test_an_undo_takes_the_turn_off_the_card_and_a_redo_brings_it_back(opencode):
    for number, (role, text) in enumerate([("user", "Count."), ("assistant", "Nine."), ("user", "Paint it mauve.")]):
        say(opencode, number, role, text)
    for revert in (None, '{"messageID": "msg_2"}', None):
        opencode.execute("UPDATE session SET revert = ?", [revert])
        assert ("mauve" in command("compact", imported()[0]["id"]).stdout) == (not revert)


def test_an_import_leaves_the_clients_folder_as_it_was(opencode, home):
    say(opencode, 1, "user", "Count the otters.")
    opencode.close()
    folder = home / ".local/share/opencode"
    before = {path: path.read_bytes() for path in folder.iterdir()}
    [session] = imported()
    assert session["new_events"] == 1
    assert imported(folder) == imported(folder / "opencode.db") == [session | {"new_events": 0}]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


async def test_a_call_follows_the_session_and_its_subagents(opencode, home, monkeypatch):
    monkeypatch.chdir(home / "project")
    say(opencode, 1, "user", "Count the otters.")
    async with stdio_client("opencode") as client:
        assert "Count the otters." in await text_of(client, "search", query="otters")
        opencode.execute("INSERT INTO session VALUES ('ses_2', 'ses_1', ?, '', NULL, 0)", [str(home / "project")])
        say(opencode, 2, "user", "Now the herons.")
        say(opencode, 3, "assistant", "Nine herons.", session="ses_2")
        found = await text_of(client, "search", query="herons")
    assert "Now the herons." in found and "Nine herons." in found


def test_openclaws_records_are_exported_as_they_were_compressed_or_not(home):
    header = {"type": "session", "version": 4, "id": "s1", "timestamp": "2027-01-04T16:05:40Z", "cwd": "/work"}
    prompt = {"type": "message", "id": "a", "parentId": None, "message": {"role": "user", "content": "Héron"}}
    first, second = (json.dumps(record, ensure_ascii=False) for record in (header, prompt))
    with database(home / ".openclaw/agents/main/agent/openclaw-agent.sqlite", OPENCLAW) as db:
        db.execute("INSERT INTO session_windows VALUES ('s1', 0, NULL), ('unused', 0, NULL)")
        rows = [(0, first, None, None), (1, None, zstd.compress(second.encode()), len(second.encode()))]
        db.executemany("INSERT INTO transcript_events VALUES ('s1', ?, ?, ?, ?)", rows)
        (session,) = imported()
    assert (session["client"], session["events"]) == ("openclaw", 1)
    assert command("export", "--source", session["source"]).stdout == f"{first}\n{second}\n"


def test_a_damaged_or_foreign_database_is_named_with_the_cause(home):
    with database(home / ".local/share/opencode/opencode.db", "CREATE TABLE other (id)"):
        (home / ".local/share/opencode/opencode-dev.db").write_bytes(b"junk" * 2000)
        errors = command("import", check=False).stderr
    assert "opencode.db: it holds no sessions" in errors and "opencode-dev.db: file is not a database" in errors

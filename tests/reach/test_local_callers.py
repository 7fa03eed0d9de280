"""A local caller keeps to its own project."""

import os
import re
import time

import pytest
from mcp_types import PromptReference

from support.doors import error_of, json_of, stdio_client, text_of
from support.logs import append, chat, said, step
from unabridged.archive.ingest.supplied import append_records
from unabridged.errors import NotFoundError
from unabridged.events import Detail, Event, Kind
from unabridged.logs.notes import encode_event
from unabridged.sessions import reach
from unabridged.sessions.context import Caller


@pytest.fixture
async def sessions(library, home, monkeypatch):
    """One of the project in which servers start, and one of another."""
    (home / "shop").mkdir()
    monkeypatch.chdir(home / "shop")
    logs = [
        chat(home / f"{name}.jsonl", f"The {word} contract.", "Noted.", sessionId=name, cwd=str(home / name))
        for name, word in (("shop", "heron"), ("bank", "walrus"))
    ]
    return [await library.import_log(log) for log in logs]


async def test_no_listing_or_search_shows_another_project(sessions):
    own, other = sessions
    async with stdio_client() as client:
        answers = [
            await text_of(client, "toc", recent=True),
            *[await text_of(client, "search", query="contract", scope=scope) for scope in (None, "project", "all")],
            str(await client.list_resources()),
            str(await client.complete(PromptReference(name="resume"), {"name": "session", "value": ""})),
        ]
        assert "reach" in await error_of(client, "search", query="contract", session=other, scope="project")
        assert "No session" in await error_of(client, "toc", session="bank")
        assert own in await text_of(client, "toc", session="shop")
    assert all(own in answer and other not in answer and "walrus" not in answer for answer in answers)


async def test_a_handle_opens_a_session_for_reading_and_resuming_but_not_for_writing(library, sessions):
    _, other = sessions
    async with stdio_client() as client:
        assert "walrus" in await text_of(client, "read_event", ref=f"{other}#1")
        for change in ({"pin": "A pelican."}, {"note": "A pelican."}, {"messages": [{"role": "user", "content": "A"}]}):
            assert 'reach = "all"' in await error_of(client, "compact", session=other, **change)
        assert "walrus" in await text_of(client, "compact", session=other)
        await text_of(client, "probe", session=other, summary="A pelican.")
        child = (await json_of(client, "toc", session=other, resume=True))["resumed_as"]
        assert "walrus" in await text_of(client, "compact", session=child, note="Mine.")
    assert (await library.probe(other)).compactions == []
    assert {each.id: each.events for each in await library.sessions()}[other] == 2


async def test_the_setting_opens_every_project(sessions, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_REACH", "all")
    async with stdio_client() as client:
        assert "walrus" in await text_of(client, "search", query="contract", scope="all")
        assert "pelican" in await text_of(client, "compact", session=sessions[1], pin="A pelican.")


async def test_claude_desktop_has_no_project_wherever_it_starts_the_server(library, sessions, home):
    turn = {"role": "user", "message": {"content": [{"type": "text", "text": "<user_query>Otters.</user_query>"}]}}
    slug = re.sub(r"[\W_]+", "-", str(home / "shop")).strip("-")
    log = home / f".cursor/projects/{slug}/agent-transcripts/a/a.jsonl"
    folderless = await library.import_log(append(log, turn))
    desktop, program = (library.for_caller(Caller(name)) for name in ("claude-ai", "program"))
    saved = (await desktop.compact(note="Saved.")).session
    assert [each.id for each in await desktop.sessions()] == [saved]
    assert {each.id for each in await program.sessions()} == {sessions[0], folderless}


async def test_an_editor_that_starts_the_server_at_home_has_its_conversations_project(sessions, home, monkeypatch):
    monkeypatch.chdir(home)
    chat(home / ".codex/sessions/rollout-x-abc-123.jsonl", "Mine.", sessionId="mine", cwd=str(home / "shop"))
    async with stdio_client("codex-mcp-client") as client:
        listed = (await client.call_tool("toc", {"recent": True}, meta={"threadId": "abc-123"})).content[0].text
    assert "heron" in listed and "walrus" not in listed


@pytest.mark.parametrize(
    ("last", "quiet", "is_caller"),
    [
        (said("assistant", "Done."), 60, False),
        (said("user", "Go on."), 60, True),
        (said("user", "Go on."), 900, False),
        (next(step("mcp__unabridged__compact", {}, "")), 900, True),
    ],
)
async def test_an_idle_session_is_not_taken_for_the_caller(library, home, last, quiet, is_caller):
    log = append(home / ".dsh/sessions/p/a/session.jsonl", said("user", "The otter."), last, cwd=str(home))
    await library.compact(await library.import_log(log), note="A note is no sign of work.")
    os.utime(log, (time.time() - quiet,) * 2)
    reply = await library.for_caller(Caller("dsh-mcp-client")).compact(pin="A pelican.")
    assert ("otter" in reply.text) == is_caller


@pytest.mark.parametrize(
    ("name", "is_agent"),
    [("spreadsheet-agent", False), ("decline-bot", False), ("pilot", False), ("pi", True), ("opencode", True)],
)
async def test_a_client_is_known_by_its_whole_name(library, name, is_agent):
    reply = await library.for_caller(Caller(name)).compact(messages=[{"role": "user", "content": "Hello."}])
    assert (reply.messages is None) == is_agent


@pytest.mark.parametrize("unmask", ["true", "false"])
async def test_a_private_event_is_for_the_owner_alone(library, monkeypatch, unmask):
    monkeypatch.setenv("UNABRIDGED_UNMASK", unmask)
    private = Event(Kind.PROMPT, "Open src/walrus.py now.", detail=Detail(private=True))
    async with library.archive.writing() as db:
        session = await reach.new_session(library, db)
        events = [private, Event(Kind.PROMPT, "Open src/heron.py now."), private, Event(Kind.REPLY, "Done."), private]
        await append_records(db, session, list(map(encode_event, events)))
    handle = session.handle
    async with stdio_client() as client:
        answers = [
            *[await text_of(client, "read_event", ref=f"{handle}#{span}") for span in ("1", "1-5", "3-4", "5")],
            await text_of(client, "read_event", ref=f"{handle}#1-5", find="Open src/wal"),
            *[await text_of(client, "search", query=query, session=handle) for query in ("src/", "what to open now?")],
            *[await text_of(client, tool, session=handle) for tool in ("toc", "compact", "questions")],
            str(await json_of(client, "probe", session=handle)),
            await text_of(client, "toc", session=handle, chapter=1),
            await text_of(client, "toc", recent=True),
            str(await client.list_resources()),
            *[str(await client.read_resource(f"unabridged://{handle}/{each}")) for each in ("events/3", "chapters/1")],
        ]
    assert "heron" in answers[1] and "Done." in answers[1] and "kept it from the model" in answers[0]
    assert [answer for answer in answers if "walrus" in answer] == []
    assert "walrus" in (await library.read_event(f"{handle}#1")).render()
    assert (await library.search("walrus", handle)).hits


async def test_a_forgotten_parent_is_not_named(library, session):
    await library.toc(session, resume=True)
    await library.forget(session, preview=False)
    assert [each.parent for each in await library.sessions()] == [None]
    with pytest.raises(NotFoundError, match="forgotten"):
        await library.for_caller(Caller("program")).toc(session)

"""A bare call is about the calling conversation."""

import os
import time

import anyio
import pytest
from msgspec.structs import replace

from support.formats import RECORDS
from support.logs import append, chat, said
from support.systems import make_link
from unabridged.archive.ingest.following import Follower
from unabridged.errors import AmbiguousError, NotFoundError
from unabridged.sessions.context import Caller


def calling(library, client, **meta):
    return library.for_caller(Caller(client, meta, structured=False))


def our_call(call_id):
    return said("assistant", [{"type": "tool_use", "id": call_id, "name": "mcp__unabridged__compact", "input": {}}])


async def test_claude_code_is_known_by_the_id_of_its_call_even_if_that_is_logged_late(library, home):
    logs = [
        chat(home / f".claude/projects/p/{word}.jsonl", f"My {word}.", sessionId=word) for word in ("otter", "heron")
    ]

    async def write_late():
        await anyio.sleep(0.05)
        append(logs[0], our_call("toolu_0001"))
        append(logs[1], said("user", "Mentions toolu_0001."))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(write_late)
        card = (await calling(library, "claude-code", **{"claudecode/toolUseId": "toolu_0001"}).compact()).text
    assert "otter" in card and "heron" not in card


@pytest.mark.parametrize(
    ("client", "key", "place", "form"),
    [
        ("codex-mcp-client", "threadId", ".codex/sessions/2026/03/14/rollout-2026-{}.jsonl", "codex"),
        (
            "Visual Studio Code",
            "vscode.conversationId",
            ".vscode-server/data/User/workspaceStorage/w/chatSessions/{}.jsonl",
            "vscode",
        ),
    ],
)
async def test_a_conversation_id_names_the_log(library, home, client, key, place, form):
    append(home / place.format("abc-123"), *RECORDS[form])
    chat(home / place.format("other-1"), "Another.")
    assert (await calling(library, client, **{key: "abc-123"}).search("pytest -q")).hits[0].match == "exact"


async def test_otherwise_it_is_the_projects_one_active_session_and_never_a_guess(library, home):
    def log(name, *texts, project=home):
        return chat(home / f".dsh/sessions/p/{name}/session.jsonl", *texts, sessionId=name, cwd=str(project))

    dsh, first = calling(library, "dsh-mcp-client"), log("a", "The otter.", "Noted.")
    log("c", "Elsewhere.", project="/elsewhere")
    assert "otter" in (await dsh.compact()).text
    log("b", "The heron.")
    with pytest.raises(AmbiguousError, match=r"(?s)heron.*otter|otter.*heron"):
        await dsh.compact()
    os.utime(first, (time.time() - 60,) * 2)
    assert "heron" in (await dsh.compact()).text


async def test_a_call_catches_up_only_with_logs_in_allowed_folders(library, home):
    inside, outside = chat(home / ".claude/projects/p/a.jsonl", "a"), chat(home / "mine/b.jsonl", "b", sessionId="b")
    sessions = [await library.import_log(log) for log in (inside, outside)]
    for log in (inside, outside):
        chat(log, "newer")

    async def sees(caller):
        return [bool((await library.for_caller(caller).search("newer", each)).hits) for each in sessions]

    assert await sees(Caller("program")) == [True, False]
    library.settings = replace(library.settings, log_folders=(home / "mine",))
    library.follower = Follower(library.archive, library.settings.log_folders)
    assert await sees(Caller("program")) == [True, True]


async def test_a_link_among_the_logs_leads_nowhere(library, home):
    link = home / ".codex/sessions/rollout-x-abc-123.jsonl"
    link.parent.mkdir(parents=True)
    make_link(link, chat(home / "private.jsonl", "Private."))
    with pytest.raises(NotFoundError):
        await calling(library, "codex-mcp-client", threadId="abc-123").compact()


async def test_what_an_agent_retypes_is_never_the_users_own(library):
    desktop = library.for_caller(Caller("claude-ai", structured=True))
    reply = await desktop.compact(messages=[{"role": "user", "content": "Never use the red pen."}])
    await desktop.compact(reply.session, [{"role": "user", "content": "And more."}])
    assert [each.who for each in (await library.read_event(f"{reply.session}#1-2")).events] == [
        "user (supplied by the agent)"
    ] * 2
    assert "(supplied by the agent)" in reply.text and "no log" in reply.notices[0]


async def test_the_default_card_shrinks_for_a_client_with_a_low_limit(library, home):
    session = await library.import_log(
        chat(home / "log.jsonl", *(f"Always keep rule {n} in mind, whatever else." for n in range(900)))
    )
    assert len((await calling(library, "Visual Studio Code").compact(session)).render().encode()) <= 8000
    assert len((await library.compact(session)).text.encode()) > 8000


async def test_neither_a_forgotten_session_nor_an_empty_subagent_log_hides_the_caller(library, home):
    def log(name):
        return chat(home / f".dsh/sessions/p/{name}/session.jsonl", f"The {name}.", sessionId=name, cwd=str(home))

    dsh = calling(library, "dsh-mcp-client")
    log("otter")
    await library.forget((await dsh.compact()).session, preview=False)
    append(log("heron").with_suffix("") / "subagents" / "agent-a.jsonl")
    assert "heron" in (await dsh.compact()).text


async def test_a_session_whose_log_was_rewritten_names_its_branch(library, home):
    log = chat(home / ".claude/projects/p/a.jsonl", "one", "two")
    session = await library.import_log(log)
    log.unlink()
    chat(log, "one", "other")
    (notice,) = (await library.search("other", session)).notices
    assert notice.endswith(f"session {await library.import_log(log)}.")

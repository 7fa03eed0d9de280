"""Over HTTP, a token reaches only the sessions made with it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
from mcp import MCPError
from mcp_types import PromptReference

from support.doors import command, error_of, http_client, http_server, json_of, text_of
from support.logs import chat, damage
from unabridged.sessions.context import Caller
from unabridged.zstd import zstd

FIXTURES = Path(__file__).parents[1] / "archive" / "fixtures"
OLD_TOKEN = "the-token-of-the-release"


def add(name, *options):
    return command("token", "add", name, *options).stdout.strip()


def status(url, token):
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
    return httpx2.post(url, headers=headers, json={"jsonrpc": "2.0", "id": 1, "method": "ping"}, timeout=60).status_code


async def answers_about(client, name):
    """Whatever can be asked about a session, with its name left out."""
    calls = [
        ("read_event", {"ref": f"{name}#1"}),
        ("search", {"query": "contract", "session": name}),
        ("search", {"query": "contract", "session": name, "scope": "project"}),
        ("toc", {"session": name, "resume": True}),
        ("compact", {"session": name, "pin": "A pelican."}),
        *((tool, {"session": name}) for tool in ("toc", "compact", "probe", "questions")),
    ]
    answers = [await error_of(client, tool, **arguments) for tool, arguments in calls]
    with pytest.raises(MCPError) as refusal:
        await client.read_resource(f"unabridged://{name}/toc")
    return [answer.replace(name, "NAME") for answer in [*answers, str(refusal.value)]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_foreign_session_cannot_be_told_from_a_missing_one(library, home, monkeypatch, mode):
    monkeypatch.setenv("UNABRIDGED_REACH", "all")
    logged = await library.import_log(chat(home / "a.jsonl", "The walrus contract.", sessionId="n2tive"))
    forgotten = await library.import_log(chat(home / "b.jsonl", "Gone.", sessionId="b"))
    await library.forget(forgotten, preview=False)
    heron, otter = add("heron"), add("otter")
    with http_server() as url:
        async with http_client(url, otter, mode) as client:
            theirs = (await json_of(client, "compact", note="The walrus contract."))["session"]
        async with http_client(url, heron, mode) as client:
            own = (await json_of(client, "compact", note="The heron contract."))["session"]
            missing = await answers_about(client, "z9zzzz")
            for name in (logged, theirs, forgotten, "n2tive"):
                assert await answers_about(client, name) == missing
            shown = [
                await text_of(client, "toc", recent=True),
                *[await text_of(client, "search", query="contract", scope=scope) for scope in (None, "all")],
                str(await client.list_resources()),
                str(await client.complete(PromptReference(name="resume"), {"name": "session", "value": ""})),
            ]
            summary = f"## Anchors\n- {logged}#1\n- {theirs}#1\n- z9zzzz#1"
            assert len((await json_of(client, "probe", session=own, summary=summary))["unresolved"]) == 3
    assert all(own in each and logged not in each and theirs not in each for each in shown)


async def test_a_card_in_a_list_does_not_lead_into_another_tokens_session(library):
    messages = [{"role": ("user", "assistant")[n % 2], "content": f"Walrus {n}. " * 200} for n in range(21)]
    with_tokens = add("heron"), add("otter")
    with http_server() as url:
        async with http_client(url, with_tokens[0]) as client:
            first = await json_of(client, "compact", messages=messages, budget=2000)
            forked = await json_of(client, "compact", session=first["session"], messages=messages[1:])
            assert "Walrus" in await text_of(client, "search", query="Walrus", session=forked["session"])
        async with http_client(url, with_tokens[1]) as client:
            second = await json_of(client, "compact", messages=first["messages"])
            assert second["session"] != first["session"]
            assert "Walrus 5." not in await text_of(client, "search", query="Walrus 5.", session=second["session"])
    assert await library.for_caller(Caller("claude-ai")).sessions() == []


async def test_a_token_is_kept_hashed_and_is_refused_as_soon_as_it_is_removed(home):
    heron = add("heron")
    with http_server() as url:
        async with http_client(url, heron) as client:
            session = (await json_of(client, "compact", note="Mine."))["session"]
        renewed = add("heron", "--renew")
        assert status(url, heron) == 401
        async with http_client(url, renewed) as client:
            assert "Mine." in await text_of(client, "toc", session=session)
        assert [
            (each["name"], each["sessions"]) for each in json.loads(command("token", "list", "--json").stdout)["tokens"]
        ] == [("heron", 1)]
        command("token", "remove", "heron")
        assert status(url, renewed) == 401
        async with http_client(url, add("heron")) as client:
            assert "No session" in await error_of(client, "toc", session=session)
    assert not any(renewed.encode() in file.read_bytes() for file in home.glob("archive*"))


def test_a_bad_name_is_refused():
    add("heron")
    for arguments in (("add", "heron"), ("add", "a b"), ("add", "default"), ("remove", "otter")):
        done = command("token", *arguments, check=False)
        assert done.returncode == 1 and arguments[1] in done.stderr


def test_a_removed_default_stays_removed(monkeypatch):
    monkeypatch.setenv("UNABRIDGED_TOKEN", OLD_TOKEN)
    with http_server() as url:
        command("token", "remove", "default")
        assert status(url, OLD_TOKEN) == 401
    assert "was removed" in command("serve", "--http", "--port", "0", check=False, timeout=60).stderr


@pytest.fixture
def released(home):
    """An archive of format 1, and what it holds."""
    packed = min(FIXTURES.glob("*.db.zst"))
    (home / "archive.db").write_bytes(zstd.decompress(packed.read_bytes()))
    return json.loads(packed.with_name(packed.name.replace(".db.zst", ".json")).read_bytes())


@pytest.mark.parametrize("kept_in", ["file", "setting", None])
async def test_the_existing_token_keeps_the_released_sessions_that_have_no_log(home, released, monkeypatch, kept_in):
    with closing(sqlite3.connect(home / "archive.db")) as db:
        ((logged, word),) = db.execute(
            "SELECT handle, title FROM sessions WHERE id IN (SELECT session FROM threads) AND title != '' LIMIT 1"
        )
    sent = released["list"]["session"]
    damage(
        home,
        f"""UPDATE sessions SET (link, parent, parent_seq) =
            (SELECT 'resume', id, events FROM sessions WHERE handle = '{logged}') WHERE handle = '{sent}'""",
    )
    if kept_in == "file":
        (home / "archive.token").write_text(OLD_TOKEN)
    elif kept_in:
        monkeypatch.setenv("UNABRIDGED_TOKEN", OLD_TOKEN)
    with http_server() as url:
        async with http_client(url, OLD_TOKEN if kept_in else (home / "archive.token").read_text()) as client:
            assert "No session" in await error_of(client, "toc", session=logged)
            if kept_in:
                shown = await text_of(client, "toc", session=sent) + await text_of(client, "toc", recent=True)
                assert sent in shown and logged not in shown
                assert logged not in await text_of(client, "search", query=word, session=sent)
            else:
                assert "No session" in await error_of(client, "toc", session=sent)
        async with http_client(url, add("later")) as client:
            assert "No session" in await error_of(client, "toc", session=sent)


async def test_released_sessions_get_their_projects_with_no_command(library, released, home):
    with closing(sqlite3.connect(home / "archive.db")) as db:
        ((handle, folder),) = db.execute(
            "SELECT handle, project FROM sessions WHERE project != '' AND link IS NULL LIMIT 1"
        )
    assert handle in [each.id for each in await library.for_caller(Caller("program", folder=folder)).sessions()]
    assert handle not in [each.id for each in await library.for_caller(Caller("claude-ai")).sessions()]

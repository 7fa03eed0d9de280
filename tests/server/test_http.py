import asyncio
import os
import stat

import httpx2
import pytest

from support.doors import EXAMPLE, command, error_of, http_client, http_server, json_of, text_of
from unabridged.mcp.http import BODY_LIMIT

TOKEN = "a-token-for-these-tests"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("UNABRIDGED_TOKEN", TOKEN)
    with http_server("--allow-host", "archive.example") as url:
        yield url


def status(url, headers=(), **body):
    usual = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json", "Content-Type": "application/json"}
    return httpx2.post(url, headers=usual | dict(headers), timeout=60, **(body or {"json": PING})).status_code


def test_only_a_request_with_the_token_a_known_host_and_a_bounded_body_gets_in(url):
    assert url.startswith("http://127.0.0.1:")
    assert status(url) == 200
    assert status(url, {"Host": "archive.example:8765"}) == 200
    for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}"):
        assert status(url, {"Authorization": wrong}) == 401
    assert status(url, {"Host": "other.example"}) == 421
    assert status(url, {"Origin": "http://other.example"}) == 403
    assert status(url, content=b" " * (BODY_LIMIT + 1)) == 413


async def test_clients_at_once_lose_no_write(url):
    async def converse(number):
        async with http_client(url, TOKEN, "legacy" if number % 2 else "auto") as client:
            said = f"Client {number} counted {number * 7919} sheep."
            session = (await json_of(client, "compact", messages=[{"role": "user", "content": said}]))["session"]
            assert said in await text_of(client, "read_event", ref=f"{session}#1")
            return session

    assert len(set(await asyncio.gather(*map(converse, range(10))))) == 10


async def test_a_remote_caller_cannot_make_the_server_read_a_file(url, home):
    log = home / ".claude" / "projects" / "app" / "example.jsonl"
    log.parent.mkdir(parents=True)
    log.write_bytes(EXAMPLE.read_bytes())
    async with http_client(url, TOKEN) as client:
        assert "session" in await error_of(client, "compact", session=str(log))
        result = await client.call_tool("compact", {}, meta={"claudecode/toolUseId": "toolu_"})
        assert result.is_error
        assert (await json_of(client, "toc", recent=True))["sessions"] == []


async def test_with_no_token_set_one_is_made_for_the_owner_alone(home):
    with http_server() as url:
        file = home / "archive.token"
        async with http_client(url, file.read_text()) as client:
            assert len((await client.list_tools()).tools) == 6
        assert status(url) == 401
    assert os.name != "posix" or stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_short_token_is_refused(monkeypatch):
    monkeypatch.setenv("UNABRIDGED_TOKEN", "secret")
    done = command("serve", "--http", "--port", "0", check=False, timeout=60)
    assert done.returncode == 1
    assert "too easy to guess" in done.stderr

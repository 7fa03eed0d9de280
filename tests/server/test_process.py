"""The stdio server as a process: how it ends, and that one slow call holds up no other."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.doors import stdio_client, text_of

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
OPENING = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": "toc", "arguments": {}}},
]


def send(process, *messages):
    process.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages))
    process.stdin.flush()


def started(arguments=("unabridged", "serve")):
    """A server that has its archive open."""
    process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    send(process, *OPENING)
    assert [json.loads(process.stdout.readline())["id"] for _ in range(2)] == [1, 2]
    return process


def test_it_exits_when_stdin_closes():
    with started() as server:
        server.stdin.close()
        assert server.wait(60) == 0


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT"])
def test_it_exits_on_a_signal(name):
    with started() as server:
        server.send_signal(getattr(signal, name))
        assert server.wait(60) is not None


def test_it_exits_when_its_parent_is_killed():
    relay = (
        "import subprocess, sys\n"
        "server = subprocess.Popen(['unabridged', 'serve'], stdin=subprocess.PIPE, bufsize=0)\n"
        "for line in sys.stdin.buffer: server.stdin.write(line)"
    )
    with started([sys.executable, "-c", relay]) as parent:
        parent.kill()
        # The server shares this pipe, so it ends only when the server has.
        assert parent.communicate(timeout=60)[0] == ""


def test_it_outlives_a_malformed_request():
    call = {"name": "compact", "arguments": {"messages": [{"role": "user", "content": "cut emoji \ud83d here"}]}}
    with started() as server:
        send(server, {"id": 3, "method": "tools/call", "params": call}, {"id": 4, "method": "ping"})
        refusal, pong = (json.loads(server.stdout.readline()) for _ in range(2))
    assert refusal["error"]["message"] == "Parse error"
    assert pong == {"jsonrpc": "2.0", "id": 4, "result": {}}


async def test_reads_are_answered_while_a_write_waits_for_the_lock(session, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_REACH", "all")
    async with stdio_client() as client:
        with closing(sqlite3.connect(os.environ["UNABRIDGED_ARCHIVE"], isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            writing = asyncio.create_task(text_of(client, "compact", session=session, note="Held up."))
            assert len((await client.list_tools()).tools) == 6
            assert f"{session}#" in await text_of(client, "search", query="test", session=session)
            assert not writing.done()
        assert "Held up." in await writing
